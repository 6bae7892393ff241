// Kernels whose dependences have constant distances, which skewing can make all point forward.
#include "plan/strategies.h"

#include "analysis/legality.h"

#include <algorithm>

namespace renest {
namespace {

/// Enough to hide the latency of a division.
constexpr int64_t jammedChains = 6;
/// Skewed rows pass their values through memory, which takes longer still.
constexpr int64_t skewedChains = 12;
constexpr int64_t waveRows = 8 * skewedChains;
constexpr int64_t waveColumns = 256;

using PairFilter = std::function<bool(const Piece &, const Piece &)>;

/// How far back along `loop` a dependence can point, among the pairs that are `steps` iterations
/// of `outer` apart. Throws UserError if there is no limit.
int64_t reachBack(const Draft &draft, const std::string &piece, const std::string &outer,
                  int64_t steps, const std::string &loop, const PairFilter &counts) {
  constexpr int64_t widestStencil = 16;
  const Path path = draft.find(piece).loops;
  const auto root = std::ranges::find(path, outer, &Node::name);
  const auto distance = [&](const std::string &name) {
    const Poly value = Poly::variable(name);
    return (primed(value) - value) * (draft.loopAround(piece, name)->descending ? -1 : 1);
  };
  const Condition apart = equal(distance(outer), steps);
  const Poly back = -distance(loop);
  int64_t reach = 0;
  forEachPairIn(
      draft.program(), **root, {path.begin(), root},
      [&](const Dependence &, const Placed &source, const Placed &target, const Set &pairs) {
        if (!counts(*source.piece, *target.piece))
          return;
        if (const Set near = pairs & apart; !near.implies(atMost(back, reach)))
          reach = near.maxOf(back).value_or(INT32_MAX);
        if (reach > widestStencil)
          throw UserError("not a stencil");
      });
  return reach;
}

bool allPairs(const Piece &, const Piece &) { return true; }

class TimeTiler {
public:
  TimeTiler(const Kernel &kernel, size_t timeDepth, const Machine &machine)
      : kernel_(kernel), machine_(machine), time_(kernel.loops[timeDepth]),
        rank_(kernel.loops.size() - timeDepth - 1) {}

  void run(Draft &draft) const {
    embedEdges(draft);
    std::vector<std::string> space;
    for (std::string outer = time_; space.size() < 2; outer = space.back())
      space.push_back(align(draft, outer));

    // A wave of rows, as many as two for each step, stays in the second cache.
    constexpr int64_t stripBytes = 4096;
    constexpr int64_t stripRows = 16;
    Names arrays;
    for (const Placed &placed : piecesIn(*draft.loopAround(kernel_.name, time_)))
      for (const Use &use : usesOf(placed.piece->statement))
        if (!use.access.subscripts.empty() && use.access.variables().size() > 1)
          arrays.insert(use.access.array);
    const int64_t rowBytes = (rank_ == 2 ? stripBytes : stripRows * stripBytes / 4) *
                             std::max<int64_t>(std::ssize(arrays), 1);
    const int64_t steps = std::clamp<int64_t>(machine_.l2Bytes / 2 / (2 * rowBytes), 4, 16);
    draft.add("tile", {kernel_.name},
              {sized(time_, steps),
               sized(space[1], rank_ == 2 ? stripBytes / kernel_.elementBytes : stripRows)});
    draft.add("interchange", {kernel_.name}, {{space[0]}, {time_}});
    draft.add("distribute", {}, {{space[1]}});
    Names innermost;
    for (const Placed &placed : piecesIn(*draft.loopAround(kernel_.name, time_)))
      innermost.insert(placed.loops.back()->name);
    for (const std::string &loop : innermost)
      draft.add("vectorize", {}, {{loop}});
  }

private:
  /// A sweep along one edge becomes a row of the sweep after it.
  void embedEdges(Draft &draft) const {
    const Node &time = *draft.loopAround(kernel_.name, time_);
    const auto rankOf = [](const Node &node) {
      return piecesIn(node)[0].loops.size() + (node.isLeaf() ? 0 : 1);
    };
    if (time.body.size() < 2 || rankOf(time.body[0]) + 1 != rank_ || rankOf(time.body[1]) != rank_)
      return;
    const Piece &edge = *piecesIn(time.body[0])[0].piece;
    const auto &cell = edge.statement.target.cell;
    if (cell && cell->size() == rank_)
      draft.add("embed", {edge.statement.name}, {sized(time.body[1].name, cell->front())});
  }

  /// Fuses the loops directly inside `outer`, and makes every dependence point forward along them.
  std::string align(Draft &draft, const std::string &outer) const {
    std::vector<Argument> loops;
    std::vector<std::vector<std::string>> sweeps;
    for (const Node &child : draft.loopAround(kernel_.name, outer)->body) {
      if (child.isLeaf())
        throw UserError("not a stencil");
      loops.push_back({child.name});
      sweeps.emplace_back();
      for (const Placed &placed : piecesIn(child))
        sweeps.back().push_back(placed.piece->statement.name);
    }
    const std::string name = loops[0].name;
    if (loops.size() > 1)
      draft.add("fuse", {sweeps[0][0]}, loops);
    for (const std::vector<std::string> &sweep : sweeps) {
      const auto isIn = [&](const Piece &piece) {
        return std::ranges::count(sweep, piece.statement.name) > 0;
      };
      const int64_t delay = reachBack(
          draft, kernel_.name, time_, 0, name,
          [&](const Piece &source, const Piece &target) { return !isIn(source) && isIn(target); });
      if (delay > 0)
        draft.add("shift", sweep, {sized(name, delay)});
    }
    if (const int64_t slope = reachBack(draft, kernel_.name, time_, 1, name, allPairs); slope > 0)
      draft.add("skew", {kernel_.name}, {{name}, sized(time_, slope)});
    return name;
  }

  const Kernel &kernel_;
  const Machine &machine_;
  std::string time_;
  size_t rank_;
};

} // namespace

bool tileTime(Draft &draft, const Kernel &kernel, const Machine &machine) {
  const std::string &time = kernel.loops[0];
  const bool isStencil = kernel.loops.size() >= 3 && kernel.loops.size() <= 4 &&
                         kernel.reductions.empty() && !kernel.chains.contains(kernel.innermost()) &&
                         !kernel.hasLibraryCall && !kernel.hasOpaqueValues &&
                         kernel.trips.at(time) >= 2 &&
                         std::ranges::all_of(kernel.operands, [&](const Operand &each) {
                           return (each.isTemporary || !each.isWritten || !each.dependsOn(time)) &&
                                  each.strideAlong(kernel.innermost()) != Stride::Other;
                         });
  return isStencil &&
         draft.attempt([&](Draft &trial) { TimeTiler(kernel, 0, machine).run(trial); });
}

bool jamRows(Draft &draft, const Kernel &kernel, const Mapping &mapping) {
  const auto isStrided = [&](const Operand &each) {
    return each.strideAlong(mapping.lanes) == Stride::Other && each.dependsOn(kernel.innermost());
  };
  const auto isStridedStore = [&](const Operand &each) {
    return each.isWritten && isStrided(each);
  };
  if (!mapping.rows.empty() || kernel.carried.contains(mapping.lanes) ||
      !kernel.chains.contains(kernel.innermost()) || !kernel.isFloating ||
      kernel.elementBytes < 8 || std::ranges::none_of(kernel.operands, isStridedStore))
    return false;
  return draft.attempt(
      [&](Draft &trial) { trial.add("jam", {kernel.name}, {sized(mapping.lanes, jammedChains)}); });
}

bool overlapRecurrences(Draft &draft, const Kernel &kernel) {

  const std::string &inner = kernel.innermost();
  if (kernel.loops.size() < 2 || !kernel.chains.contains(inner) || kernel.hasLibraryCall ||
      kernel.reductions.contains(inner) || !kernel.isFloating)
    return false;
  const std::string &outer = kernel.loops[kernel.loops.size() - 2];
  return draft.attempt([&](Draft &trial) {
    if (trial.loopAround(kernel.name, outer)->body.size() != 1)
      throw UserError("not a perfect nest");
    // One more than legality needs, so that no row waits for the one above in the same step.
    const int64_t slope = reachBack(trial, kernel.name, outer, 1, inner, allPairs) + 1;
    const bool agree = trial.loopAround(kernel.name, outer)->descending ==
                       trial.loopAround(kernel.name, inner)->descending;
    trial.add("skew", {kernel.name}, {{inner}, sized(outer, agree ? slope : -slope)});
    // Threads need tiles to pass along as a wavefront.
    if (const Region &region = trial.program().region;
        region.allowed.parallel && !region.isThreaded)
      trial.add("tile", {kernel.name}, {sized(outer, waveRows), sized(inner, waveColumns)});
    trial.add("jam", {kernel.name}, {sized(outer, skewedChains)});
  });
}

} // namespace renest
