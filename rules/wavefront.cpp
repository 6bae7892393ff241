#include "rules/edit.h"

namespace renest {
namespace {

void apply(Edit &edit) {
  edit.expect(edit.arguments.size() == 2 && edit.arguments[0].value.empty() &&
              edit.arguments[1].value.empty());
  const std::string inner = edit.loop(edit.arguments[1].name);
  edit.change(edit.arguments[0].name, [&](Node &loop, const Path &) {
    if (loop.body.size() != 1 || loop.body[0].name != inner)
      edit.fail(ticked(inner) + " is not the whole body of " + ticked(loop.name));
    loop.share = Node::Wavefront;
  });
}

} // namespace

extern const Rule wavefrontRule = {
    .name = "wavefront",
    .forms = "`wavefront(t_tile, i_tile)`",
    .meaning =
        "Runs two perfectly nested tile loops by diagonals, the tiles of each diagonal on OpenMP "
        "threads. No dependence may point backward along either, which skewing brings about.",
    .example = "tile(i:64, j:64) wavefront(i_tile, j_tile)",
    .before = "for (i...)\n"
              "  for (j...) a[i][j] = a[i - 1][j] + a[i][j - 1];",
    .after = "for (wave...)\n"
             "  #pragma omp parallel for\n"
             "  for (each i_tile and j_tile whose numbers add up to wave)\n"
             "    for (i...)\n"
             "      for (j...) a[i][j] = a[i - 1][j] + a[i][j - 1];",
    .editTree = apply,
};

} // namespace renest
