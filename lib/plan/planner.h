// From a region to the steps that make it fast.
#pragma once

#include "model/region.h"
#include "plan/options.h"
#include "schedule/recipe.h"

namespace renest {

/// Nothing if no gain is predicted. Throws Refusal if the nest cannot be analysed.
std::optional<Recipe> plan(const Region &region, const PlanOptions &options);

} // namespace renest
