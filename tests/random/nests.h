#pragma once

#include "tests/random/dice.h"
#include "tests/support/compare.h"

namespace renest::test {

/// The language, compiler, target and optimization level for a batch.
Build buildFor(uint64_t seed);

/// A function round one random nest, or a few in a row.
Function randomFunction(Dice &dice, bool isCxx);

/// The same, but the nests stand above the function, among macros, structs, classes or templates
/// whose names end in `suffix`.
Function randomProgram(Dice &dice, bool isCxx, const std::string &suffix);

} // namespace renest::test
