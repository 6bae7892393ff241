// Contractions: many sums in registers, fed from a packed panel.
#include "plan/strategies.h"

#include "analysis/legality.h"

#include <algorithm>

namespace renest {
namespace {

/// Whether the kernel's terms are results of earlier iterations.
bool feedsItself(const Draft &draft, const Kernel &kernel) {
  const size_t origin = draft.find(kernel.name).piece->origin;
  const std::string sum = draft.program().region.statements[origin].target.str();
  return std::ranges::any_of(draft.program().dependences, [&](const Dependence &each) {
    return each.target == origin && each.first.isWrite && !each.second.isWrite &&
           !each.carrier.empty() && each.second.access.str() != sum;
  });
}

class RegisterTiler {
public:
  RegisterTiler(const Kernel &kernel, const Mapping &mapping, const Machine &machine,
                bool isThreaded)
      : kernel_(kernel), lanes_(mapping.lanes), rows_(mapping.rows),
        sequential_(sequentialLoops(kernel, mapping)) {
    int64_t sums = 0;
    for (const Operand &operand : kernel.operands) {
      sums += operand.isWritten ? 1 : 0;
      hasTemporarySums_ |= operand.isWritten && operand.isTemporary;
      if (operand.isPackable && !operand.isWritten && operand.dependsOn(lanes_) &&
          !operand.dependsOn(rows_) && isStreamed(operand, sequential_))
        panels_.push_back(&operand);
    }
    // Each row holds two vectors of each sum; each panel takes two registers, and two are spare.
    const auto panels = static_cast<int64_t>(panels_.size());
    tileRows_ = std::clamp<int64_t>((machine.vectorRegisters - 2 * panels - 2) / (2 * sums), 1, 8);
    // A few rows are best shared evenly among tiles.
    for (int64_t rows = tileRows_; hasFewRows() && 2 * rows > tileRows_; --rows)
      if (kernel.trips.at(rows_) % rows == 0) {
        tileRows_ = rows;
        break;
      }
    // The panels fill most of the first cache. With the widest vectors they take twice that, and
    // must share the stack with any sums that are temporaries.
    constexpr int64_t panelRowBytes = 64;
    const int64_t deepest = hasTemporarySums_ ? 256 : 416;
    depth_ = std::clamp(machine.l1Bytes / panelRowBytes, panelRowBytes, deepest) / panels;
    // Packing is paid for once a block. Threads need many blocks to share.
    const int64_t mostTiles = isThreaded ? 8 : 40 / (hasTemporarySums_ ? 2 : 1);
    blockRows_ =
        tileRows_ *
        std::clamp<int64_t>(2 * machine.l2Bytes / (depth_ * panels * 8) / tileRows_, 2, mostTiles);
    for (const std::string &loop : kernel.loops)
      if (loop == lanes_ || loop == rows_ || loop == sequential_[0]) {
        top_ = loop;
        break;
      }
  }

  bool hasTemporarySums() const { return hasTemporarySums_; }
  bool hasContiguousPanels() const {
    return std::ranges::all_of(
        panels_, [&](const Operand *each) { return each->strideAlong(lanes_) == Stride::Unit; });
  }

  /// Sums in memory can wait while the reduction's tiles go round everything else.
  void reductionOutermost(Draft &draft) const {
    draft.add("distribute", kernel_.pieces, {{top_}});
    std::vector<Argument> tiles = {sized(sequential_[0], depth())};
    blocks(draft, tiles);
    const std::string laneTile = draft.loopAround(kernel_.name, lanes_)->tile;
    inner(draft, kernel_.name, laneTile);
  }

  void reductionInside(Draft &draft) const {
    if (hasTemporarySums_ && rows_ != top_)
      separateOthers(draft);
    blocks(draft, {});
    reduce(draft, kernel_.name);
  }

  /// One tile of rows at a time, for sums in an expanded array, whose copies must stay few.
  void inPlace(Draft &draft) const {
    draft.add("tile", {kernel_.name}, {sized(rows_, tileRows_), sized(lanes_, vectors(2))});
    draft.add("vectorize", {kernel_.name}, {{lanes_}});
    draft.add("jam", {kernel_.name}, {{rows_}});
  }

  void solve(Draft &draft) const {
    constexpr int64_t solveTiles = 8;
    const bool rowsAreOuter = kernel_.depthOf(rows_) < kernel_.depthOf(lanes_);
    if (draft.loopAround(kernel_.name, lanes_)->tile.empty()) {
      makePerfect(draft, kernel_, rowsAreOuter ? rows_ : lanes_, rowsAreOuter ? lanes_ : rows_);
      draft.add("tile", {kernel_.name},
                {sized(rows_, solveTiles * tileRows_), sized(lanes_, vectors(2))});
    }
    if (top_ == sequential_[0])
      draft.add("interchange", {kernel_.name},
                {{draft.loopAround(kernel_.name, rows_)->tile},
                 {draft.loopAround(kernel_.name, lanes_)->tile},
                 {top_}});
    if (!keepsOrder(draft.program(), draft.tree()))
      throw UserError("not tileable");
    const std::string piece = cutAtTiles(draft, kernel_, {lanes_, rows_});
    draft.add("distribute", withStarts(draft, piece), {{top_}});
    reduce(draft, piece);
  }

  /// In an elimination, a few steps run on their own rows and columns, and then on all the rest.
  void trailingUpdate(Draft &draft) const {
    constexpr int64_t steps = 32;
    constexpr int64_t rowTiles = 16;
    const std::string &pivot = sequential_[0];
    const bool hasFactors = std::ranges::any_of(kernel_.operands, &Operand::isTemporary);
    const Argument block = sized(rows_, rowTiles * tileRows_);
    // Factors that are kept nowhere else need a buffer, which only a block of rows can have.
    if (hasFactors)
      draft.add("tile", {kernel_.name}, {sized(pivot, steps), block});
    else
      draft.add("strip_mine", {kernel_.name}, {sized(pivot, steps)});
    const Poly beyond = Poly::variable(draft.loopAround(kernel_.name, pivot)->tile) + steps;
    std::string piece = kernel_.name;
    for (const std::string &loop : kernel_.loops)
      if (loop != pivot) {
        draft.add("split", {piece}, {sized(loop, beyond)});
        piece += "b";
      }
    draft.add("distribute", {piece}, {{pivot}});
    draft.add("tile", {piece},
              hasFactors ? std::vector{sized(lanes_, vectors(2))}
                         : std::vector{block, sized(lanes_, vectors(2))});
    const std::string laneTile = draft.loopAround(piece, lanes_)->tile;
    draft.add("interchange", {piece}, {{laneTile}, {pivot}});
    inner(draft, piece, laneTile);
  }

private:
  bool hasFewRows() const {
    constexpr int64_t few = 16;
    return kernel_.trips.at(rows_) <= few;
  }

  /// With several reduction loops, the inner ones stay whole.
  int64_t depth() const {
    constexpr int64_t outerDepth = 8;
    return sequential_.size() > 1 ? outerDepth : depth_;
  }

  void separateOthers(Draft &draft) const {
    draft.attempt([&](Draft &trial) {
      trial.add("distribute", companionsOf(trial, kernel_.name, top_), {{top_}});
    });
  }

  /// The piece, and the statements that give its temporaries their first values.
  std::vector<std::string> withStarts(const Draft &draft, const std::string &piece) const {
    std::vector<std::string> names;
    for (const std::string &name : companionsOf(draft, piece, top_)) {
      const Placed placed = draft.find(name);
      const std::string &target = placed.piece->statement.target.array;
      const bool isTemporarySum = std::ranges::any_of(kernel_.operands, [&](const Operand &each) {
        return each.isTemporary && each.access.array == target;
      });
      if (placed.loops.back() == draft.find(piece).loops.back() || isTemporarySum)
        names.push_back(name);
    }
    return names;
  }

  void blocks(Draft &draft, std::vector<Argument> tiles) const {
    // Further loops go outside. One that leaves the panels unchanged is blocked with the rows.
    std::vector<Argument> order;
    std::string moreRows;
    for (const std::string &loop : kernel_.loops) {
      if (loop == lanes_ || loop == rows_ || std::ranges::count(sequential_, loop) > 0)
        continue;
      const bool keepsPanels =
          std::ranges::none_of(panels_, [&](const Operand *each) { return each->dependsOn(loop); });
      const bool isIndependent = std::ranges::all_of(kernel_.operands, [&](const Operand &each) {
        return !each.isWritten || each.dependsOn(loop);
      });
      if (keepsPanels && isIndependent && !draft.program().region.isThreaded &&
          !kernel_.chains.contains(loop))
        moreRows = loop;
      order.push_back({loop});
    }
    std::erase_if(order, [&](const Argument &each) { return each.name == moreRows; });
    if (!moreRows.empty())
      order.push_back({moreRows});
    for (const std::string &loop : kernel_.loops)
      if (std::ranges::count(order, loop, &Argument::name) == 0)
        order.push_back({loop});
    draft.add("interchange", {kernel_.name}, order);

    constexpr int64_t moreRowsBlock = 8;
    constexpr int64_t shortBlock = 5;
    if (!moreRows.empty())
      tiles.push_back(sized(moreRows, moreRowsBlock));
    const int64_t block = moreRows.empty() ? blockRows_ : shortBlock * tileRows_;
    if (draft.loopAround(kernel_.name, rows_)->tile.empty() && !hasFewRows())
      tiles.push_back(sized(rows_, block));
    tiles.push_back(sized(lanes_, vectors(2)));
    draft.add("tile", {kernel_.name}, tiles);
  }

  void reduce(Draft &draft, const std::string &piece) const {
    // The tile loop must stand outside all loops of the block that share its panel.
    const Path path = draft.find(piece).loops;
    const std::string laneTile = draft.loopAround(piece, lanes_)->tile;
    std::vector<Argument> order = {{}};
    for (auto loop = std::ranges::find(path, laneTile, &Node::name) + 1; loop != path.end(); ++loop)
      if ((*loop)->name != sequential_[0] && std::ranges::count(sequential_, (*loop)->name) == 0)
        order.push_back({(*loop)->name});
    const std::vector<std::string> others = companionsOf(draft, piece, order[1].name);
    draft.add("strip_mine", {piece}, {sized(sequential_[0], depth())});
    order[0].name = draft.loopAround(piece, sequential_[0])->tile;
    draft.add("interchange", {piece}, order);
    inner(draft, piece, order[0].name);
    // What starts and finishes the sums runs in vectors too, where it can.
    std::vector<std::string> rest;
    for (const std::string &name : others)
      if (const Node *loop = draft.loopAround(name, lanes_);
          loop != nullptr && loop->kind == Node::Plain && loopNamesIn(*loop).empty())
        rest.push_back(name);
    if (!rest.empty())
      draft.attempt([&](Draft &trial) { trial.add("vectorize", rest, {{lanes_}}); });
  }

  void inner(Draft &draft, const std::string &piece, const std::string &packLoop) const {
    draft.add("tile", {piece}, {sized(rows_, tileRows_)});
    const Path path = draft.find(piece).loops;
    const std::string rowTile = draft.loopAround(piece, rows_)->tile;
    if (std::ranges::find(path, sequential_[0], &Node::name) <
        std::ranges::find(path, rowTile, &Node::name))
      draft.add("interchange", {piece}, {{rowTile}, {sequential_[0]}});
    draft.add("vectorize", {piece}, {{lanes_}});
    draft.add("jam", {piece}, {{rows_}});
    draft.allowsOpenBuffers |= sequential_.size() > 1;
    Names packed;
    for (const Operand *panel : panels_) {
      // A contiguous operand of several reduction loops is best read in place.
      if ((sequential_.size() > 1 && panel->strideAlong(lanes_) == Stride::Unit) ||
          !packed.insert(panel->access.array).second)
        continue;
      std::vector<Argument> arguments = {{panel->access.array}, {packLoop}};
      for (const std::string &loop : sequential_)
        if (panel->dependsOn(loop))
          arguments.push_back({loop});
      arguments.push_back({lanes_});
      draft.add("pack", {piece}, arguments);
    }
  }

  const Kernel &kernel_;
  std::string lanes_;
  std::string rows_;
  std::vector<std::string> sequential_;
  /// The outermost of the loops that are tiled.
  std::string top_;
  std::vector<const Operand *> panels_;
  bool hasTemporarySums_ = false;
  int64_t tileRows_ = 0;
  int64_t blockRows_ = 0;
  int64_t depth_ = 0;
};

} // namespace

bool tileForRegisters(Draft &draft, const Kernel &kernel, const Mapping &mapping,
                      const Machine &machine) {
  const bool isThreaded = draft.program().region.isThreaded;
  const RegisterTiler tiler(kernel, mapping, machine, isThreaded);
  const bool isFresh = draft.loopAround(kernel.name, mapping.lanes)->tile.empty();
  const auto isExpanded = [](const Operand &each) {
    return each.isTemporary && each.isWritten && !each.access.subscripts.empty();
  };
  if (std::ranges::any_of(kernel.operands, isExpanded) && tiler.hasContiguousPanels())
    return draft.attempt([&](Draft &trial) { tiler.inPlace(trial); });
  const bool solves = isSolve(draft, kernel, {mapping.lanes, mapping.rows});
  if (!solves && (kernel.carried.contains(mapping.lanes) || kernel.carried.contains(mapping.rows)))
    return false;
  if (isFresh && !solves && !isThreaded && !tiler.hasTemporarySums() &&
      draft.attempt([&](Draft &trial) { tiler.reductionOutermost(trial); }))
    return true;
  if (isFresh && !(solves && feedsItself(draft, kernel)) &&
      draft.attempt([&](Draft &trial) { tiler.reductionInside(trial); }))
    return true;
  if (solves && (isFresh || !draft.loopAround(kernel.name, mapping.rows)->tile.empty()) &&
      draft.attempt([&](Draft &trial) { tiler.solve(trial); }))
    return true;
  return solves && isFresh && kernel.loops.size() == 3 &&
         kernel.reductions.contains(kernel.loops[0]) &&
         draft.loopAround(kernel.name, kernel.loops[0])->tile.empty() &&
         draft.attempt([&](Draft &trial) { tiler.trailingUpdate(trial); });
}

} // namespace renest
