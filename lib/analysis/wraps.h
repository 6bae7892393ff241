#pragma once

#include "model/region.h"

namespace renest {

/// Writes `(i + 1) % n` in a subscript as a choice, where it wraps around at most once. That is
/// affine in pieces, and a plain `i + 1` away from the edge. The domains must be affine.
void resolveWraps(Region &region);

} // namespace renest
