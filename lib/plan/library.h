// What the planner does under `--library blas`.
#pragma once

#include "model/region.h"
#include "plan/options.h"
#include "schedule/recipe.h"

namespace renest {

/// The step that hands a nest's products to CBLAS. Nothing unless they are all of its deepest work,
/// or for a sequence of nests, any of it.
std::optional<Steps> librarySteps(const Region &region, bool isSequence,
                                  const PlanOptions &options);

} // namespace renest
