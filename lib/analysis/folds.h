// Removes the loads and stores whose effect is known beforehand. Every fold is exact.
#pragma once

#include "model/region.h"

namespace renest {

struct Folded {
  Region region;
  /// Whether each loop nest of the source had a part in some fold.
  bool usesEveryPass = false;
};

/// Nothing if no fold applies. Throws UserError or Refusal.
std::optional<Folded> folded(const Region &region);

/// A quick look: whether a statement copies an element onto itself, or stores what nothing reads.
bool hasIdleStore(const Region &region);

/// Computes the elements of a dead array where later nests read them.
/// Nothing if it cannot. Throws UserError or Refusal.
std::optional<Region> withArrayInlined(const Region &region, const std::string &array);

} // namespace renest
