#include "analysis/shapes.h"

#include "analysis/program.h"
#include "schedule/loop_tree.h"

#include <algorithm>

namespace renest {
namespace {

bool startsWith(const std::vector<std::string> &loops, const std::vector<std::string> &prefix) {
  return std::ranges::mismatch(prefix, loops).in1 == prefix.end();
}

} // namespace

std::optional<Poly> countOf(const Condition &domain, const std::string &counter) {
  std::vector<Condition> bounds = domain.conjuncts();
  std::erase_if(bounds, [&](const Condition &each) { return !each.mentionsAny({counter}); });
  if (bounds.size() != 2 || bounds[0].kind != Condition::AtLeastZero ||
      bounds[1].kind != Condition::AtLeastZero || bounds[0].poly != Poly::variable(counter))
    return {};
  const Poly count = bounds[1].poly + Poly::variable(counter) + 1;
  return isInvariant(count.variables()) && isAffine(count) ? std::optional(count) : std::nullopt;
}

std::optional<size_t> soleDefinitionOf(const Region &region, const std::string &scalar) {
  const std::vector<Statement> &statements = region.statements;
  const auto sets = [&](const Statement &each) { return each.target.array == scalar; };
  const Array *array = region.findArray(scalar);
  if (array == nullptr || (array->isLiveAfter && array->origin != Array::Temporary) ||
      std::ranges::count_if(statements, sets) != 1)
    return {};
  const auto definition = std::ranges::find_if(statements, sets);
  if (definition->predicate || !definition->target.subscripts.empty() ||
      !definition->target.field.empty() || errnoValuesOf(*definition) != 0 ||
      !isAffine(definition->scope.domain))
    return {};
  Names inputs;
  for (const Use &use : usesOf(*definition))
    if (!use.isWrite)
      inputs.insert(use.access.array);
  for (auto other = statements.begin(); other != statements.end(); ++other) {
    const bool follows =
        other > definition && startsWith(other->scope.loops, definition->scope.loops);
    if (follows && inputs.contains(other->target.array))
      return {};
    for (const Use &use : usesOf(*other))
      if (!use.isWrite && use.access.array == scalar &&
          (!follows || !Set(affinePart(other->scope.domain)).implies(definition->scope.domain)))
        return {};
  }
  return definition - statements.begin();
}

std::optional<Region> flattened(Region region, const std::string &outer, const std::string &inner) {
  const Loop *first = region.findLoop(outer);
  const Loop *second = region.findLoop(inner);
  if (first == nullptr || second == nullptr || first->descending || second->descending ||
      !first->swaps.empty())
    return {};
  std::optional<std::pair<Poly, Poly>> counts;
  Names moved;
  for (Statement &statement : region.statements) {
    std::vector<std::string> &loops = statement.scope.loops;
    const auto at = std::ranges::find(loops, outer);
    if (at == loops.end())
      continue;
    const auto rows = countOf(statement.scope.domain, outer);
    const auto columns = countOf(statement.scope.domain, inner);
    if (at + 1 == loops.end() || at[1] != inner || !rows || !columns ||
        (counts && *counts != std::pair(*rows, *columns)))
      return {};
    counts = {*rows, *columns};
    Statement flat = statement;
    flat.scope.domain = {};
    for (const Condition &each : statement.scope.domain.conjuncts())
      if (!each.mentionsAny({outer, inner}))
        flat.scope.domain = flat.scope.domain && each;
    flat = substituted(flat, {{outer, 0}});
    const Statement restored =
        substituted(flat, {{inner, Poly::variable(outer) * *columns + Poly::variable(inner)}});
    const auto textOf = [](const Statement &each) {
      return each.target.str() + each.value->str() + (each.predicate ? each.predicate->str() : "");
    };
    if (textOf(restored) != textOf(statement))
      return {};
    for (Array &array : region.arrays)
      if (array.name == statement.target.array && array.depth > at - loops.begin() + 1 &&
          moved.insert(array.name).second)
        --array.depth;
    std::erase(flat.scope.loops, outer);
    flat.scope.domain =
        Bounds{0, *rows * *columns - 1}.contain(Poly::variable(inner)) && flat.scope.domain;
    statement = flat;
  }
  if (!counts)
    return {};
  region.assumptions.push_back(
      {.holds = atLeast(counts->second, 0), .meaning = "the inner count is not negative"});
  return region;
}

} // namespace renest
