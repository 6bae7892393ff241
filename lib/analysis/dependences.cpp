#include "analysis/dependences.h"

#include "poly/equations.h"

namespace renest {
namespace {

/// Calls that can only give errno one and the same value commute.
bool errnoOrderMatters(unsigned first, unsigned second) {
  return first != 0 && second != 0 && (first | second) == (Expr::Domain | Expr::Range);
}

Use errnoUse(const Statement &statement) {
  return {{.array = errnoName, .where = statement.where}, true, false, statement.scope.domain};
}

/// The tests round an access, beyond its statement's domain.
Condition testsOf(const Use &use, const Statement &statement) {
  const std::vector<Condition> all = use.domain.conjuncts();
  Condition tests;
  for (size_t at = statement.scope.domain.conjuncts().size(); at < all.size(); ++at)
    tests = tests && all[at];
  return tests;
}

void addDependences(const Region &region, size_t source, size_t target,
                    const std::vector<std::pair<Use, Use>> &conflicts,
                    std::vector<Dependence> &found) {
  const Statement &early = region.statements[source];
  const Statement &late = region.statements[target];
  const Condition both = early.scope.domain && primed(late.scope.domain);
  const std::vector<Condition> ways = sourceOrder(region, source, target);
  for (const auto &[first, second] : conflicts) {
    const Condition same = sameElement(first.access, second.access) && testsOf(first, early) &&
                           primed(testsOf(second, late));
    const Equations meeting(both && same);
    for (size_t depth = 0; depth < ways.size(); ++depth)
      if (meeting.allows(ways[depth]))
        found.push_back({source, target, first, second, same && ways[depth],
                         depth + 1 < ways.size() ? early.scope.loops[depth] : ""});
  }
}

} // namespace

std::vector<Dependence> dependencesOf(const Region &region) {
  const std::vector<Statement> &statements = region.statements;
  std::vector<std::vector<Use>> uses;
  std::vector<unsigned> errnoValues;
  for (const Statement &statement : statements) {
    uses.push_back(usesOf(statement));
    errnoValues.push_back(errnoValuesOf(statement));
  }
  std::vector<Dependence> found;
  for (size_t source = 0; source < statements.size(); ++source)
    for (size_t target = 0; target < statements.size(); ++target) {
      std::vector<std::pair<Use, Use>> conflicts;
      for (const Use &first : uses[source])
        for (const Use &second : uses[target])
          if ((first.isWrite || second.isWrite) && first.access.array == second.access.array &&
              first.access.field == second.access.field)
            conflicts.emplace_back(first, second);
      if (errnoOrderMatters(errnoValues[source], errnoValues[target]))
        conflicts.emplace_back(errnoUse(statements[source]), errnoUse(statements[target]));
      if (!conflicts.empty())
        addDependences(region, source, target, conflicts, found);
    }
  return found;
}

} // namespace renest
