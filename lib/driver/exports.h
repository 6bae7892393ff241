// What other programs read.
#pragma once

#include "driver/target.h"

namespace renest {

std::string jsonReport(const Targets &targets, const Options &options);
std::string sarifReport(const Targets &targets, const Options &options);

/// For clang-apply-replacements.
std::string fixesYaml(const Targets &targets, const Options &options);

/// A Make rule: the output depends on everything that was read.
std::string depfile(const Target &target, const Options &options);

} // namespace renest
