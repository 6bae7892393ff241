#include "rules/edit.h"

namespace renest {
namespace {

std::string textOf(const Argument &argument) {
  return argument.name + (argument.value.empty() ? "" : ":" + argument.value);
}

void apply(Edit &edit) {
  const std::vector<Argument> &arguments = edit.arguments;
  edit.expect(!arguments.empty() && arguments.size() % 3 == 0);
  for (size_t at = 0; at < arguments.size(); at += 3) {
    edit.expect(arguments[at].value.empty());
    edit.change(arguments[at].name, [&](Node &loop, const Path &) {
      loop.share = Node::Cyclic;
      loop.processorText = textOf(arguments[at + 1]);
      loop.processorsText = textOf(arguments[at + 2]);
    });
  }
}

} // namespace

extern const Rule cyclicRule = {
    .name = "cyclic",
    .forms = "`cyclic(i, id, count)`, or several such triples",
    .meaning = "Runs only this processor's iterations, given C expressions for its id and for "
               "their number. It changes what one call computes, so it needs `--replace` and a "
               "nest that needs no guard.",
    .example = "cyclic(i, rank, ranks)",
    .before = "for (i = 0; i < n; i++) S(i);",
    .after = "for (i = rank; i < n; i += ranks) S(i);",
    .editTree = apply,
};

} // namespace renest
