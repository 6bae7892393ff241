#include "analysis/winograd.h"

#include "analysis/memory.h"
#include "support/text.h"

#include <algorithm>
#include <array>
#include <numeric>

namespace renest {

WinogradBlocks::WinogradBlocks(int64_t outputs, const Type &type, const Permissions &allowed)
    : outputs(outputs), points(outputs + Convolution::taps - 1), tiles(stripWidth / outputs),
      filters(16), channels(widestVectorBytes / type.bytes), panel(channels) {
  // Larger blocks save few transforms, and their filters leave the second-level cache.
  constexpr int64_t largest = 64;
  const auto grow = [&](int64_t &size, int64_t most) {
    if (size >= most)
      return false;
    size *= 2;
    int64_t bytes = heapPadding;
    for (const std::vector<int64_t> &each : extents())
      bytes += heapPadding +
               std::accumulate(each.begin(), each.end(), int64_t{type.bytes}, std::multiplies());
    const bool fits = bytes <= std::max(stackBytes, allowed.scratchBytes);
    size /= fits ? 1 : 2;
    return fits;
  };
  for (bool grows = true; grows;)
    grows = grow(channels < filters ? channels : filters, largest);
  grow(panel, std::min(filters, 2 * panel));
}

std::vector<std::vector<int64_t>> WinogradBlocks::extents() const {
  return {{filters / panel, points, points, channels, panel},
          {tiles, points, points, channels},
          {tiles, points, points, panel}};
}

Convolution convolutionIn(const Node &loop) {
  constexpr size_t depth = 6;
  std::vector<std::string> loops;
  const Node *inner = &loop;
  for (; inner->kind == Node::Plain && inner->body.size() == 1 && inner->share == Node::Serial &&
         inner->unroll == 0 && !inner->isCoalesced && inner->packs.empty();
       inner = inner->body.data())
    loops.push_back(inner->name);
  if (!inner->isLeaf() || loops.size() != depth)
    throw UserError("`winograd` takes over the convolution's six loops, so other steps can only "
                    "make loops round them: apply `tile` first, and then name its tile loops");
  Statement statement = inner->piece.statement;
  statement.scope.loops = loops;
  return convolutionOf(statement);
}

void addWinogradBuffers(const Region &region, Node &tree) {
  for (Node &child : tree.body)
    addWinogradBuffers(region, child);
  if (tree.winograd == 0)
    return;
  const Convolution convolution = convolutionIn(tree);
  const Type &type = convolution.output.type;
  const auto extents = WinogradBlocks(tree.winograd, type, region.allowed).extents();
  const std::array arrays = {convolution.filter.array, convolution.input.array,
                             convolution.output.array};
  for (size_t at = 0; at < arrays.size(); ++at) {
    // A packed copy lacks the taps and pixels that its own iterations do not read.
    if (region.findArray(arrays.at(at)) == nullptr)
      throw UserError("`winograd` makes its own copies, so its arrays cannot be packed");
    tree.buffers.push_back({arrays.at(at) + "$points#" + std::to_string(at),
                            type,
                            {extents[at].begin(), extents[at].end()}});
  }
}

} // namespace renest
