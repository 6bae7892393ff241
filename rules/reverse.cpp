#include "rules/edit.h"

namespace renest {
namespace {

void apply(Edit &edit) {
  edit.change(edit.soleLoop(), [&](Node &loop, const Path &) {
    edit.requirePlain(loop);
    loop.descending = !loop.descending;
    loop.tile.clear();
  });
}

} // namespace

extern const Rule reverseRule = {
    .name = "reverse",
    .forms = "`reverse(i)`",
    .meaning = "Runs the loop backwards.",
    .example = "reverse(i)",
    .before = "for (i = 0; i < n; i++) S(i);",
    .after = "for (i = n - 1; i >= 0; i--) S(i);",
    .editTree = apply,
};

} // namespace renest
