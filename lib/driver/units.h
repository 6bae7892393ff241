// The compile commands through which each file is seen.
#pragma once

#include "driver/target.h"

namespace renest {

/// A translation unit, and the files in it whose nests are wanted.
struct Compilation {
  ParseRequest command;
  std::vector<Target *> targets;
};

/// A file with commands of its own is seen through those, and any other through every command that
/// includes it. With a database, that does not depend on which other files are in the run, so
/// neither do its blocks. Throws UserError.
std::vector<Compilation> findUnits(Targets &targets, const Options &options);

} // namespace renest
