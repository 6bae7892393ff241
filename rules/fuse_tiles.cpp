#include "analysis/fusion.h"
#include "rules/edit.h"

#include <algorithm>

namespace renest {
namespace {

void fuseElements(RegionEdit &edit, const Step &step) {
  if (step.arguments.empty())
    throw UserError("`fuse_tiles` takes the names of loops");
  std::vector<std::string> loops;
  loops.reserve(step.arguments.size());
  for (const Argument &argument : step.arguments)
    loops.push_back(argument.name);
  try {
    edit.region = fusedInto(Passes(edit.region), loops);
  } catch (const UserError &error) {
    throw UserError(ticked(step.str()) + ": " + error.what(), error.where, error.notes);
  }
}

/// Tiles the loops that have a size. Each statement, or loop that is not common, then runs through
/// the tile in turn.
void widenToTiles(Edit &edit) {
  Step tile{"tile", edit.arguments};
  std::erase_if(tile.arguments, [](const Argument &each) { return each.value.empty(); });
  if (tile.arguments.empty())
    return;
  applyStep(tile, edit.program, edit.tree);
  edit.replace(tile.arguments[0].name, [&](const Node &loop, const Path &) {
    std::map<size_t, Names> groups;
    const Node *last = nullptr;
    for (const Placed &placed : piecesIn(loop)) {
      const auto own = std::ranges::find_if(placed.loops, [&](const Node *inner) {
        return std::ranges::count(edit.arguments, inner->name, &Argument::name) == 0;
      });
      const Node *inner = own == placed.loops.end() ? nullptr : *own;
      const bool continues = inner != nullptr && inner == last;
      groups[groups.size() - (continues ? 1 : 0)].insert(placed.piece->statement.name);
      last = inner;
    }
    std::vector<Node> parts;
    parts.reserve(groups.size());
    for (const auto &group : groups)
      parts.push_back(filtered(
          loop, [&](const Piece &piece) { return group.second.contains(piece.statement.name); }));
    return parts;
  });
}

} // namespace

extern const Rule fuseTilesRule = {
    .name = "fuse_tiles",
    .forms = "`fuse_tiles(i#2:32, j#2:32)` or `fuse_tiles(i#2, j#2)`",
    .meaning = "Computes this nest, and those that follow and share its arrays, a tile at a time "
               "inside the named loops; without sizes, an element at a time. Loops join where they "
               "step through an array alike. An array that nothing else reads shrinks to a tile, a "
               "row or a scalar, called `t_part`.",
    .example = "fuse_tiles(i#2:32)",
    .before = "for (i...) t[i] = f(a[i]); // t is not read later\n"
              "for (i...) b[i] = g(t[i]);",
    .after = "for (i_tile...) {\n"
             "  for (i...) t_part[i - i_tile] = f(a[i]);\n"
             "  for (i...) b[i] = g(t_part[i - i_tile]);\n"
             "}",
    .editTree = widenToTiles,
    .editRegion = fuseElements,
};

} // namespace renest
