// Removes the loads and stores whose effect is known beforehand. Every fold is exact.
#pragma once

#include "analysis/passes.h"

namespace renest {

struct Folded {
  Region region;
  /// Whether each loop nest of the source had a part in some fold.
  bool usesEveryPass = false;
};

/// Nothing if no fold applies.
std::optional<Folded> folded(const Passes &passes);

/// A quick look: whether a statement copies an element onto itself, or stores what nothing reads.
bool hasIdleStore(const Region &region);

/// Computes the elements of a dead array where later nests read them.
/// Nothing if it cannot.
std::optional<Region> withArrayInlined(const Passes &passes, const std::string &array);

} // namespace renest
