#include "rules/edit.h"

namespace renest {
namespace {

void apply(Edit &edit) {
  edit.expect(!edit.arguments.empty());
  for (const Argument &argument : edit.arguments) {
    edit.expect(!argument.value.empty());
    edit.replace(argument.name, [&](const Node &loop, const Path &outer) {
      return edit.cut(loop, edit.expression(argument.value, outer), outer);
    });
  }
}

} // namespace

extern const Rule splitRule = {
    .name = "split",
    .forms = "`split(j:i)`",
    .meaning =
        "Cuts a range at an affine point. The pieces of S1 are S1a, which runs first, and S1b.",
    .example = "split(j:i)",
    .before = "for (j = 0; j < n; j++) S(j);",
    .after = "for (j = 0; j < min(i, n); j++) S(j);\n"
             "for (j = max(i, 0); j < n; j++) S(j);",
    .editTree = apply,
};

} // namespace renest
