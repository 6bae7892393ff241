#include "schedule/loop_tree.h"

#include <array>

namespace renest {
namespace {

void collectPieces(const Node &node, Path &path, std::vector<Placed> &found) {
  for (const Node &child : node.body) {
    if (child.isLeaf()) {
      found.push_back({&child.piece, path});
      continue;
    }
    path.push_back(&child);
    collectPieces(child, path, found);
    path.pop_back();
  }
}

void describeBody(const Node &node, const std::string &indent, std::string &text) {
  static const std::array kinds = {"", "for ", "tile ", "jam ", "vector ", "transposed "};
  for (const Node &child : node.body) {
    text += indent + kinds.at(child.kind) + child.name + child.piece.statement.name;
    for (const Pack &pack : child.packs)
      text += " pack " + pack.array;
    text += child.share == Node::Serial ? "\n" : " shared\n";
    describeBody(child, indent + "  ", text);
  }
}

} // namespace

bool Node::isRegisterTile() const {
  if (!isLanes() || size == 0)
    return false;
  if (kind != Vector)
    return true;
  constexpr int64_t mostVectors = 16;
  constexpr int64_t mostElements = 32;
  if (const auto elements = size.constant())
    return *elements <= mostElements && *elements % 2 == 0;
  return size.substitute({{lanesName, 1}}).constantTerm() <= mostVectors;
}

Node Node::around(std::vector<Node> other) const {
  return {kind,  name,    std::move(other), {},          descending,    size,
          tile,  unroll,  isCoalesced,      share,       processorText, processorsText,
          packs, buffers, winograd,         callsLibrary};
}

Node leafOf(Piece piece) { return {.kind = Node::Leaf, .piece = std::move(piece)}; }
Node leafOf(Statement statement) { return leafOf(Piece{.statement = std::move(statement)}); }

Node treeOf(const std::vector<Statement> &statements, const Region &region) {
  Node root;
  for (size_t origin = 0; origin < statements.size(); ++origin) {
    Piece piece{.statement = statements[origin], .origin = origin};
    Node *parent = &root;
    for (const std::string &loop : statements[origin].scope.loops) {
      piece.counters[loop] = Poly::variable(loop);
      if (parent->body.empty() || parent->body.back().name != loop)
        parent->body.push_back({.name = loop, .descending = region.findLoop(loop)->descending});
      parent = &parent->body.back();
    }
    piece.statement.scope.loops.clear();
    parent->body.push_back(leafOf(std::move(piece)));
  }
  return root;
}

std::vector<Placed> piecesIn(const Node &node) {
  if (node.isLeaf())
    return {{&node.piece, {}}};
  Path path;
  std::vector<Placed> found;
  collectPieces(node, path, found);
  return found;
}

void forEachPiece(Node &node, const std::function<void(Piece &)> &visit) {
  if (node.isLeaf())
    visit(node.piece);
  for (Node &child : node.body)
    forEachPiece(child, visit);
}

void forEachLoop(const Node &node, const std::function<void(const Node &)> &visit) {
  for (const Node &child : node.body)
    if (!child.isLeaf()) {
      visit(child);
      forEachLoop(child, visit);
    }
}

Names loopNamesIn(const Node &node) {
  Names names;
  forEachLoop(node, [&](const Node &loop) { names.insert(loop.name); });
  return names;
}

Node filtered(const Node &node, const std::function<bool(const Piece &)> &keep) {
  std::vector<Node> body;
  for (const Node &child : node.body) {
    if (child.isLeaf()) {
      if (keep(child.piece))
        body.push_back(child);
    } else if (Node rest = filtered(child, keep); !rest.body.empty()) {
      body.push_back(std::move(rest));
    }
  }
  return node.around(std::move(body));
}

Statement substituted(const Statement &statement, const Substitution &values) {
  Statement result = statement;
  result.scope.domain = statement.scope.domain.substitute(values);
  result.predicate = substitute(statement.predicate, values);
  result.target = statement.target.substitute(values);
  result.value = substitute(statement.value, values);
  return result;
}

void substitute(Piece &piece, const Substitution &values) {
  piece.statement = substituted(piece.statement, values);
  for (Substitution *table : {&piece.counters, &piece.tiled})
    for (auto &entry : *table)
      entry.second = entry.second.substitute(values);
}

void substitute(Node &node, const Substitution &values) {
  forEachPiece(node, [&](Piece &piece) { substitute(piece, values); });
}

Condition insideTile(const Poly &point, const Node &tileLoop) {
  const Poly offset = (point - Poly::variable(tileLoop.name)) * (tileLoop.descending ? -1 : 1);
  return atLeast(offset, 0) && below(offset, tileLoop.size);
}

std::string describe(const Node &root) {
  std::string text;
  describeBody(root, "", text);
  return text;
}

} // namespace renest
