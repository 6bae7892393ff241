#include "plan/convolutions.h"

#include "analysis/convolution.h"
#include "plan/draft.h"
#include "rules/plain_sums.h"

#include <algorithm>

namespace renest {
namespace {

/// With fewer, the transforms cost about what they save: see docs/winograd.md.
constexpr int64_t fewestChannels = 4;
constexpr int64_t fewestFilters = 4;
constexpr int64_t fewestRows = 4;
constexpr int64_t fewestColumns = 6;

Substitution hintsOf(const Region &region) {
  Substitution hints;
  for (const Invariant &invariant : region.invariants)
    if (invariant.hint)
      hints[invariant.name] = *invariant.hint;
  return hints;
}

Condition hasAtLeast(const Convolution::Span &span, int64_t count) {
  return atLeast(span.bounds.upper - span.bounds.lower + 1, count);
}

std::optional<Steps> stepsOrError(const Region &region) {
  const Substitution hints = hintsOf(region);
  Step step{"winograd", {{"4"}}};
  const Program program = programFor(region, {step});
  // A block has no room for the direct plan as well, which other windows and strides would need.
  for (const Assumption &assumption : program.region.assumptions)
    if (assumption.holds.kind == Condition::Zero && !assumption.holds.substitute(hints).isTrue())
      return {};
  const Statement &sum = deepestSumOf(program.region);
  const Convolution convolution = convolutionOf(sum);
  const Condition pays = convolution.isDense && hasAtLeast(convolution.filters, fewestFilters) &&
                         hasAtLeast(convolution.channels, fewestChannels) &&
                         hasAtLeast(convolution.rows, fewestRows) &&
                         hasAtLeast(convolution.columns, fewestColumns);
  const auto isLight = [&](const Statement &other) {
    constexpr size_t summedLoops = 3;
    return &other == &sum || other.scope.loops.size() + summedLoops <= sum.scope.loops.size();
  };
  if (Set(pays.substitute(hints)).isEmpty() ||
      !std::ranges::all_of(program.region.statements, isLight) ||
      !Draft(program, {}).attempt([&](Draft &trial) { trial.add(step.rule, {}, step.arguments); }))
    return {};
  // At run time the other choice is the original, which is slower even for one channel.
  step.arguments.push_back(sized(convolution.filters.loop, fewestFilters));
  step.arguments.push_back(sized(convolution.rows.loop, fewestRows));
  step.arguments.push_back(sized(convolution.columns.loop, fewestColumns));
  return Steps{step};
}

} // namespace

std::optional<Steps> winogradSteps(const Region &region) {
  // The direct plan shares its work among more threads, and is short enough to repeat for each
  // instance of a template.
  if (!region.allowed.reassociate || region.allowed.parallel || region.isThreaded ||
      region.dialect.isDependent)
    return {};
  try {
    return stepsOrError(region);
  } catch (const Problem &) {
    return {};
  }
}

} // namespace renest
