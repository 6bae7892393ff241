// Where results go. These throw UserError.
#pragma once

#include "driver/target.h"

namespace renest {

/// Refuses a run whose report, fixes or depfile would overwrite one of its sources.
void protectInputs(const Targets &targets, const Options &options);

/// Prints or writes the file's new text, as the mode says.
void writeResult(const Target &target, const Options &options);

/// The patch, the report, diagnostics and the fixes, each in the order of the files.
void writeReports(const Targets &targets, const Options &options);

} // namespace renest
