#include "analysis/legality.h"

#include "analysis/memory.h"
#include "analysis/narrowing.h"
#include "analysis/reductions.h"
#include "analysis/storage.h"
#include "poly/equations.h"
#include "support/text.h"

#include <algorithm>

namespace renest {
namespace {

struct Violation {
  const Dependence *dependence;
  const Piece *source;
  const Piece *target;
  Set pairs;
  std::string effect;
};

/// How far the second iteration is ahead of the first along a loop.
Poly distanceAlong(const Node &loop) {
  const Poly now = Poly::variable(loop.name);
  return (primed(now) - now) * (loop.descending ? -1 : 1);
}

/// In a wavefront, a later row of tiles is later in time unless it is further back in the row.
Condition mayShareDiagonal(const Node &loop) {
  return loop.share == Node::Wavefront ? atMost(distanceAlong(loop.body[0]), -loop.body[0].size)
                                       : Condition{};
}

/// A vector loop may split an exact reduction among its lanes.
bool isSplitReduction(const Dependence &dependence, const Piece &piece, const Node &loop) {
  return dependence.first.access.array == piece.statement.target.array &&
         !piece.statement.target.variables().contains(loop.name) &&
         exactReductionOf(piece.statement);
}

class OrderCheck {
public:
  OrderCheck(const Dependence &dependence, const Placed &source, const Placed &target)
      : dependence_(dependence), source_(source), target_(target),
        all_(dependentPairs(dependence, *source.piece, *target.piece)), open_(all_) {}

  std::optional<Violation> run() {
    const bool isTextuallyFirst = &source_ < &target_;
    const size_t depth = std::min(source_.loops.size(), target_.loops.size());
    for (size_t at = 0; at < depth && source_.loops[at] == target_.loops[at]; ++at) {
      if (open_.isContradictory())
        return {};
      const Node &loop = *source_.loops[at];
      const Poly distance = distanceAlong(loop);
      const Poly step = loop.kind == Node::Tile ? loop.size : 1;
      if (!tilesInOrder(loop))
        if (auto found = violation(atMost(distance, -step), "would run in the other order"))
          return found;
      if (loop.share != Node::Serial)
        if (auto found = violation(atLeast(distance, step) && mayShareDiagonal(loop),
                                   "would run at the same time"))
          return found;
      if (loop.kind == Node::Vector && !isTextuallyFirst && !survivesLockstep(loop))
        if (auto found =
                violation(atLeast(distance, 1) && below(distance, Poly::variable(lanesName)),
                          "would run in the same vector"))
          return found;
      open_.add(equal(distance, 0));
      all_ = all_ && equal(distance, 0);
    }
    if (isTextuallyFirst || &source_ == &target_)
      return {};
    return violation({}, "would run in the other order");
  }

private:
  /// Points that are plainly in order cannot be in tiles that are not.
  bool tilesInOrder(const Node &loop) const {
    return loop.kind == Node::Tile && open_.states((primed(target_.piece->tiled.at(loop.name)) -
                                                    source_.piece->tiled.at(loop.name)) *
                                                   (loop.descending ? -1 : 1));
  }

  /// A vector statement makes all its loads before its stores.
  bool survivesLockstep(const Node &loop) const {
    return &source_ == &target_ &&
           (!dependence_.first.isWrite || isSplitReduction(dependence_, *source_.piece, loop));
  }

  std::optional<Violation> violation(const Condition &wrong, const char *effect) const {
    if (!open_.allows(wrong))
      return {};
    return Violation{&dependence_, source_.piece, target_.piece, Set(all_ && wrong), effect};
  }

  const Dependence &dependence_;
  const Placed &source_;
  const Placed &target_;
  /// The pairs that no loop so far has put in order, as given and as solved.
  Condition all_;
  Equations open_;
};

template <typename Visit>
void forEachRelated(const Program &program, const std::vector<Placed> &pieces, Visit visit) {
  for (const Dependence &dependence : program.dependences)
    for (const Placed &source : pieces)
      for (const Placed &target : pieces)
        if (source.piece->origin == dependence.source &&
            target.piece->origin == dependence.target && !visit(dependence, source, target))
          return;
}

std::optional<Violation> findViolation(const Program &program, const Node &tree) {
  std::optional<Violation> found;
  forEachRelated(program, piecesIn(tree),
                 [&](const Dependence &dependence, const Placed &source, const Placed &target) {
                   found = OrderCheck(dependence, source, target).run();
                   return !found;
                 });
  return found;
}

UserError explain(const Violation &violation, const Program &program) {
  const Substitution point = violation.pairs.sample();
  const auto note = [&](const Piece &piece, const Use &use, bool isSecond) {
    std::vector<std::string> counters;
    for (const std::string &loop : program.region.statements[piece.origin].scope.loops) {
      const Poly &value = piece.counters.at(loop);
      counters.push_back(loop + " = " + (isSecond ? primed(value) : value).substitute(point).str());
    }
    return Note{use.access.where,
                std::string(isSecond ? "then " : "first ") + piece.statement.name +
                    (use.isWrite ? " writes " : " reads ") + ticked(use.access.str()) +
                    " in the iteration (" + joined(counters, ", ") + ")"};
  };
  const Dependence &dependence = *violation.dependence;
  return UserError(
      "the recipe would change the result: two iterations that touch the same " +
          std::string(dependence.first.access.subscripts.empty() ? "variable " : "element of ") +
          ticked(identifierOf(dependence.first.access.array)) + " " + violation.effect,
      {},
      {note(*violation.source, dependence.first, false),
       note(*violation.target, dependence.second, true)});
}

/// Two copies of a tile loop may start at different points, and then a cut would not match.
void checkCuts(const Node &tree) {
  const std::vector<Placed> pieces = piecesIn(tree);
  for (const Placed &a : pieces)
    for (const Placed &b : pieces)
      for (const std::string &tile : a.piece->cutAlong) {
        if (a.piece->origin != b.piece->origin || !b.piece->cutAlong.contains(tile))
          continue;
        const auto loop = std::ranges::find(a.loops, tile, &Node::name);
        bool matches = loop != a.loops.end() && std::ranges::count(b.loops, *loop) == 1;
        for (auto outer = a.loops.begin(); matches && outer <= loop; ++outer)
          for (const auto &[counter, value] : a.piece->counters)
            if ((*outer)->kind == Node::Tile)
              matches &= a.piece->tiled.at((*outer)->name) == b.piece->tiled.at((*outer)->name) &&
                         (!value.mentionsAny(a.piece->tiled.at((*outer)->name).variables()) ||
                          value == b.piece->counters.at(counter));
            else if (value.mentions((*outer)->name))
              matches &= value == b.piece->counters.at(counter);
        if (!matches)
          throw UserError("the pieces that were split at " + ticked(tile) +
                          " must stay together in that loop");
      }
}

void checkThreads(const Region &region, const Node &loop) {
  if (!region.threadLocal.empty())
    throw UserError("each thread may have its own " + ticked(region.threadLocal));
  if (region.dialect.isConstexpr)
    throw UserError("a constexpr function cannot start threads");

  const auto isBareTile = [](const Node &each) {
    return each.kind == Node::Tile && !each.isCoalesced && each.unroll == 0;
  };
  if (loop.share == Node::Wavefront &&
      (loop.body.size() != 1 || !isBareTile(loop) || !isBareTile(loop.body[0]) ||
       loop.body[0].share != Node::Serial || !loop.packs.empty() || !loop.buffers.empty()))
    throw UserError(
        "a wavefront needs two tile loops with nothing between them, not even a buffer");
}

bool readsNarrowIntegers(const Program &program) {
  return std::ranges::any_of(program.region.statements, [](const Statement &statement) {
    return std::ranges::any_of(usesOf(statement), [](const Use &use) {
      return use.access.type.isInteger() && use.access.type.bytes <= 2;
    });
  });
}

/// A conversion can hide one, and the lanes would then take turns.
ptrdiff_t splitReductionsIn(const Node &tree) {
  return std::ranges::count_if(piecesIn(tree), [](const Placed &placed) {
    const Statement &statement = placed.piece->statement;
    const auto lanes = std::ranges::find(placed.loops, Node::Vector, &Node::kind);
    return lanes != placed.loops.end() && !statement.target.variables().contains((*lanes)->name) &&
           std::ranges::count((*lanes)->buffers, statement.target.array, &Buffer::name) == 0 &&
           exactReductionOf(statement);
  });
}

void checkShape(const Program &program, const Node &tree) {
  forEachLoop(tree, [&](const Node &loop) {
    const std::string name = ticked(loop.name);
    if (loop.kind == Node::Vector && !loopNamesIn(loop).empty())
      throw UserError(name + " is vectorized, so it must stay innermost");
    if (loop.kind == Node::Jam)
      forEachLoop(loop, [&](const Node &inner) {
        if (!inner.isLanes())
          throw UserError(name + " is jammed, so it must stay inside " + ticked(inner.name));
      });
    if (loop.isLanes() && (loop.share != Node::Serial || loop.unroll != 0 || loop.isCoalesced))
      throw UserError(name + " is vectorized or jammed: apply the other step to its tile loop");
    if (loop.share != Node::Serial && loop.unroll != 0)
      throw UserError(name + " is shared among processors, so it cannot be unrolled; strip-mine "
                             "it, and unroll the inner loop");
    if (loop.isThreaded())
      checkThreads(program.region, loop);
  });
  for (const Placed &placed : piecesIn(tree)) {
    Names outer;
    for (const Node *loop : placed.loops) {
      if (loop->isLanes() && !loop->tile.empty() && !outer.contains(loop->tile))
        throw UserError(ticked(loop->name) + " must stay inside " + ticked(loop->tile));
      outer.insert(loop->name);
    }
  }
}

} // namespace

Condition lanesRange() { return Bounds{2, mostLanes}.contain(Poly::variable(lanesName)); }

Condition dependentPairs(const Dependence &dependence, const Piece &source, const Piece &target) {
  Substitution values = source.counters;
  for (const auto &[counter, value] : target.counters)
    values[primed(counter)] = primed(value);
  return dependence.relation.substitute(values) && source.statement.scope.domain &&
         primed(target.statement.scope.domain) && lanesRange();
}

Set iterationsOf(const Node &loop, const Names &outer) {
  const std::string point = "$point";
  Names kept = outer;
  kept.insert(point);
  Set all = Set::nothing();
  Names seen;
  for (const Placed &placed : piecesIn(loop)) {
    // A tile loop runs over the points that it tiles. A pack's copies add none.
    const auto tiled = placed.piece->tiled.find(loop.name);
    if (loop.kind == Node::Tile && tiled == placed.piece->tiled.end())
      continue;
    const Poly value = loop.kind == Node::Tile ? tiled->second : Poly::variable(loop.name);
    const Condition points =
        placed.piece->statement.scope.domain && equal(Poly::variable(point), value) && lanesRange();
    if (seen.insert(points.str()).second)
      all = all | Set(points).keeping(kept);
  }
  return all.renamed(point, loop.name);
}

void forEachPairIn(const Program &program, const Node &loop, const Path &outer,
                   const PairVisitor &visit) {
  Condition sameRun;
  for (const Node *each : outer)
    sameRun = sameRun && equal(distanceAlong(*each), 0);
  forEachRelated(program, piecesIn(loop),
                 [&](const Dependence &dependence, const Placed &source, const Placed &target) {
                   const Condition pairs =
                       dependentPairs(dependence, *source.piece, *target.piece) && sameRun;
                   if (Equations(pairs).allows({}))
                     visit(dependence, source, target, Set(pairs));
                   return true;
                 });
}

bool keepsOrder(const Program &program, const Node &tree) { return !findViolation(program, tree); }

CheckedSchedule check(const Program &program, const Node &tree) {
  checkShape(program, tree);
  checkCuts(tree);
  if (const auto violation = findViolation(program, tree))
    throw explain(*violation, program);
  CheckedSchedule checked;
  checked.program_ = &program;
  checked.tree_ = withStorage(program, tree);
  forEachLoop(checked.tree_, [&](const Node &loop) {
    if (loop.share == Node::Wavefront)
      checkThreads(program.region, loop);
  });
  checked.laneBytes_ = laneBytesOf(checked.tree_);
  // Narrow values beside wide ones would only fill parts of registers.
  if (checked.laneBytes_ > 2 && readsNarrowIntegers(program))
    if (Node narrow = narrowed(checked.tree_);
        laneBytesOf(narrow) <= 2 && splitReductionsIn(narrow) >= splitReductionsIn(checked.tree_)) {
      checked.tree_ = std::move(narrow);
      checked.laneBytes_ = laneBytesOf(checked.tree_);
    }
  checked.widestVector_ =
      fitInMemory(checked.tree_, checked.laneBytes_, program.region.allowed.scratchBytes);
  return checked;
}

} // namespace renest
