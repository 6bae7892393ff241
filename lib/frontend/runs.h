// Consecutive loops that one block may stand for.
#pragma once

#include "frontend/scratch.h"

namespace renest::sites {

struct Run {
  size_t loops = 0;
  /// Their statements are the loops, and the declarations between them.
  std::vector<Occurrence> occurrences;
  /// Whether arrays that two loops name link them all.
  bool sharesData = false;
};

using Loops = llvm::ArrayRef<const WrittenLoop *>;

/// The first of these loops, and those that follow it with at most declarations between.
Loops chainAt(Loops loops, Unit &unit);

/// The runs that start at one loop of a chain, longest first: those that share data, and the first
/// two loops if nothing is between them.
std::vector<Run> runsFrom(Loops chain, size_t first, Unit &unit, ScratchArrays &scratch);

} // namespace renest::sites
