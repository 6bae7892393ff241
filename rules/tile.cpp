#include "rules/edit.h"

#include <algorithm>

namespace renest {
namespace {

void apply(Edit &edit) {
  edit.expect(!edit.arguments.empty());
  Names points;
  std::vector<std::string> tiles;
  for (const Argument &argument : edit.arguments) {
    if (!points.insert(argument.name).second)
      edit.fail(ticked(argument.name) + " is named twice");
    tiles.push_back(edit.stripMine(argument.name, edit.size(argument)));
  }
  edit.reorder([&](const Piece &, Path &loops) {
    // A new tile loop stands just outside its point loop.
    Path moved;
    auto first = std::ssize(loops);
    for (const std::string &tile : tiles) {
      const auto found = std::ranges::find(loops, tile, &Node::name);
      if (found != loops.end() && edit.selects(**found) && found + 1 != loops.end() &&
          found[1]->tile == tile) {
        moved.push_back(*found);
        first = std::min(first, found - loops.begin());
      }
    }
    std::erase_if(loops, [&](const Node *loop) { return std::ranges::count(moved, loop) > 0; });
    loops.insert(loops.begin() + first, moved.begin(), moved.end());
  });
}

} // namespace

extern const Rule tileRule = {
    .name = "tile",
    .forms = "`tile(i:32, j:32)`",
    .meaning = "Strip-mines each loop, and puts the tile loops, in this order, outside them all. A "
               "second level is called `i_tile2`.",
    .example = "tile(i:32, j:32)",
    .before = "for (i...)\n"
              "  for (j...) S(i, j);",
    .after = "for (i_tile...)\n"
             "  for (j_tile...)\n"
             "    for (i...)\n"
             "      for (j...) S(i, j);",
    .editTree = apply,
};

} // namespace renest
