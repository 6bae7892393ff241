#include "rules/edit.h"

namespace renest {
namespace {

void apply(Edit &edit) {
  edit.change(edit.soleLoop(), [&](Node &loop, const Path &outer) {
    edit.requirePlain(loop);
    const Bounds bounds = edit.boundsOfLoop(loop, outer);
    const Poly number = Poly::variable(loop.name);
    const Poly value = loop.descending ? bounds.upper - number : bounds.lower + number;
    substitute(loop, {{loop.name, value}});
    loop.descending = false;
    loop.tile.clear();
  });
}

} // namespace

extern const Rule normalizeRule = {
    .name = "normalize",
    .forms = "`normalize(i)`",
    .meaning = "Makes the loop start at 0, with step 1.",
    .example = "normalize(i)",
    .before = "for (i = n; i > 2; i--) S(i);",
    .after = "for (i = 0; i < n - 2; i++) S(n - i);",
    .editTree = apply,
};

} // namespace renest
