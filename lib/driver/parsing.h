// The two stages that run Clang: before planning, and before writing.
#pragma once

#include "driver/units.h"

namespace renest {

/// Fills in each file's nests, as all of its units see them. If one of those does not compile, the
/// file fails.
void collectNests(const std::vector<Compilation> &units, Targets &targets, const Options &options);

/// Parses each unit with its new code, and takes back any that does not compile.
void checkNewCode(const std::vector<Compilation> &units, const Options &options);

} // namespace renest
