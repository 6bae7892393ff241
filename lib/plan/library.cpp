#include "plan/library.h"

#include "analysis/legality.h"
#include "rules/rule.h"
#include "structure/blas_call.h"
#include "structure/operation.h"

#include <algorithm>

namespace renest {
namespace {

/// Whether the calls leave no reuse behind that register tiles would find, and can be large enough.
bool pays(const Statement &statement, const Region &region, const PlanOptions &options) {
  const Names called = blasLoopsOf(statement, region);
  const auto call = blasCallFor(statement, called, region);
  if (!call)
    return false;
  Substitution hints;
  for (const Invariant &invariant : region.invariants)
    if (invariant.hint)
      hints[invariant.name] = *invariant.hint;
  const auto products = (call->m * call->n * call->k).substitute(hints).constant();
  if (!options.ignoreCost && products && *products < call->leastProducts())
    return false;
  const auto sharesOneFactor = [&](const std::string &loop) {
    return call->a.first.variables().contains(loop) != call->b.first.variables().contains(loop);
  };
  return options.ignoreCost || called.size() == 3 ||
         std::ranges::none_of(statement.scope.loops, sharesOneFactor);
}

/// Whether the step is legal, and its last call pays.
bool fits(const Step &step, const Region &region, const PlanOptions &options) {
  try {
    const Program program = programFor(region, {step});
    Node tree = treeOf(program.region.statements, program.region);
    applyStep(step, program, tree);
    check(program, tree);
    return pays(
        *std::ranges::find(program.region.statements, step.arguments.back().name, &Statement::name),
        program.region, options);
  } catch (const UserError &) {
    return false;
  }
}

} // namespace

std::optional<Steps> librarySteps(const Region &region, bool isSequence,
                                  const PlanOptions &options) {
  if (!region.allowed.blas)
    return {};
  // An outer product is a map.
  static const Names products = {"dot", "matvec", "matmul", "contraction", "map"};
  std::multimap<size_t, NamedStage, std::greater<>> byDepth;
  for (const NamedStage &stage : classify(region).stages)
    byDepth.emplace(stage.loops.size(), stage);
  Step step{"blas"};
  for (const auto &[depth, stage] : byDepth) {
    const bool isDeepest = depth == byDepth.begin()->first;
    step.arguments.push_back({stage.statement});
    if (products.contains(stage.name) && (isDeepest || stage.name != "map") &&
        fits(step, region, options))
      continue;
    if (isDeepest && !isSequence)
      return {};
    step.arguments.pop_back();
  }
  return step.arguments.empty() ? std::nullopt : std::optional(Steps{step});
}

} // namespace renest
