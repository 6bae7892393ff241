#include "rules/edit.h"

namespace renest {
namespace {

void delay(Edit &edit, const std::string &name, int64_t iterations) {
  edit.change(name, [&](Node &loop, const Path &) {
    edit.requirePlain(loop);
    loop.tile.clear();
    const Poly earlier = Poly::variable(name) - (loop.descending ? -iterations : iterations);
    forEachPiece(loop, [&](Piece &piece) {
      if (edit.selects(piece))
        substitute(piece, {{name, earlier}});
    });
  });
}

void apply(Edit &edit) {
  edit.expect(!edit.arguments.empty());
  const bool namesLoops = !edit.statements.empty();
  for (const Argument &argument : edit.arguments) {
    const int64_t iterations = edit.integer(argument);
    if (namesLoops) {
      delay(edit, argument.name, iterations);
      continue;
    }
    edit.requireStatement(argument.name);
    edit.statements = {argument.name};
    std::string innermost;
    for (const Placed &placed : piecesIn(edit.tree))
      if (edit.selects(*placed.piece) && !placed.loops.empty())
        innermost = placed.loops.back()->name;
    if (innermost.empty())
      edit.fail(argument.name + " is in no loop");
    delay(edit, innermost, iterations);
  }
}

} // namespace

extern const Rule shiftRule = {
    .name = "shift",
    .forms = "`shift(S2:1)` or `shift(S2, i:1)`",
    .meaning = "Delays a statement by some iterations of its innermost loop, or of the named one.",
    .example = "shift(S2:1)",
    .before = "for (i = 0; i < n; i++) { S1(i); S2(i); }",
    .after = "for (i = 0; i < n + 1; i++) {\n"
             "  if (i < n) S1(i);\n"
             "  if (i > 0) S2(i - 1);\n"
             "}",
    .editTree = apply,
};

} // namespace renest
