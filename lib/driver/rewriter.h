// Decides, for each nest of one file, whether it is kept, planned or left alone.
#pragma once

#include "driver/optimize.h"
#include "driver/target.h"

namespace renest {

using Optimizer = std::function<Outcome(const Nest &, const OptimizeRequest &)>;

/// Throws UserError.
std::vector<Finding> rewriteNests(const Target &target, const Options &options,
                                  const Optimizer &optimizer);

} // namespace renest
