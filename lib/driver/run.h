#pragma once

#include "driver/rewriter.h"

namespace renest {

enum ExitStatus : uint8_t { Done = 0, CheckFailed = 1, Error = 2 };

/// Does all that the options ask. Throws UserError if the whole run cannot go on.
ExitStatus run(const Options &options, const Optimizer &optimizer = optimize);

} // namespace renest
