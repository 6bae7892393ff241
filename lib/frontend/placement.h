// Where a nest begins and ends in its file, and whether lines can be inserted around it.
#pragma once

#include "frontend/loops.h"
#include "frontend/pragmas.h"

namespace renest::sites {

struct Placement {
  /// As Site's `begin` and `end`.
  Span span;
  /// Those that bind the first loop.
  std::vector<Pragma> pragmas;
  bool isUnbracedBody = false;
};

Placement placementOf(Unit &unit, const Occurrence &occurrence);

/// Throws Refusal unless a block can stand above the nest and, where needed, be closed below it.
void requireRoomForBlock(Unit &unit, const Occurrence &occurrence, const Placement &placement);

} // namespace renest::sites
