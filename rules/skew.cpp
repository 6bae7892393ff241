#include "rules/edit.h"

#include <algorithm>

namespace renest {
namespace {

void apply(Edit &edit) {
  edit.expect(edit.arguments.size() >= 2 && edit.arguments[0].value.empty());
  const std::string &name = edit.arguments[0].name;
  for (size_t at = 1; at < edit.arguments.size(); ++at) {
    const std::string other = edit.loop(edit.arguments[at].name);
    const Poly amount = edit.integer(edit.arguments[at]) * Poly::variable(other);
    if (other == name)
      edit.fail("a loop cannot be skewed by itself");
    bool areNested = false;
    const auto skew = [&](Node &node) {
      areNested = true;
      substitute(node, {{name, Poly::variable(name) - amount}});
    };
    const std::function<void(Node &)> skewInside = [&](Node &node) {
      for (Node &child : node.body)
        if (child.name == other) {
          edit.requirePlain(child);
          skew(child);
        } else {
          skewInside(child);
        }
    };
    edit.change(name, [&](Node &loop, const Path &outer) {
      edit.requirePlain(loop);
      loop.tile.clear();
      const auto around = std::ranges::find(outer, other, &Node::name);
      if (around == outer.end()) {
        skewInside(loop);
        return;
      }
      if ((*around)->kind == Node::Tile)
        edit.requirePlain(**around);
      skew(loop);
    });
    if (!areNested)
      edit.fail("no statement is inside both " + ticked(name) + " and " + ticked(other));
  }
}

} // namespace

extern const Rule skewRule = {
    .name = "skew",
    .forms = "`skew(j, i:1)`",
    .meaning = "Skews the iteration space: `j` becomes `j + 1*i`.",
    .example = "skew(j, i:1)",
    .before = "for (i...)\n"
              "  for (j = 0; j < m; j++) S(i, j);",
    .after = "for (i...)\n"
             "  for (j = i; j < m + i; j++) S(i, j - i);",
    .editTree = apply,
};

} // namespace renest
