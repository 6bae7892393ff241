// Where results go. These throw UserError.
#pragma once

#include "driver/target.h"

namespace renest {

/// Refuses a run whose report, fixes or depfile would overwrite one of its sources.
void protectInputs(const Targets &targets, const Options &options);

/// Prints or writes the file's new text, or its patch, as the mode says.
void writeResult(const Target &target, const Options &options);

/// Diagnostics, the report and the fixes.
void writeReports(const Targets &targets, const Options &options);

} // namespace renest
