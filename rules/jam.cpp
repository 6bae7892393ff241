#include "rules/edit.h"

namespace renest {
namespace {

void jam(Edit &edit, const Argument &argument) {
  constexpr int64_t largestFactor = 64;
  Names wideVectors;
  Poly size = argument.value.empty() ? Poly(0) : edit.size(argument);
  bool isTiled = false;
  edit.change(argument.name, [&](Node &loop, const Path &outer) {
    forEachLoop(loop, [&](const Node &inner) {
      if (inner.kind == Node::Vector && !inner.isRegisterTile())
        wideVectors.insert(inner.name);
    });
    if (!argument.value.empty())
      return;
    const Bounds bounds = edit.boundsOfLoop(loop, outer);
    isTiled = !loop.tile.empty();
    size = isTiled ? loop.size : bounds.upper - bounds.lower + 1;
    if (!isTiled && !size.constant())
      edit.fail(ticked(loop.name) + " is not tiled; give a factor");
  });
  if (size.substitute({{lanesName, 4}}).constantTerm() > largestFactor)
    edit.fail("at most 64 rows can be jammed");
  if (!isTiled)
    edit.stripMine(argument.name, size);
  // The rows go round single vectors, and not round a whole loop of them.
  for (const std::string &name : wideVectors) {
    edit.change(name, [](Node &loop, const Path &) { loop.kind = Node::Plain; });
    edit.stripMine(name, Poly::variable(lanesName));
    edit.sinkAsLanes(name, Node::Vector);
  }
  edit.sinkAsLanes(argument.name, Node::Jam);
}

void apply(Edit &edit) {
  edit.expect(!edit.arguments.empty());
  for (const Argument &argument : edit.arguments)
    jam(edit, argument);
}

} // namespace

extern const Rule jamRule = {
    .name = "jam",
    .forms = "`jam(i:4)` or `jam(i)`",
    .meaning = "Unrolls and jams: by a factor, or a whole tile. What the rows accumulate stays in "
               "registers.",
    .example = "jam(i:2)",
    .before = "for (i = 0; i < n; i++)\n"
              "  for (j = 0; j < m; j++) S(i, j);",
    .after = "for (i = 0; i < n; i += 2) // and a partial tile\n"
             "  for (j = 0; j < m; j++) { S(i, j); S(i + 1, j); }",
    .editTree = apply,
};

} // namespace renest
