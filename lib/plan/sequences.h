// What the planner does with consecutive nests, and with stores that have no effect.
#pragma once

#include "model/region.h"
#include "schedule/recipe.h"

namespace renest {

/// A quick look: whether one nest stores to an array that another uses, or two sweep one matrix.
bool sharesData(const Region &sequence);

/// Steps that fold or fuse all of the region's nests, if that spares memory traffic.
std::optional<Steps> joiningSteps(const Region &region, bool ignoreCost);

/// The cost of the nests, each planned by itself.
double costApart(const Region &region);

} // namespace renest
