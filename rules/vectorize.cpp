#include "rules/edit.h"

namespace renest {
namespace {

void apply(Edit &edit) {
  edit.expect(!edit.arguments.empty());
  const Argument &lanes = edit.arguments.back();
  bool needsTile = false;
  edit.change(lanes.name, [&](Node &loop, const Path &) {
    Node vector = loop.around({});
    vector.kind = Node::Vector;
    needsTile |= !loopNamesIn(loop).empty() && !vector.isRegisterTile();
  });
  if (needsTile || !lanes.value.empty())
    edit.stripMine(lanes.name, lanes.value.empty() ? Poly::variable(lanesName) : edit.size(lanes));
  edit.sinkAsLanes(lanes.name, Node::Vector);
  if (edit.arguments.size() > 1) {
    edit.arguments.pop_back();
    ruleNamed("jam").editTree(edit);
  }
}

} // namespace

extern const Rule vectorizeRule = {
    .name = "vectorize",
    .forms = "`vectorize(j)`, `vectorize(j:2v)` or `vectorize(i:4, j:8)`",
    .meaning = "Runs iterations of the last loop side by side in vectors, after sinking it "
               "innermost. Loops before it are jammed.",
    .example = "vectorize(j)",
    .before = "for (j...)\n"
              "  for (k...) sum[j] += a[k][j];",
    .after = "for (j = 0; j + lanes <= n; j += lanes) // and a scalar tail\n"
             "  for (k...) *(vec *)&sum[j] += *(vec *)&a[k][j];",
    .editTree = apply,
};

} // namespace renest
