// The loops that `winograd` has marked, and the buffers that they need. Part of the legality check.
#pragma once

#include "analysis/convolution.h"
#include "schedule/loop_tree.h"

namespace renest {

/// How much of a convolution is transformed at a time.
struct WinogradBlocks {
  /// The outputs in one row of a strip of tiles.
  static constexpr int64_t stripWidth = 16;

  /// The largest blocks that fit the stack, or the heap that is allowed.
  WinogradBlocks(int64_t outputs, const Type &type, const Permissions &allowed);

  /// Along one side of a tile.
  int64_t outputs;
  int64_t points;
  int64_t tiles;
  int64_t filters;
  int64_t channels;
  /// The filters whose transforms lie side by side.
  int64_t panel;

  /// The extents of the transformed filters, inputs and sums.
  std::vector<std::vector<int64_t>> extents() const;
};

/// What a marked loop computes. Throws UserError if later steps have broken up its six loops.
Convolution convolutionIn(const Node &loop);

/// Gives each marked loop its three buffers. Throws UserError.
void addWinogradBuffers(const Region &region, Node &tree);

} // namespace renest
