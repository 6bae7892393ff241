#include "rules/edit.h"

#include <algorithm>

namespace renest {
namespace {

Names arraysIn(const Node &node) {
  Names arrays;
  for (const Placed &placed : piecesIn(node))
    for (const Use &use : usesOf(placed.piece->statement))
      arrays.insert(use.access.array);
  return arrays;
}

void apply(Edit &edit) {
  edit.expect(
      edit.arguments.size() >= 2 &&
      std::ranges::all_of(edit.arguments, [](const Argument &each) { return each.value.empty(); }));
  Pack pack{edit.arguments[0].name};
  for (size_t at = 2; at < edit.arguments.size(); ++at)
    pack.loops.push_back(edit.loop(edit.arguments[at].name));
  const Names arrays = arraysIn(edit.tree);
  if (!arrays.contains(pack.array))
    edit.fail("this nest uses no array " + ticked(pack.array) + didYouMean(pack.array, arrays));
  if (edit.program.privateLoops.contains(pack.array))
    edit.fail(ticked(pack.array) + " is a temporary, which is local already");
  bool isUsed = false;
  edit.change(edit.arguments[1].name, [&](Node &loop, const Path &) {
    if (arraysIn(loop).contains(pack.array)) {
      loop.packs.push_back(pack);
      isUsed = true;
    }
  });
  if (!isUsed)
    edit.fail(ticked(pack.array) + " is not used inside " + ticked(edit.arguments[1].name));
}

} // namespace

extern const Rule packRule = {
    .name = "pack",
    .forms = "`pack(b, j_tile)` or `pack(b, j_tile, k, j)`",
    .meaning = "Copies what one iteration of that loop reads to a dense local buffer, and what it "
               "writes back. Further loops pick the accesses that they index, and give the layout. "
               "A strided operand of a vector loop is transposed in registers.",
    .example = "tile(k:128, j:16) pack(b, j_tile)",
    .before = "for (i...) for (j...) for (k...) c[i][j] += a[i][k] * b[k][j];",
    .after =
        "for (k_tile...) for (j_tile...) {\n"
        "  for (j...) for (k...) b_panel[j - j_tile][k - k_tile] = b[k][j];\n"
        "  for (i...) for (j...) for (k...) c[i][j] += a[i][k] * b_panel[j - j_tile][k - k_tile];\n"
        "}",
    .editTree = apply,
};

} // namespace renest
