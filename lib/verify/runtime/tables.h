// The numbers that renest and a harness must agree on.
#pragma once

// NOLINTBEGIN(performance-enum-size): this is C too
enum SlotKind {
  SignedSlot,
  UnsignedSlot,
  BoolSlot,
  FloatSlot,
  PointerSlot,
  /// A `std::vector`: pointers to its start, its end and the end of its room.
  VectorSlot,
};

enum { MostAreas = 256, MostKnobs = 256, MostSlots = 8192, MostTileSizes = 32 };

/// Room for the variables that other files define.
enum { ExternBytes = 1 << 28 };
// NOLINTEND(performance-enum-size)
