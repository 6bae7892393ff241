// `--verify`: the stage that runs each block beside its original.
#pragma once

#include "driver/units.h"

namespace renest {

/// Gives each finding with a block its verdict, and takes back a new block that differs.
/// Throws UserError.
void verifyBlocks(const std::vector<Compilation> &units, Targets &targets, const Options &options);

} // namespace renest
