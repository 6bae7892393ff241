// The sentences that diagnostics and every report share.
#pragma once

#include "driver/target.h"

namespace renest {

/// As in JSON: `rewritten`, `left-alone`.
const char *nameOf(Finding::Status status);

/// What was done to the nest or, if the run writes nothing, what would be.
std::string describe(const Finding &finding, const Options &options, bool withRecipe = true);

/// `matmul (batched, transposed)`
std::string describe(const Operation &operation);
/// `S2 matmul: a(i, k), b(k, j) -> c(i, j); i parallel, j parallel, k reduction`
std::string describe(const NamedStage &stage);

/// The command that mends what a check found, quoted for a shell.
std::string mendingCommand(const Finding &finding, const Target &target, const Options &options);

/// One line for the whole run.
std::string summarize(const Targets &targets, const Options &options);

} // namespace renest
