#include "analysis/shapes.h"
#include "rules/edit.h"

namespace renest {
namespace {

void apply(RegionEdit &edit, const Step &step) {
  if (step.arguments.size() != 2)
    throw UserError(ticked(step.str()) + ": this step is written `flatten(x, channel)`");
  auto flat = flattened(edit.region, step.arguments[0].name, step.arguments[1].name);
  if (!flat)
    throw UserError(ticked(step.str()) +
                    ": these must be perfectly nested loops from 0 with fixed "
                    "bounds, which every subscript uses as one contiguous index");
  edit.region = std::move(*flat);
}

} // namespace

extern const Rule flattenRule = {
    .name = "flatten",
    .forms = "`flatten(x, channel)`",
    .meaning = "Replaces two loops that only ever appear as `x * channels + channel` by one "
               "contiguous loop, under the second name.",
    .example = "flatten(x, c)",
    .before = "for (x = 0; x < n; x++)\n"
              "  for (c = 0; c < m; c++) S(x * m + c);",
    .after = "for (c = 0; c < n * m; c++) S(c);",
    .editRegion = apply,
};

} // namespace renest
