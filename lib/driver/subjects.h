// From what the run found for a nest to a harness for it.
#pragma once

#include "driver/units.h"
#include "verify/harness.h"

namespace renest {

/// Null if it was not modelled.
const Nest *nestOf(const Finding &finding, const Target &target);

/// The block that stands in the file above the finding's loop, if any.
const Block *blockAbove(const Finding &finding, const Target &target);

/// For the new block, or with `old` for the one in the file.
Subject subjectOf(const Finding &finding, const Target &target, const Block *old);

/// The commands that compile the file.
std::vector<ParseRequest> commandsFor(const Target &target, const std::vector<Compilation> &units);

/// Throws UserError if `--size` names something that no nest with a block has.
void checkSizeNames(const std::vector<Compilation> &units, const Targets &targets,
                    const Options &options);

/// Overwrites the last one. Shown only on a terminal; an empty one clears the line.
void showProgress(const std::string &text, const Options &options);

} // namespace renest
