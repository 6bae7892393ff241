// Kernels whose iterations along one loop run as the lanes of vectors.
#include "plan/strategies.h"

#include <algorithm>

namespace renest {
namespace {

/// Of doubles: enough chains to hide an addition, and few enough streams for the prefetcher.
constexpr int64_t transposedRows = 8;
constexpr int64_t transposedColumns = 16;

class LanePlanner {
public:
  LanePlanner(const Kernel &kernel, const Mapping &mapping, const Machine &machine)
      : kernel_(kernel), machine_(machine), lanes_(mapping.lanes),
        sequential_(sequentialLoops(kernel, mapping)) {
    for (const Operand &operand : kernel.operands) {
      const bool changes = sequential_.empty() || isStreamed(operand, sequential_);
      if (!changes || !operand.dependsOn(lanes_) || operand.isTemporary)
        continue;
      const auto along = contiguousLoop(kernel, operand);
      if (operand.strideAlong(lanes_) == Stride::Other && along && operand.isPackable &&
          (across_.empty() || across_ == *along)) {
        across_ = *along;
        transposed_.insert(operand.access.array);
      }
      // Without reuse, memory is best swept along its rows.
      const auto slides = [&](const std::string &window) {
        return std::ranges::any_of(kernel.loops, [&](const std::string &loop) {
          return loop != window && operand.movesAlike(loop, window);
        });
      };
      const auto isBlind = [&](const std::string &loop) {
        return !operand.dependsOn(loop) &&
               (sharesRows(loop) || kernel.depthOf(loop) > kernel.depthOf(lanes_));
      };
      sweeps_ |= operand.strideAlong(lanes_) == Stride::Unit &&
                 std::ranges::none_of(sequential_, slides) &&
                 std::ranges::none_of(kernel.loops, isBlind) && sequential_.size() < 2;
    }
  }

  bool run(Draft &draft) const {
    // Sums that an outer loop adds to are in memory anyway, and are best swept.
    const bool isInsideSum =
        !sequential_.empty() && kernel_.depthOf(sequential_.back()) < kernel_.depthOf(lanes_);
    const auto attempt = [&](void (LanePlanner::*plan)(Draft &) const) {
      return draft.attempt([&](Draft &trial) { (this->*plan)(trial); });
    };
    if (!transposed_.empty() && sequential_.empty())
      return attempt(&LanePlanner::transposeSquares);
    if (transposed_.empty() && (sweeps_ || isInsideSum || kernel_.carried.contains(lanes_) ||
                                sequential_.empty() || kernel_.reductions.contains(lanes_))) {
      if (attempt(&LanePlanner::sinkWhole) || attempt(&LanePlanner::splitAtPivot) ||
          attempt(&LanePlanner::sinkStrips))
        return true;
    } else if (!kernel_.carried.contains(lanes_) && attempt(&LanePlanner::holdInRegisters)) {
      return true;
    }
    return isSolve(draft, kernel_, {lanes_}) && attempt(&LanePlanner::solve);
  }

private:
  /// Whether this loop's iterations each have sums of their own.
  bool sharesRows(const std::string &loop) const {
    return loop != lanes_ && !kernel_.reductions.contains(loop) &&
           !kernel_.carried.contains(loop) && !kernel_.chains.contains(loop) &&
           std::ranges::any_of(kernel_.operands, [&](const Operand &each) {
             return each.isWritten && each.dependsOn(loop);
           });
  }

  std::vector<Argument> lanesLast(const std::vector<std::string> &loops) const {
    std::vector<Argument> order;
    for (const std::string &loop : loops)
      if (kernel_.depthOf(loop) > kernel_.depthOf(lanes_))
        order.push_back({loop});
    order.push_back({lanes_});
    return order;
  }

  void sink(Draft &draft) const {
    if (lanes_ != kernel_.innermost())
      draft.add("interchange", {kernel_.name}, lanesLast(kernel_.loops));
    if (!loopNamesIn(*draft.loopAround(kernel_.name, lanes_)).empty())
      draft.add("distribute", kernel_.pieces, {{lanes_}});
    draft.add("vectorize", {kernel_.name}, {{lanes_}});
  }

  void sinkWhole(Draft &draft) const { sink(draft); }

  /// Temporaries need a copy for each iteration that has been sunk, so only a strip is.
  void sinkStrips(Draft &draft) const {
    constexpr int64_t stripBytes = 4096;
    if (lanes_ == kernel_.innermost())
      throw UserError("nothing to sink");
    hoistIndependent(draft);
    draft.add("strip_mine", {kernel_.name}, {sized(lanes_, stripBytes / kernel_.elementBytes)});
    std::vector<std::string> inside = kernel_.loops;
    if (!sequential_.empty())
      std::erase_if(inside, [&](const std::string &loop) { return sharesRows(loop); });
    draft.add("interchange", {kernel_.name}, lanesLast(inside));
    draft.add("vectorize", {kernel_.name}, {{lanes_}});
  }

  /// One iteration may write an element that all of them read; the others are independent.
  void splitAtPivot(Draft &draft) const {
    for (const Operand &written : kernel_.operands)
      for (const Operand &read : kernel_.operands) {
        if (!written.isWritten || written.strideAlong(lanes_) != Stride::Unit ||
            read.dependsOn(lanes_) || read.access.array != written.access.array ||
            !read.access.cell || !written.access.cell || lanes_ != kernel_.innermost())
          continue;
        const Poly pivot =
            read.access.cell->back() - written.access.cell->back() + Poly::variable(lanes_);
        draft.add("split", {kernel_.name}, {sized(lanes_, pivot)});
        draft.add("split", {kernel_.name + "b"}, {sized(lanes_, pivot + 1)});
        draft.add("vectorize", {kernel_.name + "a", kernel_.name + "bb"}, {{lanes_}});
        return;
      }
    throw UserError("no pivot");
  }

  /// Independent loops inside the lanes go outside them, where they do not lengthen the tile.
  void hoistIndependent(Draft &draft) const {
    std::vector<std::string> independent;
    std::ranges::copy_if(kernel_.loops, std::back_inserter(independent),
                         [&](const std::string &loop) { return sharesRows(loop); });
    if (const std::vector<Argument> order = lanesLast(independent);
        order.size() > 1 && !sequential_.empty())
      draft.add("interchange", {kernel_.name}, order);
  }

  /// Wide elements that are only read take no longer to load one by one than to transpose.
  bool loadsByLane() const {
    return std::ranges::all_of(kernel_.operands, [&](const Operand &each) {
      return !transposed_.contains(each.access.array) || !isStreamed(each, sequential_) ||
             (each.access.type.bytes == 8 && !each.isWritten);
    });
  }

  int64_t vectorCount() const {
    constexpr int64_t busyOperations = 12;
    const int64_t sums =
        std::ranges::count_if(kernel_.operands, [](const Operand &each) { return each.isWritten; });

    if (kernel_.operations >= busyOperations || !transposed_.empty())
      return 1;
    // A test that all lanes share is paid for once a tile.
    return std::max<int64_t>(machine_.vectorRegisters / (kernel_.hasConditionalStore ? 2 : 4) /
                                 std::max<int64_t>(sums, 1),
                             1);
  }

  void tileLanes(Draft &draft) const {
    const Node &loop = *draft.loopAround(kernel_.name, lanes_);
    if (!loop.tile.empty() && (loop.size.mentions(lanesName) || loop.size == transposedRows))
      return;
    hoistIndependent(draft);
    const bool isWide = !transposed_.empty() && kernel_.elementBytes == 8;
    std::vector<Argument> tiles = {sized(lanes_, isWide ? transposedRows : vectors(vectorCount()))};
    // Rows that read the same operand take turns while its columns are in cache.
    constexpr int64_t rowBlock = 64;
    for (const std::string &rows : kernel_.loops) {
      const auto isShared = [&](const Operand &each) {
        return each.dependsOn(lanes_) && !each.dependsOn(rows) && isStreamed(each, sequential_);
      };
      if (tiles.size() == 1 && transposed_.empty() && sharesRows(rows) &&
          std::ranges::any_of(kernel_.operands, isShared))
        tiles.insert(tiles.begin(), sized(rows, rowBlock));
    }
    draft.add("tile", {kernel_.name}, tiles);
  }

  void holdInRegisters(Draft &draft) const {
    tileLanes(draft);
    finish(draft, kernel_.name, false);
  }

  void solve(Draft &draft) const {
    tileLanes(draft);
    finish(draft, cutAtTiles(draft, kernel_, {lanes_}), true);
  }

  void finish(Draft &draft, const std::string &piece, bool isAlone) const {
    const Node &loop = *draft.loopAround(piece, lanes_);
    std::vector<std::string> group = companionsOf(draft, piece, lanes_);
    if (isAlone || group.size() != piecesIn(loop).size())
      group = ownPart(draft, piece, group);
    const auto vectorize = [&](Draft &trial, const std::vector<std::string> &part) {
      if (part.size() != piecesIn(*trial.loopAround(piece, lanes_)).size())
        trial.add("distribute", part, {{lanes_}});
      const bool packs = !transposed_.empty() && !loadsByLane();
      if (packs)
        trial.add("strip_mine", {piece}, {sized(across_, transposedColumns)});
      trial.add("vectorize", {piece}, {{lanes_}});
      sinkSequential(trial, piece);
      if (packs)
        pack(trial, piece);
    };
    if (draft.attempt([&](Draft &trial) { vectorize(trial, group); }))
      return;
    std::vector<std::string> innermost;
    for (const Placed &placed : piecesIn(*draft.find(piece).loops.back()))
      innermost.push_back(placed.piece->statement.name);
    vectorize(draft, innermost);
  }

  /// Reductions that stand outside the lanes move inside their tile, so that sums stay in
  /// registers.
  void sinkSequential(Draft &draft, const std::string &piece) const {
    const std::string tile = draft.loopAround(piece, lanes_)->tile;
    std::vector<Argument> order = {{tile}};
    for (const Node *loop : draft.find(piece).loops) {
      if (loop->name == tile)
        break;
      if (std::ranges::count(sequential_, loop->name) > 0)
        order.push_back({loop->name});
    }
    if (order.size() > 1 && transposed_.empty())
      draft.attempt([&](Draft &trial) { trial.add("interchange", {piece}, order); });
  }

  /// The companions up to the next inner loop on either side.
  static std::vector<std::string> ownPart(const Draft &draft, const std::string &piece,
                                          const std::vector<std::string> &companions) {
    std::vector<std::string> part;
    bool isFound = false;
    for (const Placed &placed : piecesIn(draft.tree())) {
      const std::string &name = placed.piece->statement.name;
      if (std::ranges::count(companions, name) > 0)
        part.push_back(name);
      else if (isFound)
        break;
      else
        part.clear();
      isFound |= name == piece;
    }
    return part;
  }

  void pack(Draft &draft, const std::string &piece) const {
    for (const std::string &array : transposed_) {
      const std::string &across = draft.loopAround(piece, across_)->tile;
      const std::string &lanes = draft.loopAround(piece, lanes_)->tile;
      const Path path = draft.find(piece).loops;
      const bool isAcrossInner = std::ranges::find(path, across, &Node::name) >
                                 std::ranges::find(path, lanes, &Node::name);
      draft.add("pack", {piece}, {{array}, {isAcrossInner ? across : lanes}});
    }
  }

  void transposeSquares(Draft &draft) const {

    std::vector<Argument> order;
    for (const std::string &loop : kernel_.loops)
      if (loop != lanes_ && loop != across_)
        order.push_back({loop});
    order.push_back({across_});
    order.push_back({lanes_});
    draft.add("interchange", {kernel_.name}, order);
    // Few wide elements share a cache line, so shuffling them gains nothing over a strip of rows.
    constexpr int64_t stripRows = 256;
    if (kernel_.elementBytes == 8 && kernel_.operations < 4) {
      draft.add("strip_mine", {kernel_.name}, {sized(lanes_, stripRows)});
      draft.add("interchange", {kernel_.name},
                {{draft.loopAround(kernel_.name, lanes_)->tile}, {across_}});
      return;
    }
    const int64_t side = transposed_.size() * kernel_.elementBytes <= 4 ? 64 : 48;
    draft.add("tile", {kernel_.name}, {sized(lanes_, side), sized(across_, side)});
    draft.add("vectorize", {kernel_.name}, {{lanes_}});
    pack(draft, kernel_.name);
  }

  const Kernel &kernel_;
  const Machine &machine_;
  std::string lanes_;
  std::vector<std::string> sequential_;
  /// The arrays that are strided along the lanes, and the loop along which they are contiguous.
  Names transposed_;
  std::string across_;
  bool sweeps_ = false;
};

} // namespace

bool runSideBySide(Draft &draft, const Kernel &kernel, const Mapping &mapping,
                   const Machine &machine) {
  return LanePlanner(kernel, mapping, machine).run(draft);
}

} // namespace renest
