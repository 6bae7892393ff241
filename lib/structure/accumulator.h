#pragma once

#include "model/region.h"

namespace renest {

/// Lets a statement that sums into a scalar sum into the element that receives the result, where
/// that is safe. `c = alpha * sum + beta * c` becomes `c = beta * c` ahead of the sum, whose terms
/// are scaled, so this can change rounding.
void accumulateInPlace(Region &region, size_t sum);

} // namespace renest
