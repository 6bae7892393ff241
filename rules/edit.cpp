#include "rules/edit.h"

#include <algorithm>

namespace renest {
namespace {

bool looksLikeStatement(const std::string &name) {
  return name.size() >= 2 && name[0] == 'S' &&
         std::isdigit(static_cast<unsigned char>(name[1])) != 0;
}

using Replace = std::function<std::vector<Node>(Node, const Path &)>;

void replaceBelow(Node &node, Path &outer, const std::function<bool(const Node &)> &matches,
                  const Replace &with) {
  std::vector<Node> body;
  for (Node &child : node.body) {
    if (matches(child)) {
      std::ranges::move(with(std::move(child), outer), std::back_inserter(body));
      continue;
    }
    outer.push_back(&child);
    replaceBelow(child, outer, matches, with);
    outer.pop_back();
    body.push_back(std::move(child));
  }
  node.body = std::move(body);
}

} // namespace

bool covers(const std::string &statement, const std::string &piece) {
  return piece.starts_with(statement) &&
         std::isdigit(static_cast<unsigned char>(piece[statement.size()])) == 0;
}

Edit::Edit(const Step &step, const Program &program, Node &tree)
    : program(program), tree(tree), step_(step) {
  const Names loops = loopNamesIn(tree);
  for (const Argument &argument : step.arguments)
    if (arguments.empty() && argument.value.empty() && !argument.isQuoted &&
        looksLikeStatement(argument.name) && !loops.contains(argument.name) &&
        program.region.findArray(argument.name) == nullptr) {
      requireStatement(argument.name);
      statements.push_back(argument.name);
    } else {
      arguments.push_back(argument);
    }
}

void Edit::fail(const std::string &why) const { throw UserError(ticked(step_.str()) + ": " + why); }

void Edit::expect(bool isWellFormed) const {
  if (!isWellFormed)
    fail(std::string("this step is written ") + ruleNamed(step_.rule).forms);
}

std::string Edit::soleLoop() const {
  expect(arguments.size() == 1 && arguments[0].value.empty());
  return loop(arguments[0].name);
}

std::string Edit::loop(const std::string &name) const {
  const Names loops = loopNamesIn(tree);
  if (!loops.contains(name))
    fail("there is no loop " + ticked(name) + didYouMean(name, loops) + " The loops are " +
         joined(loops, ", "));
  return name;
}

void Edit::requireStatement(const std::string &name) const {
  Names known;
  for (const Placed &placed : piecesIn(tree)) {
    if (covers(name, placed.piece->statement.name))
      return;
    known.insert(placed.piece->statement.name);
  }
  fail("there is no statement " + ticked(name) + didYouMean(name, known) + " The statements are " +
       joined(known, ", "));
}

int64_t Edit::integer(const Argument &argument) const {
  expect(!argument.value.empty());
  const auto value = parsePoly(argument.value).constant();
  if (!value)
    fail(ticked(argument.value) + " is not an integer");
  return *value;
}

Poly Edit::size(const Argument &argument) const {
  constexpr int64_t largest = 1 << 20;
  expect(!argument.value.empty());
  Poly size = parsePoly(argument.value);
  const int64_t count = size.substitute({{lanesName, 1}}).constantTerm();
  if (count < 1 || count > largest || (size != count && size != count * Poly::variable(lanesName)))
    fail(ticked(argument.value) + " is not a size such as 32, or 2v for two vectors");
  return size;
}

Poly Edit::expression(const std::string &text, const Path &outer) const {
  Names known = {lanesName};
  for (const Node *each : outer)
    known.insert(each->name);
  for (const Invariant &invariant : program.region.invariants)
    if (invariant.pointerTypeText.empty() && invariant.type.isInteger())
      known.insert(invariant.name);
  Poly poly = parsePoly(text);
  const Names used = integersOf(program);
  for (const std::string &name : poly.variables())
    if (!known.contains(name) || (name != lanesName && isInvariant({name}) && !used.contains(name)))
      fail(ticked(name) +
           " is neither an outer loop nor a size that this nest's bounds or subscripts use");
  if (!isAffine(poly))
    fail(ticked(text) + " is not affine");
  return poly;
}

bool Edit::selects(const Piece &piece) const {
  return statements.empty() || std::ranges::any_of(statements, [&](const std::string &name) {
           return covers(name, piece.statement.name);
         });
}

bool Edit::selects(const Node &loop) const {
  return std::ranges::any_of(piecesIn(loop),
                             [&](const Placed &each) { return selects(*each.piece); });
}

void Edit::replace(const std::string &name, const Replace &with) {
  loop(name);
  bool isFound = false;
  Path outer;
  replaceBelow(
      tree, outer,
      [&](const Node &node) { return !node.isLeaf() && node.name == name && selects(node); },
      [&](Node node, const Path &around) {
        isFound = true;
        return with(std::move(node), around);
      });
  if (!isFound)
    fail("no loop " + ticked(name) + " is around " + joined(statements, ", "));
}

void Edit::change(const std::string &name, const std::function<void(Node &, const Path &)> &edit) {
  replace(name, [&](Node node, const Path &outer) {
    edit(node, outer);
    std::vector<Node> result;
    result.push_back(std::move(node));
    return result;
  });
}

void Edit::reorder(const std::function<void(const Piece &, Path &)> &edit) {
  Node root;
  Path previous;
  for (Placed &placed : piecesIn(tree)) {
    edit(*placed.piece, placed.loops);
    const auto shared = std::ranges::mismatch(placed.loops, previous).in1 - placed.loops.begin();
    Node *parent = &root;
    for (ptrdiff_t depth = 0; depth < std::ssize(placed.loops); ++depth) {
      if (depth >= shared)
        parent->body.push_back(placed.loops[depth]->around({}));
      parent = &parent->body.back();
    }
    parent->body.push_back(leafOf(*placed.piece));
    previous = placed.loops;
  }
  tree = std::move(root);
}

void Edit::requirePlain(const Node &loop) const {
  if (loop.kind == Node::Tile)
    fail(ticked(loop.name) + " is a tile loop; apply this step before tiling");
  if (loop.isLanes())
    fail(ticked(loop.name) + " is already vectorized or jammed; apply this step first");
}

std::string Edit::stripMine(const std::string &name, const Poly &size) {
  Names taken;
  for (const Placed &placed : piecesIn(tree))
    for (const Node *around : placed.loops)
      if (around->name == name && selects(*around))
        for (const Node *each : placed.loops)
          taken.insert(each->name);
  std::string tile = name + "_tile";
  for (int level = 2; taken.contains(tile) || isInvariant({tile}) || program.region.findArray(tile);
       ++level)
    tile = name + "_tile" + std::to_string(level);
  change(name, [&](Node &node, const Path &) {
    requirePlain(node);
    Node tiles{.kind = Node::Tile, .name = tile, .descending = node.descending, .size = size};
    std::swap(tiles.share, node.share);
    std::swap(tiles.processorText, node.processorText);
    std::swap(tiles.processorsText, node.processorsText);
    node.tile = tile;
    node.size = size;
    forEachPiece(node, [&](Piece &piece) {
      Condition &domain = piece.statement.scope.domain;
      domain = domain && insideTile(Poly::variable(name), tiles);
      piece.tiled[tile] = Poly::variable(name);
    });
    tiles.body.push_back(std::move(node));
    node = std::move(tiles);
  });
  return tile;
}

void Edit::sinkAsLanes(const std::string &name, Node::Kind kind) {
  change(name, [&](Node &node, const Path &) {
    requirePlain(node);
    node.kind = kind;
  });
  reorder([&](const Piece &, Path &loops) {
    const auto moved = std::ranges::find(loops, name, &Node::name);
    if (moved == loops.end() || (*moved)->kind != kind)
      return;
    const bool staysAboveVector = kind == Node::Jam && loops.back()->kind == Node::Vector;
    std::rotate(moved, moved + 1, loops.end() - (staysAboveVector ? 1 : 0));
  });
}

std::vector<Node> Edit::cut(const Node &loop, const Poly &at, const Path &outer) const {
  if (loop.kind == Node::Tile)
    requirePlain(loop);
  std::vector<Node> parts;
  for (const bool isFirst : {true, false}) {
    const Condition isLow = below(Poly::variable(loop.name), at);
    Node part = loop;
    forEachPiece(part, [&](Piece &piece) {
      Condition &domain = piece.statement.scope.domain;
      domain = domain && (isFirst != loop.descending ? isLow : !isLow);
      piece.statement.name += isFirst ? "a" : "b";
      for (const Node *each : outer)
        if (each->kind == Node::Tile && at.mentions(each->name))
          piece.cutAlong.insert(each->name);
    });
    part = filtered(part, [](const Piece &piece) {
      return !Set(piece.statement.scope.domain && lanesRange()).isEmpty();
    });
    if (!part.body.empty())
      parts.push_back(std::move(part));
  }
  return parts;
}

Bounds Edit::boundsOfLoop(const Node &loop, const Path &outer) const {
  Names names;
  for (const Node *each : outer)
    names.insert(each->name);
  const Set iterations = iterationsOf(loop, names);
  const auto bounds = boundsOf(iterations, loop.name, iterations.without({loop.name}));
  if (!bounds)
    fail("the bounds of " + ticked(loop.name) + " are not known");
  return *bounds;
}

} // namespace renest
