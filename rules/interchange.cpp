#include "rules/edit.h"

#include <algorithm>

namespace renest {
namespace {

void apply(Edit &edit) {
  edit.expect(edit.arguments.size() >= 2);
  Names named;
  for (const Argument &argument : edit.arguments) {
    edit.expect(argument.value.empty());
    if (!named.insert(edit.loop(argument.name)).second)
      edit.fail(ticked(argument.name) + " is named twice");
  }
  bool areNested = false;
  edit.reorder([&](const Piece &, Path &loops) {
    Path ordered;
    for (const Argument &argument : edit.arguments)
      if (const auto found = std::ranges::find(loops, argument.name, &Node::name);
          found != loops.end() && edit.selects(**found))
        ordered.push_back(*found);
    areNested |= ordered.size() == named.size();
    auto next = ordered.begin();
    for (const Node *&loop : loops)
      if (std::ranges::count(ordered, loop) > 0)
        loop = *next++;
  });
  if (!areNested)
    edit.fail("no statement is inside all of these loops");
}

} // namespace

extern const Rule interchangeRule = {
    .name = "interchange",
    .forms = "`interchange(k, j)`",
    .meaning = "The named loops take this order. Statements outside the inner ones get loops of "
               "their own.",
    .example = "interchange(j, i)",
    .before = "for (i...)\n"
              "  for (j...) S(i, j);",
    .after = "for (j...)\n"
             "  for (i...) S(i, j);",
    .editTree = apply,
};

} // namespace renest
