// What a person reads: messages on standard error, and the text report.
#pragma once

#include "driver/target.h"

namespace renest {

/// Errors, changes and the summary, as a compiler would print them.
std::string diagnostics(const Targets &targets, const Options &options);

/// An error that ends the run.
std::string fatalError(const Problem &error, bool colour);

std::string textReport(const Targets &targets, const Options &options);

} // namespace renest
