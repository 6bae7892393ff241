#include "rules/edit.h"

#include <algorithm>

namespace renest {
namespace {

/// How far the `later` statements must be delayed, if a constant will do.
int64_t delayFor(const Edit &edit, const Node &fused, const Path &outer, const Names &later) {
  const Poly value = Poly::variable(fused.name);
  const Poly lead = (value - primed(value)) * (fused.descending ? -1 : 1);
  int64_t delay = 0;
  forEachPairIn(
      edit.program, fused, outer,
      [&](const Dependence &, const Placed &source, const Placed &target, const Set &pairs) {
        if (!later.contains(source.piece->statement.name) &&
            later.contains(target.piece->statement.name))
          delay = std::max(delay, pairs.maxOf(lead).value_or(0));
      });
  return delay;
}

void merge(const Edit &edit, Node &first, Node second, const Path &outer) {
  edit.requirePlain(first);
  edit.requirePlain(second);
  if (first.descending != second.descending)
    edit.fail("the loops run in opposite directions; reverse one first");
  if (loopNamesIn(second).contains(first.name))
    edit.fail("the second loop holds another loop " + ticked(first.name));
  if (first.tile != second.tile)
    first.tile.clear();
  const Poly value = Poly::variable(first.name);
  substitute(second, {{second.name, value}});
  Names later;
  forEachPiece(second, [&](Piece &piece) { later.insert(piece.statement.name); });
  std::ranges::move(second.body, std::back_inserter(first.body));
  const int64_t delay = delayFor(edit, first, outer, later);
  if (delay == 0)
    return;
  first.tile.clear();
  forEachPiece(first, [&](Piece &piece) {
    if (later.contains(piece.statement.name))
      substitute(piece, {{first.name, value - (first.descending ? -delay : delay)}});
  });
}

bool fuseBelow(const Edit &edit, Node &node, Path &outer, const std::string &first,
               const std::string &second) {
  bool isFused = false;
  std::vector<Node> &body = node.body;
  for (auto child = body.begin(); child != body.end(); ++child) {
    while (child->name == first && edit.selects(*child)) {
      const auto partner = std::ranges::find(child + 1, body.end(), second, &Node::name);
      if (partner == body.end())
        break;
      // What stands between the two goes first.
      child = std::rotate(child, child + 1, partner);
      merge(edit, *child, std::move(*partner), outer);
      body.erase(partner);
      isFused = true;
    }
    outer.push_back(&*child);
    isFused |= fuseBelow(edit, *child, outer, first, second);
    outer.pop_back();
  }
  return isFused;
}

void apply(Edit &edit) {
  edit.expect(edit.arguments.size() >= 2);
  const std::string first = edit.loop(edit.arguments[0].name);
  for (size_t at = 1; at < edit.arguments.size(); ++at) {
    const std::string second = edit.loop(edit.arguments[at].name);
    edit.expect(edit.arguments[0].value.empty() && edit.arguments[at].value.empty());
    Path outer;
    if (!fuseBelow(edit, edit.tree, outer, first, second))
      edit.fail(ticked(second) + " does not follow " + ticked(first));
  }
}

} // namespace

extern const Rule fuseRule = {
    .name = "fuse",
    .forms = "`fuse(i, i#2)`",
    .meaning = "Merges neighbouring loops under the first name, delaying the later body as far as "
               "its dependences need.",
    .example = "fuse(i, i#2)",
    .before = "for (i...) b[i] = a[i];\n"
              "for (i...) c[i] = b[i + 1];",
    .after = "for (i...) { b[i] = a[i]; c[i - 1] = b[i]; } // and the ends",
    .editTree = apply,
};

} // namespace renest
