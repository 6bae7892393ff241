#include "rules/edit.h"

namespace renest {
namespace {

void apply(Edit &edit) {
  edit.expect(!edit.arguments.empty());
  for (const Argument &argument : edit.arguments) {
    const int64_t count = edit.integer(argument);
    if (count == 0)
      edit.fail("peel at least one iteration");
    edit.replace(argument.name, [&](const Node &loop, const Path &outer) {
      const Bounds bounds = edit.boundsOfLoop(loop, outer);
      const bool isLowEnd = (count > 0) != loop.descending;
      return edit.cut(
          loop, isLowEnd ? bounds.lower + std::abs(count) : bounds.upper + 1 - std::abs(count),
          outer);
    });
  }
}

} // namespace

extern const Rule peelRule = {
    .name = "peel",
    .forms = "`peel(i:1)` or `peel(i:-1)`",
    .meaning = "Takes the first iterations, or the last, out of the loop.",
    .example = "peel(i:1)",
    .before = "for (i = 0; i < n; i++) S(i);",
    .after = "if (n > 0) S(0);\n"
             "for (i = 1; i < n; i++) S(i);",
    .editTree = apply,
};

} // namespace renest
