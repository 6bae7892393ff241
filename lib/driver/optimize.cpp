#include "driver/optimize.h"

#include "analysis/reductions.h"
#include "codegen/block.h"
#include "codegen/library_calls.h"
#include "plan/planner.h"
#include "rules/rule.h"
#include "support/text.h"

#include <algorithm>

namespace renest {
namespace {

/// isl operations for planning a nest, and again for checking and printing it: a few seconds.
constexpr unsigned long plannerBudget = 1'500'000;
/// Whoever writes a recipe can wait longer for it.
constexpr unsigned long recipeBudget = 6'000'000;
constexpr size_t mostLines = 390;

Names invariantsOf(const Region &region) {
  Names names = {lanesName};
  for (const Invariant &invariant : region.invariants)
    names.insert(invariant.name);
  return names;
}

void listNames(const Region &region, Outcome &outcome) {
  for (const Loop &loop : region.loops)
    outcome.loops.push_back({loop.where, loop.name});
  for (const Statement &statement : region.statements)
    outcome.statements.push_back(
        {statement.where, statement.name + ": stores to " + statement.target.str()});
}

void listDependences(const Program &program, Outcome &outcome) {
  for (const Dependence &dependence : program.dependences) {
    const bool isLocal =
        program.privateLoops.contains(dependence.first.access.array) && dependence.carrier.empty();
    const std::string text = describe(dependence, program);
    if (!isLocal && std::ranges::count(outcome.dependences, text) == 0)
      outcome.dependences.push_back(text);
  }
}

Version versionFor(const Region &region, const Steps &steps, const OptimizeRequest &request) {
  const Program program = programFor(region, steps);
  Node tree = treeOf(program.region.statements, program.region);
  for (const Step &step : steps)
    applyStep(step, program, tree);
  if (region.isThreaded && !callsLibrary(tree) &&
      std::ranges::count(steps, "parallel", &Step::rule) == 0)
    throw UserError("this nest runs on OpenMP threads; keep them with a `parallel` step");
  const CheckedSchedule schedule = check(program, tree);

  const bool isCyclic = std::ranges::count(steps, "cyclic", &Step::rule) > 0;
  if (isCyclic && !request.replace)
    throw UserError("`cyclic` changes what one call computes, so it needs --replace");
  if (request.replace) {
    Version alone = printVersion(schedule, SizeTest::None, request.label);
    if (!alone.needsOriginal())
      return alone;
    if (isCyclic)
      throw UserError(
          "`cyclic` needs a nest that runs without a guard; declare its pointers `restrict`");
  }
  return printVersion(schedule, request.options.ignoreCost ? SizeTest::NotEmpty : SizeTest::Pays,
                      request.label);
}

Permissions usesOf(const std::vector<Version> &versions) {
  Permissions all;
  for (const Version &version : versions)
    all = {all.parallel || version.uses.parallel, all.reassociate || version.uses.reassociate,
           all.blas || version.uses.blas, std::max(all.scratchBytes, version.uses.scratchBytes)};
  return all;
}

std::string whyNoGain(const Region &region, const Permissions &allowed) {
  const auto sumsInOrder = [&](const Statement &statement) {
    const std::vector<std::string> &loops = statement.scope.loops;
    return !loops.empty() && !statement.target.variables().contains(loops.back()) &&
           reductionOf(statement) && !exactReductionOf(statement) &&
           statement.target.type.kind == Type::Float;
  };
  if (!allowed.reassociate && std::ranges::any_of(region.statements, sumsInOrder))
    return "no faster order is known that keeps the result; --reassociate would let its "
           "floating-point terms be reordered";
  return "no faster order is known that keeps the result";
}

/// Adds the versions for one region. False if the planner finds nothing to gain.
bool addVersions(const Region &region, const OptimizeRequest &request, bool isSequence,
                 std::vector<Version> &versions, Outcome &outcome) {
  const PolySession session(invariantsOf(region));
  const unsigned long budget = request.recipe ? recipeBudget : plannerBudget;
  PolySession::allow(budget);
  const auto recipe =
      request.recipe ? parseRecipe(*request.recipe) : plan(region, isSequence, request.options);
  PolySession::allow(budget);
  if (request.explain && outcome.dependences.empty()) {
    Steps first = recipe ? recipe->versions[0] : Steps{};
    std::erase_if(first, [](const Step &step) { return step.rule != "unswap"; });
    if (recipe ||
        std::ranges::all_of(region.loops, [](const Loop &loop) { return loop.swaps.empty(); }))
      listDependences(programFor(region, first), outcome);
  }
  if (!recipe)
    return false;
  for (const Steps &steps : recipe->versions)
    versions.push_back(versionFor(region, steps, request));
  if (outcome.recipe.empty())
    outcome.recipe = recipe->str();
  return true;
}

} // namespace

Outcome optimize(const Nest &nest, const OptimizeRequest &request) {
  Outcome outcome{.refusal = nest.refusal, .next = Next::OfferInner};
  if (nest.versions.empty())
    return outcome;
  listNames(nest.versions[0], outcome);
  try {
    std::vector<Version> versions;
    for (Region region : nest.versions) {
      region.allowed = request.allowed;
      addVersions(region, request, nest.site.isSequence, versions, outcome);
    }
    if (versions.empty()) {
      outcome.refusal = Refusal(whyNoGain(nest.versions[0], request.allowed));
      if (!nest.site.isSequence && !nest.versions[0].isThreaded)
        outcome.next = Next::SkipInner;
      return outcome;
    }
    Code code = assemble(versions, nest.versions[0].dialect, request.label, request.replace);
    if (code.lines.size() > mostLines && !request.recipe)
      throw Refusal("the faster version would be too long to review");
    outcome.code = std::move(code);
    outcome.uses = usesOf(versions);
    outcome.next = Next::SkipInner;
    outcome.refusal.reset();
  } catch (const Refusal &refusal) {
    outcome.refusal = refusal;
  } catch (const OverBudget &) {
    outcome.refusal =
        Refusal("the bounds and subscripts of this nest are too intricate to analyse");
  }
  return outcome;
}

Operation operationOf(const Region &region) {
  const PolySession session(invariantsOf(region));
  PolySession::allow(plannerBudget);
  try {
    return classify(region);
  } catch (const Refusal &) {
    return {};
  } catch (const OverBudget &) {
    return {};
  }
}

} // namespace renest
