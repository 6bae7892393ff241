#pragma once

#include "driver/options.h"

#include <functional>

namespace renest {

/// Calls `job` with each number below `count`, on `-j` threads, and shows progress on a terminal.
/// If jobs throw, the exception of the first is rethrown.
void runJobs(const char *activity, size_t count, const Options &options,
             const std::function<void(size_t)> &job);

} // namespace renest
