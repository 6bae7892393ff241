#include "analysis/passes.h"

#include "analysis/rows.h"
#include "support/text.h"

#include <algorithm>

namespace renest {
namespace {

/// `i > 0 && i < n` as one test, which then narrows the accesses under it.
ExprPtr withTestsJoined(const ExprPtr &node) {
  const auto isTest = [](const ExprPtr &operand) {
    return operand->kind == Expr::Test && isAffine(operand->test);
  };
  if ((node->text != "&&" && node->text != "||") || !std::ranges::all_of(node->operands, isTest))
    return node;
  const Condition &left = node->operands[0]->test;
  const Condition &right = node->operands[1]->test;
  return makeTest(node->text == "&&" ? left && right : left || right);
}

Region prepared(Region region) {
  for (const Loop &loop : region.loops)
    if (!loop.swaps.empty())
      throw UserError("a loop that swaps buffers cannot be folded or fused", loop.where);
  for (Statement &statement : region.statements)
    statement.value = mapNodes(statement.value, withTestsJoined);
  return withCommonRows(region);
}

} // namespace

std::vector<Group> passesOf(const Region &region) {
  std::vector<Group> passes;
  std::string last;
  for (size_t at = 0; at < region.statements.size(); ++at) {
    const std::vector<std::string> &loops = region.statements[at].scope.loops;
    if (loops.empty() || loops[0] != last)
      passes.emplace_back();
    passes.back().push_back(at);
    last = loops.empty() ? "" : loops[0];
  }
  return passes;
}

Passes::Passes(const Region &source) : program(analyse(prepared(source))) {
  for (Array &array : program.region.arrays)
    if (const auto loops = program.privateLoops.find(array.name);
        loops != program.privateLoops.end())
      array.depth = static_cast<int>(loops->second.size());
  keepRowsApart();
}

/// Different coordinates are taken for different elements. The guard tests that only for the arrays
/// that are still stored to in the end.
void Passes::keepRowsApart() {
  Region &region = program.region;
  for (const Array &array : region.arrays) {
    const std::vector<Use> uses = usesOfArray(program, array.name);
    if (std::ranges::none_of(uses, &Use::isWrite))
      continue;
    for (size_t dimension = 0; dimension < uses[0].access.subscripts.size(); ++dimension) {
      const std::vector<Evaluated> subscripts = subscriptsOf(uses, dimension);
      const Shape shape = shapeOf(subscripts);
      if (shape.strides.size() == 1)
        continue;
      const std::string rows = "the rows of " + ticked(identifierOf(array.name));
      const auto extent = extentOf(shape, subscripts, Set());
      if (!extent)
        throw Refusal(rows + " cannot be told apart", uses[0].access.where);
      region.assumptions.push_back({.holds = extent->valid && extent->distinct,
                                    .meaning = rows + " do not overlap",
                                    .where = uses[0].access.where});
    }
  }
}

bool Passes::isDead(const std::string &array) const {
  return !program.region.findArray(array)->isLiveAfter;
}

bool Passes::exclude(const Set &sizes, const Statement &reader) {
  if (excludes(sizes))
    return true;
  constexpr int64_t large = 100;
  const Condition rest = (Set() - sizes).condition();
  Set usual = assumed_ & rest & reader.scope.domain;
  for (const std::string &name : rest.variables())
    if (const Invariant *size = program.region.findInvariant(name); size != nullptr)
      usual = usual & (size->hint ? equal(Poly::variable(name), *size->hint)
                                  : atLeast(Poly::variable(name), large));
  if (usual.isEmpty())
    return false;
  assumed_ = assumed_ & rest;
  program.region.assumptions.push_back(
      {.holds = rest, .meaning = "each element is set before it is read", .where = reader.where});
  return true;
}

Region Passes::finished() const {
  Region region = program.region;
  std::ranges::copy(program.finals, std::back_inserter(region.statements));
  for (const Array &array : program.region.arrays)
    if (usersOf(region, array.name).empty()) {
      std::erase_if(region.arrays, [&](const Array &each) { return each.name == array.name; });
      std::erase_if(region.invariants,
                    [&](const Invariant &each) { return each.name == array.name; });
    }
  return region;
}

bool setsBeforeReading(const Region &region, const std::string &array) {
  constexpr unsigned long budget = 300'000;
  Names invariants;
  for (const Invariant &invariant : region.invariants)
    invariants.insert(invariant.name);
  const PolySession session(invariants);
  PolySession::allow(budget);
  try {
    const Region normal = Passes(region).program.region;
    return sizesThatExpose(normal, usersOf(normal, array), array, 0).isEmpty();
  } catch (const Problem &) {
    return false;
  } catch (const OverBudget &) {
    return false;
  }
}

} // namespace renest
