// `--tune`: the stage that looks for faster recipes than the planner's, and records them.
#pragma once

#include "driver/rewriter.h"
#include "driver/units.h"

namespace renest {

/// Rewrites anew each file for which a faster recipe is found, with that as a directive.
/// Throws UserError.
void tuneBlocks(const std::vector<Compilation> &units, Targets &targets, const Options &options,
                const Optimizer &optimizer);

} // namespace renest
