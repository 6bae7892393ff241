#include "rules/edit.h"

namespace renest {
namespace {

void apply(Edit &edit) {
  edit.change(edit.soleLoop(), [](Node &loop, const Path &) { loop.share = Node::Threads; });
}

} // namespace

extern const Rule parallelRule = {
    .name = "parallel",
    .forms = "`parallel(i)`",
    .meaning = "Makes an OpenMP loop. Its temporaries are declared inside it, so they are private.",
    .example = "parallel(i)",
    .before = "for (i...) S(i);",
    .after = "#pragma omp parallel for\n"
             "for (i...) S(i);",
    .editTree = apply,
};

} // namespace renest
