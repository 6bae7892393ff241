#include "analysis/rows.h"

#include "analysis/flow.h"
#include "analysis/program.h"
#include "analysis/shapes.h"
#include "schedule/loop_tree.h"
#include "support/text.h"

#include <algorithm>

namespace renest {
namespace {

/// A smaller constant stride is a step, as in `x[2 * i]`, and no length of a row.
constexpr int64_t shortestRow = 16;

/// The factors of the counters in each nest's last subscripts of the array, other than 1.
std::map<std::string, std::vector<Poly>> rowLengthsOf(const Region &region,
                                                      const std::string &array) {
  std::map<std::string, std::vector<Poly>> lengths;
  for (const Statement &statement : region.statements)
    for (const Use &use : usesOf(statement, array)) {
      if (use.access.subscripts.empty() || statement.scope.loops.empty())
        continue;
      std::vector<Poly> &own = lengths[statement.scope.loops[0]];
      for (const std::string &loop : statement.scope.loops)
        if (const Poly slope = use.access.subscripts.back().slope(loop).value_or(0);
            slope.constant().value_or(shortestRow) >= shortestRow &&
            isInvariant(slope.variables()) && std::ranges::count(own, slope) == 0)
          own.push_back(slope);
    }
  return lengths;
}

/// The written arrays whose rows differ from nest to nest. Constant lengths can be compared anyway.
Names disputedIn(const Region &region, bool countsConstants) {
  Names written;
  for (const Statement &statement : region.statements)
    written.insert(statement.target.array);
  std::erase_if(written, [&](const std::string &array) {
    std::set<Names> kinds;
    for (const auto &entry : rowLengthsOf(region, array)) {
      Names kind;
      for (const Poly &length : entry.second)
        if (countsConstants || !length.constant())
          kind.insert(length.str());
      kinds.insert(kind);
    }
    return kinds.size() <= 1;
  });
  return written;
}

/// Makes `loop` run along a row, inside a new loop over the rows.
bool cutIntoRows(Region &region, const std::string &loop, const Poly &length) {
  const std::string row = loop + "_row";
  if (region.findLoop(row) != nullptr || region.findArray(row) != nullptr ||
      region.findInvariant(row) != nullptr)
    return false;
  Region result = region;
  Names deeper;
  for (Statement &statement : result.statements) {
    const auto at = std::ranges::find(statement.scope.loops, loop);
    if (at == statement.scope.loops.end())
      continue;
    auto rest = countOf(statement.scope.domain, loop);
    const Poly rows = rest ? divideOut(*rest, length) : 0;
    if (rest != Poly(0) || rows == 0 || rows == 1 || !isAffine(rows))
      return false;
    if (region.findArray(statement.target.array)->depth > at - statement.scope.loops.begin())
      deeper.insert(statement.target.array);
    statement.scope.loops.insert(at, row);
    Condition others;
    for (const Condition &test : statement.scope.domain.conjuncts())
      if (!test.mentionsAny({loop}))
        others = others && test;
    statement =
        substituted(statement, {{loop, Poly::variable(row) * length + Poly::variable(loop)}});
    statement.scope.domain = Bounds{0, rows - 1}.contain(Poly::variable(row)) &&
                             Bounds{0, length - 1}.contain(Poly::variable(loop)) && others;
  }
  for (Array &array : result.arrays)
    array.depth += deeper.contains(array.name) ? 1 : 0;
  result.loops.push_back(*region.findLoop(loop));
  result.loops.back().name = row;
  result.assumptions.push_back(
      {.holds = atLeast(length, 0), .meaning = "the length of a row is not negative"});
  region = std::move(result);
  return true;
}

/// Cuts one loop. The row loop of an earlier cut may be cut again, into planes.
bool cutSomeLoop(Region &region) {
  for (const std::string &array : disputedIn(region, true)) {
    const auto lengths = rowLengthsOf(region, array);
    for (const Statement &statement : region.statements)
      for (const Use &use : usesOf(statement, array))
        for (const std::string &loop : statement.scope.loops)
          for (const auto &entry : lengths)
            for (auto length = entry.second.rbegin(); length != entry.second.rend(); ++length) {
              const Poly slope = use.access.subscripts.back().slope(loop).value_or(0);
              if (slope == 0 || std::ranges::count(lengths.at(statement.scope.loops[0]), *length))
                continue;
              Poly rest = *length;
              const Poly steps = divideOut(rest, slope);
              if (rest == 0 && cutIntoRows(region, std::string(loop), steps))
                return true;
            }
  }
  return false;
}

bool flattenSomeLoops(Region &region) {
  for (const Statement &statement : region.statements)
    for (size_t at = statement.scope.loops.size(); at-- > 1;)
      if (auto flat = flattened(region, statement.scope.loops[at - 1], statement.scope.loops[at])) {
        region = std::move(*flat);
        return true;
      }
  return false;
}

} // namespace

Poly divideOut(Poly &rest, const Poly &stride) {
  const auto before = [](const AtomPtr &a, const AtomPtr &b) { return a->key < b->key; };
  const Monomial &lead = stride.terms().begin()->first;
  const int64_t factor = stride.terms().begin()->second;
  Poly quotient;
  while (true) {
    const auto term = std::ranges::find_if(rest.terms(), [&](const auto &each) {
      return each.second % factor == 0 && std::ranges::includes(each.first, lead, before);
    });
    if (term == rest.terms().end())
      return quotient;
    Monomial others;
    std::ranges::set_difference(term->first, lead, std::back_inserter(others), before);
    const Poly part(others, term->second / factor);
    quotient += part;
    rest = rest - part * stride;
  }
}

Region withCommonRows(const Region &region) {
  for (const auto change : {cutSomeLoop, flattenSomeLoops}) {
    Region result = region;
    while (!disputedIn(result, change == cutSomeLoop).empty() && change(result)) {
    }
    if (disputedIn(result, false).empty())
      return result;
  }
  throw UserError("these nests give the rows of " +
                  ticked(identifierOf(*disputedIn(region, false).begin())) + " different lengths");
}

} // namespace renest
