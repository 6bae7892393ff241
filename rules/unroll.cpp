#include "rules/edit.h"

namespace renest {
namespace {

void apply(Edit &edit) {
  constexpr int64_t largestFactor = 256;
  edit.expect(!edit.arguments.empty());
  for (const Argument &argument : edit.arguments) {
    const int64_t factor = argument.value.empty() ? Node::fully : edit.integer(argument);
    if (!argument.value.empty() && (factor < 1 || factor > largestFactor))
      edit.fail("the factor must be from 1 to 256");
    edit.change(argument.name, [&](Node &loop, const Path &) { loop.unroll = factor; });
  }
}

} // namespace

extern const Rule unrollRule = {
    .name = "unroll",
    .forms = "`unroll(i:4)` or `unroll(i)`",
    .meaning = "Repeats the body, with a cleanup loop; without a factor, for a constant trip "
               "count, fully.",
    .example = "unroll(i:2)",
    .before = "for (i = 0; i < n; i++) S(i);",
    .after = "for (i = 0; i < n - 1; i += 2) { S(i); S(i + 1); }\n"
             "for (; i < n; i++) S(i);",
    .editTree = apply,
};

} // namespace renest
