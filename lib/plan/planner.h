// From a region to the steps that make it fast.
#pragma once

#include "model/region.h"
#include "plan/options.h"
#include "schedule/recipe.h"

namespace renest {

/// Nothing if no gain is predicted. Throws Refusal if the nest cannot be analysed.
/// A sequence of nests gets a recipe only if they gain from being fused.
std::optional<Recipe> plan(const Region &region, bool isSequence, const PlanOptions &options);

} // namespace renest
