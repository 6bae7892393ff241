#include "rules/edit.h"

namespace renest {
namespace {

void apply(Edit &edit) {
  edit.expect(!edit.arguments.empty());
  for (const Argument &argument : edit.arguments)
    edit.stripMine(argument.name, edit.size(argument));
}

} // namespace

extern const Rule stripMineRule = {
    .name = "strip_mine",
    .forms = "`strip_mine(i:64)`",
    .meaning = "Makes `i_tile`, and `i` inside it.",
    .example = "strip_mine(i:64)",
    .before = "for (i = 0; i < n; i++) S(i);",
    .after = "for (i_tile = 0; i_tile < n; i_tile += 64)\n"
             "  for (i = i_tile; i < min(i_tile + 64, n); i++) S(i);",
    .editTree = apply,
};

} // namespace renest
