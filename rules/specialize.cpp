#include "rules/edit.h"

namespace renest {
namespace {

void apply(RegionEdit &edit, const Step &step) {
  Region &region = edit.region;
  Names integers;
  for (const Invariant &invariant : region.invariants)
    if (invariant.pointerTypeText.empty() && invariant.type.isInteger())
      integers.insert(invariant.name);
  const auto malformed = [&] {
    return UserError(ticked(step.str()) + ": this step is written `specialize(stride:1)`");
  };
  if (step.arguments.empty())
    throw malformed();
  for (const Argument &argument : step.arguments) {
    if (!integers.contains(argument.name))
      throw UserError(ticked(step.str()) + ": this nest uses no integer " + ticked(argument.name) +
                      didYouMean(argument.name, integers));
    const auto value = argument.value.empty() ? std::nullopt : parsePoly(argument.value).constant();
    if (!value)
      throw malformed();
    const Substitution values = {{argument.name, *value}};
    for (Statement &statement : region.statements)
      statement = substituted(statement, values);
    for (Assumption &assumption : region.assumptions) {
      assumption.scope.domain = assumption.scope.domain.substitute(values);
      assumption.holds = assumption.holds.substitute(values);
    }
    region.assumptions.insert(region.assumptions.begin(),
                              {.holds = equal(Poly::variable(argument.name), *value),
                               .meaning = ticked(argument.name) + " can be " + argument.value});
  }
}

} // namespace

extern const Rule specializeRule = {
    .name = "specialize",
    .forms = "`specialize(stride:1)`",
    .meaning = "Makes a version for one value of a size or stride. Other values run the steps "
               "after `else`, or the original.",
    .example = "specialize(stride:1)",
    .before = "for (i...) y[i] = x[i * stride];",
    .after = "if (stride == 1)\n"
             "  for (i...) y[i] = x[i];",
    .editRegion = apply,
};

} // namespace renest
