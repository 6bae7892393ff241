#pragma once

#include <cstdint>

namespace renest {

/// What the user allows beyond the default promise. A block records them.
struct Permissions {
  /// OpenMP threads.
  bool parallel = false;
  /// Floating-point sums and products in another order.
  bool reassociate = false;
  /// Calls to CBLAS.
  bool blas = false;
  /// The most bytes of heap that one block may hold.
  int64_t scratchBytes = 0;

  bool operator==(const Permissions &) const = default;
};

} // namespace renest
