#include "rules/edit.h"

namespace renest {
namespace {

void apply(Edit &edit) {
  edit.expect(edit.arguments.size() >= 2);
  for (size_t at = 1; at < edit.arguments.size(); ++at) {
    const std::string inner = edit.loop(edit.arguments[at].name);
    edit.expect(edit.arguments[at - 1].value.empty() && edit.arguments[at].value.empty());
    edit.change(edit.arguments[at - 1].name, [&](Node &loop, const Path &) {
      if (loop.body.size() != 1 || loop.body[0].name != inner)
        edit.fail(ticked(inner) + " is not the whole body of " + ticked(loop.name) +
                  "; distribute it first");
      loop.isCoalesced = true;
    });
  }
}

} // namespace

extern const Rule coalesceRule = {
    .name = "coalesce",
    .forms = "`coalesce(i, j)`",
    .meaning = "One loop over the product of perfectly nested loops. It keeps the first name.",
    .example = "coalesce(i, j)",
    .before = "for (i = 0; i < n; i++)\n"
              "  for (j = 0; j < m; j++) S(i, j);",
    .after = "for (i_j = 0; i_j < n * m; i_j++) S(i_j / m, i_j % m);",
    .editTree = apply,
};

} // namespace renest
