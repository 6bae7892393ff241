// When the planner computes a convolution by Winograd's method.
#pragma once

#include "model/region.h"
#include "schedule/recipe.h"

namespace renest {

/// Nothing unless --reassociate allows it, and it beats the direct plan at the sizes to expect.
std::optional<Steps> winogradSteps(const Region &region);

} // namespace renest
