// The sentences for what `--verify` and `--tune` found.
#pragma once

#include "driver/target.h"

namespace renest {

/// The word for it in JSON.
const char *nameOf(Verdict::Kind kind);

/// A sentence, then any notes.
std::vector<std::string> describe(const Verdict &verdict);
std::string describe(const TuningResult &result);

/// "blocks: 2 verified, 1 not verified"
std::string summarizeVerdicts(const Targets &targets);

} // namespace renest
