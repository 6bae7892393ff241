#include "rules/edit.h"

#include <algorithm>

namespace renest {
namespace {

bool embedBelow(const Edit &edit, Node &node, Path &outer) {
  const Argument &argument = edit.arguments[0];
  const auto isMoved = [&](const Node &child) {
    return child.name != argument.name && !loopNamesIn(child).contains(argument.name) &&
           std::ranges::all_of(piecesIn(child),
                               [&](const Placed &each) { return edit.selects(*each.piece); });
  };
  std::vector<Node> &body = node.body;
  const auto host = std::ranges::find(body, argument.name, &Node::name);
  if (host == body.end() || std::ranges::none_of(body, isMoved))
    return std::ranges::any_of(body, [&](Node &child) {
      outer.push_back(&child);
      const bool isDone = embedBelow(edit, child, outer);
      outer.pop_back();
      return isDone;
    });
  edit.requirePlain(*host);
  if (!host->tile.empty() || std::ranges::count(outer, Node::Tile, &Node::kind) > 0)
    edit.fail("apply this step before tiling");
  const Condition there =
      equal(Poly::variable(argument.name), edit.expression(argument.value, outer));
  std::vector<Node> inside;
  for (auto child = body.begin(); child != body.end(); ++child)
    if (child == host) {
      std::ranges::copy(host->body, std::back_inserter(inside));
    } else if (isMoved(*child)) {
      inside.push_back(*child);
      forEachPiece(inside.back(), [&](Piece &piece) {
        piece.statement.scope.domain = piece.statement.scope.domain && there;
      });
    }
  host->body = std::move(inside);
  std::erase_if(body, isMoved);
  return true;
}

void apply(Edit &edit) {
  edit.expect(!edit.statements.empty() && edit.arguments.size() == 1 &&
              !edit.arguments[0].value.empty());
  Path outer;
  edit.loop(edit.arguments[0].name);
  if (!embedBelow(edit, edit.tree, outer))
    edit.fail("these statements do not stand beside " + ticked(edit.arguments[0].name));
}

} // namespace

extern const Rule embedRule = {
    .name = "embed",
    .forms = "`embed(S1, j:0)`",
    .meaning = "Moves statements that stand beside a loop into one of its iterations, which makes "
               "the nest perfect.",
    .example = "embed(S1, j:-1)",
    .before = "S1();\n"
              "for (j = 0; j < n; j++) S2(j);",
    .after = "for (j = -1; j < n; j++)\n"
             "  if (j == -1) S1(); else S2(j);",
    .editTree = apply,
};

} // namespace renest
