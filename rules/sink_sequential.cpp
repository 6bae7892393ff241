#include "rules/edit.h"

#include <algorithm>

namespace renest {
namespace {

bool carriesDependence(const Program &program, const Node &loop, const Path &outer) {
  const Poly value = Poly::variable(loop.name);
  bool carries = false;
  forEachPairIn(program, loop, outer,
                [&](const Dependence &, const Placed &, const Placed &, const Set &pairs) {
                  carries = carries || !pairs.implies(equal(value, primed(value)));
                });
  return carries;
}

void apply(Edit &edit) {
  const std::string name = edit.soleLoop();
  std::map<const Node *, bool> isSequential;
  edit.reorder([&](const Piece &, Path &loops) {
    const auto top = std::ranges::find(loops, name, &Node::name);
    if (top == loops.end() || !edit.selects(**top))
      return;
    Path order(loops.begin(), top);
    Path sequential;
    auto loop = top;
    for (; loop != loops.end() && !(*loop)->isLanes(); ++loop) {
      if (!isSequential.contains(*loop))
        isSequential[*loop] = carriesDependence(edit.program, **loop, {loops.begin(), loop});
      (isSequential[*loop] ? sequential : order).push_back(*loop);
    }
    order.insert(order.end(), sequential.begin(), sequential.end());
    order.insert(order.end(), loop, loops.end());
    loops = order;
  });
}

} // namespace

extern const Rule sinkSequentialRule = {
    .name = "sink_sequential",
    .forms = "`sink_sequential(i)`",
    .meaning =
        "Moves the loops that carry a dependence, from `i` inward, inside those that carry none.",
    .example = "sink_sequential(k)",
    .before = "for (k...)\n"
              "  for (i...) sum[i] += a[k][i];",
    .after = "for (i...)\n"
             "  for (k...) sum[i] += a[k][i];",
    .editTree = apply,
};

} // namespace renest
