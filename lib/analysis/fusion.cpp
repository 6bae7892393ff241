#include "analysis/fusion.h"

#include "analysis/legality.h"
#include "analysis/privatize.h"
#include "support/text.h"

#include <algorithm>

namespace renest {
namespace {

/// How far each subscript moves in one iteration. Nothing unless that is fixed.
std::optional<std::vector<Poly>> stepsOf(const Access &access, const std::string &loop) {
  std::vector<Poly> steps;
  for (const Poly &subscript : access.subscripts) {
    const auto slope = subscript.slope(loop);
    if (!slope || !isInvariant(slope->variables()))
      return {};
    steps.push_back(*slope);
  }
  return steps;
}

class Fuser {
public:
  Fuser(Passes passes, std::vector<std::string> loops)
      : passes_(std::move(passes)), region_(passes_.program.region), loops_(std::move(loops)) {}

  Region run() {
    for (size_t level = 0; level < loops_.size(); ++level)
      if (region_.findLoop(loops_[level]) == nullptr ||
          !levels_.emplace(loops_[level], level).second)
        throw UserError("there is no loop " + ticked(loops_[level]) + ", or it is named twice");
    while (matchSomeLoop()) {
    }
    reorder();
    for (const Array &array : std::vector(region_.arrays))
      if (array.depth == 0)
        shrink(array);
    return passes_.finished();
  }

private:
  bool hasLevel(const Statement &statement, size_t level) const {
    return std::ranges::any_of(statement.scope.loops, [&](const std::string &loop) {
      return levels_.contains(loop) && levels_.at(loop) == level;
    });
  }

  /// Gives one more loop a level: that of a loop which steps through a written array as it does.
  bool matchSomeLoop() {
    for (const Dependence &dependence : passes_.program.dependences) {
      const Statement &source = region_.statements[dependence.source];
      const Statement &target = region_.statements[dependence.target];
      if (match(source, dependence.first.access, target, dependence.second.access) ||
          match(target, dependence.second.access, source, dependence.first.access))
        return true;
    }
    return false;
  }

  bool match(const Statement &known, const Access &model, const Statement &other,
             const Access &access) {
    for (const std::string &guide : known.scope.loops)
      for (const std::string &loop : other.scope.loops)
        if (levels_.contains(guide) && !levels_.contains(loop) &&
            model.variables().contains(guide) && !hasLevel(other, levels_.at(guide)) &&
            stepsOf(model, guide) && stepsOf(model, guide) == stepsOf(access, loop)) {
          levels_[loop] = levels_.at(guide);
          return true;
        }
    return false;
  }

  /// How many of the common loops, from the outermost on, are around a statement.
  size_t depthOf(const Statement &statement) const {
    size_t depth = 0;
    while (hasLevel(statement, depth))
      ++depth;
    return depth;
  }

  std::string nameOf(const std::string &loop) const {
    return levels_.contains(loop) ? loops_[levels_.at(loop)] : loop;
  }

  Substitution countersOf(const Statement &statement) const {
    Substitution counters;
    for (const std::string &loop : statement.scope.loops)
      counters[loop] = Poly::variable(nameOf(loop));
    return counters;
  }

  Statement moved(const Statement &statement) const {
    const size_t depth = depthOf(statement);
    Statement result = substituted(statement, countersOf(statement));
    std::vector<std::string> &loops = result.scope.loops;
    std::erase_if(loops, [&](const std::string &loop) { return levels_.contains(loop); });
    loops.insert(loops.begin(), loops_.begin(), loops_.begin() + static_cast<ptrdiff_t>(depth));
    if (loops.size() != statement.scope.loops.size() || (depth == 0 && !loops.empty()))
      throw UserError(statement.name + " does not step through a shared array as " +
                          ticked(loops_[depth < loops_.size() ? depth : 0]) + " does",
                      statement.where);
    return result;
  }

  /// Puts the statements that are in the next common loop together. The others go before it if
  /// they prepare their own nest's part or come first, and else after it.
  Group ordered(const Group &group, size_t level) const {
    const auto isInside = [&](size_t at) { return depthOf(region_.statements[at]) > level; };
    Group before;
    Group inside;
    Group after;
    for (auto at = group.begin(); at != group.end(); ++at) {
      const std::vector<std::string> &own = region_.statements[*at].scope.loops;
      const auto next = std::find_if(at, group.end(), isInside);
      const bool prepares = own.empty() || (next != group.end() &&
                                            region_.statements[*next].scope.loops[0] == own[0]);
      (isInside(*at) ? inside : inside.empty() || prepares ? before : after).push_back(*at);
    }
    if (!inside.empty())
      std::ranges::copy(ordered(inside, level + 1), std::back_inserter(before));
    std::ranges::copy(after, std::back_inserter(before));
    return before;
  }

  /// A loop that joins none must stay whole, and a temporary in the loops that it is declared in.
  void requireWholeScopes(const std::vector<Statement> &statements) const {
    std::map<std::string, std::vector<std::string>> outerLoops;
    for (const Statement &statement : statements) {
      std::vector<std::string> outer;
      for (const std::string &loop : statement.scope.loops) {
        if (outerLoops.emplace(loop, outer).first->second != outer)
          throw UserError("only some statements in " + ticked(loop) + " can move", statement.where);
        outer.push_back(loop);
      }
      for (const Use &use : usesOf(statement))
        if (const auto scope = passes_.program.privateLoops.find(use.access.array);
            scope != passes_.program.privateLoops.end())
          for (const std::string &loop : scope->second)
            if (std::ranges::find(outer, nameOf(loop)) - outer.begin() >= std::ssize(scope->second))
              throw UserError(ticked(identifierOf(use.access.array)) +
                                  " is set in a loop that would move; inline it first",
                              use.access.where);
    }
  }

  void reorder() {
    Group all(region_.statements.size());
    std::ranges::generate(all, [at = size_t{0}]() mutable { return at++; });
    const Group order = ordered(all, 0);
    std::vector<Statement> statements;
    for (const size_t at : order)
      statements.push_back(moved(region_.statements[at]));
    requireWholeScopes(statements);
    Node tree = treeOf(statements, region_);
    forEachPiece(tree, [&](Piece &piece) {
      piece.origin = order[piece.origin];
      piece.counters = countersOf(region_.statements[piece.origin]);
    });
    if (!keepsOrder(passes_.program, tree))
      check(passes_.program, tree);
    region_.statements = std::move(statements);
  }

  size_t commonDepthOf(const Group &users) const {
    size_t depth = loops_.size();
    for (const size_t at : users)
      depth = std::min(depth, depthOf(region_.statements[at]));
    return depth;
  }

  /// An element's place in the part of its array that one iteration of the common loops uses.
  std::vector<Poly> placeInPart(const Access &access, size_t depth) const {
    Substitution origin;
    for (size_t level = 0; level < depth; ++level)
      origin[loops_[level]] = 0;
    return access.substitute(origin).subscripts;
  }

  /// The subscripts that still tell elements apart there. Nothing if the part has no fixed shape.
  std::optional<std::vector<size_t>> dimensionsOfPart(const std::vector<Use> &uses,
                                                      size_t depth) const {
    const Access &first = uses[0].access;
    for (const Use &use : uses)
      for (size_t level = 0; level < depth; ++level)
        if (!use.access.cell || !use.access.field.empty() || !stepsOf(first, loops_[level]) ||
            stepsOf(use.access, loops_[level]) != stepsOf(first, loops_[level]))
          return {};
    std::vector<size_t> dimensions;
    for (size_t at = 0; at < first.subscripts.size(); ++at)
      if (std::ranges::any_of(uses, [&](const Use &use) {
            const Poly place = placeInPart(use.access, depth)[at];
            return place != placeInPart(first, depth)[at] || !isInvariant(place.variables());
          }))
        dimensions.push_back(at);
    return dimensions;
  }

  /// Keeps the part of an array that one iteration of the common loops uses in a temporary.
  void shrink(const Array &array) {
    const Group users = usersOf(region_, array.name);
    const std::vector<Use> uses = usesOfArray(passes_.program, array.name);
    const size_t depth = commonDepthOf(users);
    if (std::ranges::none_of(uses, &Use::isWrite) || uses[0].access.subscripts.empty() ||
        depth == 0)
      return;
    const auto dimensions = dimensionsOfPart(uses, depth);
    if (!dimensions)
      return;
    const Set exposing = sizesThatExpose(region_, users, array.name, depth);
    const bool vanishes =
        !array.isLiveAfter && passes_.exclude(exposing, region_.statements[users.back()]);
    const auto store = vanishes || !dimensions->empty() ? std::nullopt : lastStore(array, users);
    if (!vanishes && !store)
      return;

    const std::string name = region_.freshName(identifierOf(array.name) + "_part");
    region_.arrays.push_back({.name = name,
                              .origin = Array::Temporary,
                              .isLiveAfter = false,
                              .depth = static_cast<int>(depth)});
    const auto inPart = [&](const Access &access) {
      if (access.array != array.name)
        return access;
      Access part{.array = name, .type = access.type, .where = access.where};
      for (const size_t at : *dimensions)
        part.subscripts.push_back(placeInPart(access, depth)[at]);
      return part;
    };
    for (const size_t at : users)
      region_.statements[at] = mapAccesses(region_.statements[at], inPart);
    if (!store)
      return;
    insert(users.back(), true, *store, store->target, inPart(store->target));
    if (!passes_.excludes(exposing))
      insert(users.front(), false, *store, inPart(store->target), store->target);
  }

  /// An element that several statements update is stored once, if one of them always stores it.
  std::optional<Statement> lastStore(const Array &array, const Group &users) const {
    const auto stores = [&](size_t at) {
      return region_.statements[at].target.array == array.name;
    };
    const size_t depth = commonDepthOf(users);
    for (const size_t at : users) {
      Statement store = region_.statements[at];
      store.scope.loops.resize(depth);
      const Names outer(store.scope.loops.begin(), store.scope.loops.end());
      const auto isCovered = [&](size_t other) {
        return Set(region_.statements[other].scope.domain).implies(store.scope.domain);
      };
      if (stores(at) && !store.predicate && std::ranges::count_if(users, stores) > 1 &&
          region_.statements[at].scope.loops.size() == depth &&
          std::ranges::all_of(users, isCovered))
        return store;
    }
    return {};
  }

  /// Adds `to = from` in the scope of `like`, before or after the inner loops around `user`.
  void insert(size_t user, bool isAfter, Statement like, const Access &to, const Access &from) {
    std::vector<Statement> &statements = region_.statements;
    const size_t depth = like.scope.loops.size();
    const auto innerLoopOf = [&](const Statement &each) {
      return each.scope.loops.size() > depth ? each.scope.loops[depth] : each.name;
    };
    auto [first, end] = std::pair(user, user + 1);
    while (first > 0 && innerLoopOf(statements[first - 1]) == innerLoopOf(statements[user]))
      --first;
    while (end < statements.size() && innerLoopOf(statements[end]) == innerLoopOf(statements[user]))
      ++end;
    like.name = freshStatementName(passes_.program);
    like.target = to;
    like.value = makeLoad(from);
    statements.insert(statements.begin() + static_cast<ptrdiff_t>(isAfter ? end : first), like);
  }

  Passes passes_;
  Region &region_;
  std::vector<std::string> loops_;
  /// For each loop that joins a common one, the position of that in `loops_`.
  std::map<std::string, size_t> levels_;
};

} // namespace

Region fusedInto(const Passes &passes, const std::vector<std::string> &loops) {
  return Fuser(passes, loops).run();
}

} // namespace renest
