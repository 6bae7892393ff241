// What the planner does to a region before it looks at the order of its loops.
#pragma once

#include "model/region.h"
#include "schedule/recipe.h"

namespace renest {

/// Undoes swapped buffers, hoisted factors and split indices.
Steps normalizingSteps(const Region &region);

/// A run-time stride, and the values that it usually has.
struct LikelyStep {
  std::string name;
  std::vector<int64_t> values;
  /// If it is the dilation of a window, the stride by which that moves, which is as often 1.
  std::optional<std::string> windowStride;
};
std::optional<LikelyStep> likelyStepOf(const Region &region);

/// A vector that an inner loop fills anew in each iteration of the loops around it.
std::optional<std::string> scratchArrayOf(const Region &region);

} // namespace renest
