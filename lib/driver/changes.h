// `--changed-since`.
#pragma once

#include "driver/target.h"

namespace renest {

/// Sets each file's `changedLines`: what differs between the working tree and the commit at which
/// the branch left `reference`. An untracked file is changed throughout. Throws UserError.
void markChanges(Targets &targets, const std::string &reference);

} // namespace renest
