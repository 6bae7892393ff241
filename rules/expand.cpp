#include "rules/edit.h"

namespace renest {
namespace {

void apply(RegionEdit &edit, const Step &step) {
  Names written;
  for (const Statement &statement : edit.region.statements)
    written.insert(statement.target.array);
  if (step.arguments.empty())
    throw UserError("`expand` takes the name of a variable");
  for (const Argument &argument : step.arguments) {
    if (!written.contains(argument.name) || !argument.value.empty())
      throw UserError(ticked(step.str()) + ": this nest stores to no " + ticked(argument.name) +
                      didYouMean(argument.name, written));
    edit.expanded.insert(argument.name);
  }
}

} // namespace

extern const Rule expandRule = {
    .name = "expand",
    .forms = "`expand(sum)`",
    .meaning = "Gives each iteration its own copy of a scalar or scratch array, and writes the "
               "last values back. Scalars that nothing reads afterwards need no such step.",
    .example = "expand(t) distribute(S1, i)",
    .before = "for (i...) { t = a[i]; b[i] = t * t; }",
    .after = "for (i...) copies[i] = a[i];\n"
             "for (i...) b[i] = copies[i] * copies[i];\n"
             "t = copies[n - 1];",
    .editRegion = apply,
};

} // namespace renest
