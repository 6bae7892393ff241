#pragma once

#include "tests/random/dice.h"
#include "tests/support/compare.h"

namespace renest::test {

/// A function round one random nest, or two in a row.
Function randomFunction(Dice &dice, bool isCxx);

} // namespace renest::test
