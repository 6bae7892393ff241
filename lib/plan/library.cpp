#include "plan/library.h"

#include "analysis/legality.h"
#include "rules/rule.h"
#include "structure/blas_call.h"
#include "structure/operation.h"

#include <algorithm>

namespace renest {
namespace {

/// The loops that a call replaces. None if it leaves reuse behind that register tiles would find,
/// or can never be large enough.
Names loopsThatPay(const std::string &sum, const Region &region, const PlanOptions &options) {
  const Statement &statement = *std::ranges::find(region.statements, sum, &Statement::name);
  const Names called = blasLoopsOf(statement, region);
  const auto call = blasCallFor(statement, called, region);
  if (!call)
    return {};
  Substitution hints;
  for (const Invariant &invariant : region.invariants)
    if (invariant.hint)
      hints[invariant.name] = *invariant.hint;
  const auto products = (call->m * call->n * call->k).substitute(hints).constant();
  if (!options.ignoreCost && products && *products < call->leastProducts())
    return {};
  const auto sharesOneFactor = [&](const std::string &loop) {
    return call->a.first.variables().contains(loop) != call->b.first.variables().contains(loop);
  };
  const bool pays = options.ignoreCost || called.size() == 3 ||
                    std::ranges::none_of(statement.scope.loops, sharesOneFactor);
  return pays ? called : Names();
}

/// The program that the steps give, if they are legal.
std::optional<Program> checked(const Steps &steps, const Region &region) {
  try {
    Program program = programFor(region, steps);
    Node tree = treeOf(program.region.statements, program.region);
    for (const Step &step : steps)
      applyStep(step, program, tree);
    check(program, tree);
    return program;
  } catch (const UserError &) {
    return {};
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
  Names called;
  for (const auto &[depth, stage] : byDepth) {
    const bool isDeepest = depth == byDepth.begin()->first;
    Step longer = step;
    longer.arguments.push_back({stage.statement});
    const auto program = products.contains(stage.name) && (isDeepest || stage.name != "map")
                             ? checked({longer}, region)
                             : std::nullopt;
    if (Names loops = program ? loopsThatPay(stage.statement, program->region, options) : Names();
        !loops.empty()) {
      step = longer;
      called.merge(loops);
    } else if (isDeepest && !isSequence) {
      return {};
    }
  }
  if (called.empty())
    return {};
  // A batch keeps its threads, because a library uses none on small matrices.
  const std::string &outermost = region.loops.front().name;
  if (!region.isThreaded || called.contains(outermost))
    return Steps{step};
  const Steps threaded = {step, {"parallel", {{outermost}}}};
  return checked(threaded, region) ? std::optional(threaded) : std::nullopt;
}

} // namespace renest
