// Keeps what a loop over full tiles accumulates in local variables.
#pragma once

#include "analysis/uses.h"
#include "schedule/loop_tree.h"

namespace renest {

struct Promotion {

  std::vector<Buffer> registers;

  /// Trees that fill the registers before the loop, and store them after it.
  Node before;
  Node after;
};

/// In a register's subscripts, which of a tile's vectors is meant.
inline std::string vectorNumberOf(const std::string &lane) { return "v$lane" + lane; }
/// How many vectors a Vector loop's tile has.
Poly vectorsIn(const Node &loop);

/// Redirects the loop's accesses to registers, where no other access in it can see the difference.
/// `known` holds in each iteration; the caller sees that there is one.
Promotion promote(Node &loop, const Names &outer, const Set &known, const Region &region);

/// Makes the buffers that full tiles use only a vector at a time arrays of vectors.
void holdInVectors(Node &loop);

/// Gives each exact reduction in a loop over single vectors a vector of partial results.
Promotion splitReductions(Node &loop, const Set &known);

} // namespace renest
