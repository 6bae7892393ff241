// Spellings that hide a simpler nest. The rules that undo them and the planner both ask here.
#pragma once

#include "model/region.h"

namespace renest {

/// The number of iterations, if the domain says only that the counter runs from 0 to a size.
std::optional<Poly> countOf(const Condition &domain, const std::string &counter);

/// The statement that sets a scalar, if its value could as well be computed at each use.
std::optional<size_t> soleDefinitionOf(const Region &region, const std::string &scalar);

/// The region with `inner` running over both loops, if they only appear as one index.
std::optional<Region> flattened(Region region, const std::string &outer, const std::string &inner);

} // namespace renest
