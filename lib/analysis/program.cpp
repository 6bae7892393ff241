#include "analysis/program.h"

#include "analysis/dependences.h"
#include "analysis/privatize.h"
#include "analysis/wraps.h"
#include "support/text.h"

#include <algorithm>

namespace renest {
namespace {

/// Leaves each domain affine, by making the other tests part of the predicate.
void separateDomains(Region &region) {
  for (Statement &statement : region.statements) {
    std::vector<ExprPtr> tests;
    for (const Condition &each : statement.scope.domain.conjuncts())
      if (!isAffine(each))
        tests.push_back(makeTest(each));
    std::ranges::copy(conjunctsOf(statement.predicate), std::back_inserter(tests));
    statement.predicate = conjunction(tests);
    statement.scope.domain = affinePart(statement.scope.domain);
  }
  std::erase_if(region.statements,
                [](const Statement &statement) { return Set(statement.scope.domain).isEmpty(); });
}

int divisionsIn(const Poly &poly) {
  int count = 0;
  for (const auto &[monomial, coefficient] : poly.terms())
    for (const AtomPtr &atom : monomial) {
      const bool divides = atom->kind == Atom::Quotient || atom->kind == Atom::Remainder ||
                           atom->kind == Atom::FloorQuotient;
      count += divides && atom->operands[1].constant() ? 1 : 0;
      for (const Poly &operand : atom->operands)
        count += divisionsIn(operand);
    }
  return count;
}

/// Each division of a counter doubles the cases, and isl's time grows faster still.
void requireFewDivisions(const Region &region) {
  constexpr size_t most = 2;
  for (const Statement &statement : region.statements) {
    size_t count = 0;
    affinePart(statement.scope.domain).mapPolys([&](const Poly &poly) {
      count += divisionsIn(poly) > 0 ? 1 : 0;
      return poly;
    });
    if (count > most)
      throw Refusal("more than two bounds and tests round this statement divide, which "
                    "is too intricate to analyse",
                    statement.where);
  }
}

void requireBounds(const Region &region) {
  Names checked;
  for (const Statement &statement : region.statements) {
    Names counters;
    for (const std::string &loop : statement.scope.loops) {
      counters.insert(loop);
      if (checked.insert(loop + statement.scope.domain.str()).second &&
          !boundsOf(Set(statement.scope.domain).keeping(counters), loop, Set()))
        throw Refusal("the bounds of " + ticked(identifierOf(loop)) +
                          " multiply a counter by a variable, so its range is not known",
                      region.findLoop(loop)->where);
    }
  }
}

/// Vectors have no booleans, so a temporary flag is an int.
void widenFlags(Region &region) {
  const auto widened = [&](Access access) {
    if (access.type.kind == Type::Bool &&
        region.findArray(access.array)->origin == Array::Temporary)
      access.type = Type::integer();
    return access;
  };
  const auto mapLoad = [&](const ExprPtr &node) {
    return node->kind == Expr::Load ? makeCast(node->type, makeLoad(widened(node->access))) : node;
  };
  for (Statement &statement : region.statements) {
    statement.predicate = mapNodes(statement.predicate, mapLoad);
    statement.target =
        widened(mapNodes(makeLoad(statement.target), [&](const ExprPtr &node) {
                  return node->access.array == statement.target.array ? node : mapLoad(node);
                })->access);
    statement.value = makeCast(statement.target.type, mapNodes(statement.value, mapLoad));
  }
}

void assignCells(Program &program) {
  // The same text in one statement is the same element, so the text is the key.
  using Cell = std::optional<std::vector<Poly>>;
  std::vector<Statement> &statements = program.region.statements;
  std::vector<std::map<std::string, Cell>> cells(statements.size());
  std::map<std::string, std::vector<Use>> uses;
  std::map<std::string, std::vector<size_t>> owners;
  for (size_t at = 0; at < statements.size(); ++at)
    for (const Use &use : usesOf(statements[at])) {
      uses[use.access.array].push_back(use);
      owners[use.access.array].push_back(at);
    }
  for (const auto &[array, group] : uses) {
    std::vector<Cell> found(group.size(), std::vector<Poly>());
    for (size_t dimension = 0; dimension < group[0].access.subscripts.size(); ++dimension) {
      const Shape shape = shapeOf(subscriptsOf(group, dimension));
      for (size_t at = 0; at < group.size(); ++at) {
        Cell &cell = found[at];
        const Cell &more = shape.coordinates[at];
        if (cell && more)
          std::ranges::copy(*more, std::back_inserter(*cell));
        else
          cell.reset();
      }
    }
    for (size_t at = 0; at < group.size(); ++at) {
      const Access &access = group[at].access;
      if (group[at].isWrite && !found[at])
        throw Refusal("which element of " + ticked(identifierOf(array)) +
                          " is written depends on data or on a product of counters, so these "
                          "iterations cannot be reordered",
                      access.where);
      const auto [entry, isNew] = cells[owners[array][at]].emplace(access.str(), found[at]);
      if (!isNew && entry->second != found[at])
        throw Refusal("the rows of " + ticked(identifierOf(array)) + " cannot be told apart",
                      access.where);
    }
  }
  for (size_t at = 0; at < statements.size(); ++at)
    statements[at] = mapAccesses(statements[at], [&](Access access) {
      access.cell = cells[at].at(access.str());
      return access;
    });
}

/// The iterations of a statement whose store no later one overwrites.
Condition lastWrites(const Region &region, size_t writer) {
  const Statement &statement = region.statements[writer];
  const Names counters(statement.scope.loops.begin(), statement.scope.loops.end());
  Set last(statement.scope.domain);
  for (size_t other = 0; other < region.statements.size(); ++other)
    if (region.statements[other].target.array == statement.target.array)
      for (const Condition &way : sourceOrder(region, writer, other))
        last = last -
               Set(statement.scope.domain && way && primed(region.statements[other].scope.domain))
                   .keeping(counters);
  return last.condition();
}

/// A scalar that is only ever set from counters, and never read, needs only its last value.
void extractFinals(Program &program) {
  Region &region = program.region;
  Names others;
  for (const Statement &statement : region.statements) {
    const std::vector<Use> uses = usesOf(statement);
    for (const Use &use : uses)
      if (uses.size() > 1 || !use.isCertain || !use.access.subscripts.empty() ||
          !use.access.field.empty() || errnoValuesOf(statement) != 0 ||
          region.findArray(use.access.array)->origin == Array::Temporary)
        others.insert(use.access.array);
  }
  const auto isFinal = [&](const Statement &each) { return !others.contains(each.target.array); };
  for (size_t at = 0; at < region.statements.size(); ++at)
    if (isFinal(region.statements[at])) {
      program.finals.push_back(region.statements[at]);
      program.finals.back().scope.domain = lastWrites(region, at);
    }
  std::erase_if(region.statements, isFinal);
}

void markReachedAnyway(Program &program) {
  const Program before = program;
  const auto isCovered = [&](const Access &access, const Condition &domain, bool byWrites) {
    const Array::Origin origin = before.region.findArray(access.array)->origin;
    if (access.subscripts.empty() && (origin == Array::Temporary || origin == Array::Private))
      return true;
    if (!access.cell)
      return false;
    Set rest = footprintOf(*access.cell, domain);
    for (const Use &use : usesOfArray(before, access.array))
      if (use.isCertain && use.access.cell && use.access.field == access.field &&
          (use.isWrite || !byWrites))
        rest = rest - footprintOf(*use.access.cell, use.domain);
    return rest.isEmpty();
  };
  for (Statement &statement : program.region.statements) {
    const Condition &domain = statement.scope.domain;
    std::map<std::string, bool> reached;
    for (const Use &use : usesOf(statement))
      if (!use.isWrite)
        reached[use.access.str()] |= (use.isCertain && use.domain.str() == domain.str()) ||
                                     isCovered(use.access, domain, false);
    const bool isStored = !statement.predicate || isCovered(statement.target, domain, true);
    statement = mapAccesses(statement, [&](Access access) {
      access.isReachedAnyway = reached[access.str()];
      return access;
    });
    statement.target.isReachedAnyway = isStored;
  }
}

} // namespace

Condition affinePart(const Condition &condition) {
  Condition part;
  for (const Condition &each : condition.conjuncts())
    if (isAffine(each))
      part = part && each;
  return part;
}

Program analyse(Region region, const Names &expanded) {
  const bool isFoldedAway = region.statements.empty();
  requireFewDivisions(region);
  separateDomains(region);
  requireBounds(region);
  widenFlags(region);
  resolveWraps(region);
  Program program{.region = std::move(region)};
  assignCells(program);
  extractFinals(program);
  if (!isFoldedAway && std::ranges::all_of(program.region.statements, [](const Statement &each) {
        return each.scope.loops.empty();
      }))
    throw Refusal("this loop stores nothing");
  privatize(program, expanded);
  markReachedAnyway(program);
  program.dependences = dependencesOf(program.region);
  return program;
}

void forEachPoly(const Program &program, const std::function<void(const Poly &)> &visit) {
  const auto see = [&](const Condition &condition) {
    condition.mapPolys([&](const Poly &poly) { return visit(poly), poly; });
  };
  for (const auto *statements : {&program.region.statements, &program.finals})
    for (const Statement &statement : *statements) {
      see(statement.scope.domain);
      std::ranges::for_each(statement.target.subscripts, visit);
      forEachNode(statement, [&](const ExprPtr &node) {
        std::ranges::for_each(node->access.subscripts, visit);
        visit(node->index);
        see(node->test);
      });
    }
  for (const Assumption &assumption : program.region.assumptions)
    see(assumption.scope.domain && assumption.holds);
  for (const Loop &loop : program.region.loops)
    visit(loop.swapsOwed.value_or(0));
  for (const Invariant &invariant : program.region.invariants)
    if (invariant.reached)
      see(invariant.reached->domain);
}

Names integersOf(const Program &program) {
  Names names;
  forEachPoly(program, [&](const Poly &poly) { names.merge(poly.variables()); });
  return names;
}

std::vector<Use> usesOfArray(const Program &program, const std::string &array) {
  std::vector<Use> found;
  for (const auto *statements : {&program.region.statements, &program.finals})
    for (const Statement &statement : *statements)
      for (Use &use : usesOf(statement))
        if (use.access.array == array)
          found.push_back(std::move(use));
  return found;
}

std::vector<Evaluated> subscriptsOf(const std::vector<Use> &uses, size_t dimension) {
  std::vector<Evaluated> subscripts;
  subscripts.reserve(uses.size());
  for (const Use &use : uses)
    subscripts.push_back({use.access.subscripts.at(dimension), use.domain});
  return subscripts;
}

std::string describe(const Dependence &dependence, const Program &program) {
  const auto side = [&](size_t statement, const Use &use) {
    return program.region.statements[statement].name + (use.isWrite ? " writes " : " reads ") +
           ticked(use.access.str());
  };
  return side(dependence.source, dependence.first) + " before " +
         side(dependence.target, dependence.second) +
         (dependence.carrier.empty() ? "" : ", across iterations of " + ticked(dependence.carrier));
}

} // namespace renest
