#pragma once

#include "model/region.h"
#include "tests/random/dice.h"

namespace renest::test {

/// One to four steps over the region's own names. They may well be illegal.
std::string randomRecipe(Dice &dice, const Region &region);

/// Spreads the region's outermost loop over three processors, each of which knows itself as `id`.
std::string cyclicRecipe(const Region &region);

} // namespace renest::test
