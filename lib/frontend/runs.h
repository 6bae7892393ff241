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

/// Those that start with the first of these loops, longest first: the ones that share data, and the
/// first two loops if nothing is between them.
std::vector<Run> runsFrom(llvm::ArrayRef<const WrittenLoop *> loops, Unit &unit,
                          ScratchArrays &scratch);

} // namespace renest::sites
