// Finds where tiles are full, so that their lanes need no tests.
#pragma once

#include "poly/bounds.h"
#include "schedule/loop_tree.h"

namespace renest {

/// In a full tile, a loop of lanes counts from 0 under this name.
inline std::string laneNameOf(const std::string &loop) { return loop + "$lane"; }

struct FullTiles {
  /// Over the loop's variable and those outside it.
  Set where;
  /// The loop as it runs there.
  Node loop;
};

/// Makes a register tile of each short vector loop from 0 that adds to a row of partial results.
void markPartialResults(Node &node);

/// Whether `loop` is the place to tell the full tiles in it from the others.
bool separatesTiles(const Node &loop, const Names &outer);

/// `outer` and `known` include the loop's own variable, unless it is the tile's lanes. With
/// `slides`, the tile is one vector that starts at the loop's variable.
std::optional<FullTiles> fullTilesOf(const Node &loop, const Names &outer, const Set &known,
                                     bool slides);

} // namespace renest
