#include "analysis/folds.h"
#include "rules/edit.h"

namespace renest {
namespace {

void apply(RegionEdit &edit, const Step &step) {
  if (!step.arguments.empty())
    throw UserError(ticked(step.str()) + ": this step is written `fold()`");
  auto result = folded(Passes(edit.region));
  if (!result)
    throw UserError("`fold()`: each store here changes an element that may still be read, and no "
                    "copy can read its origin instead");
  edit.region = std::move(result->region);
}

} // namespace

extern const Rule foldRule = {
    .name = "fold",
    .forms = "`fold()`",
    .meaning = "In this nest and those that follow and share its arrays, drops each store that "
               "changes nothing, is overwritten or is never read, and makes a copy of a copy or of "
               "a fill read the origin. Transposes, broadcasts, pads, concatenations and reshapes "
               "are copies. A call that may set `errno` stays.",
    .example = "fold()",
    .before = "for (i...) for (j...) t[j][i] = a[i][j]; // t is not read later\n"
              "for (i...) for (j...) b[i][j] = t[j][i];",
    .after = "for (i...) for (j...) b[i][j] = a[i][j];",
    .editRegion = apply,
};

} // namespace renest
