#include "rules/edit.h"

#include <utility>

namespace renest {
namespace {

Names temporariesIn(const Program &program, const Node &node) {
  Names names;
  for (const Placed &placed : piecesIn(node))
    for (const Use &use : usesOf(placed.piece->statement))
      if (program.privateLoops.contains(use.access.array))
        names.insert(use.access.array);
  return names;
}

std::vector<Node> loopForEachPart(const Program &program, const Node &loop) {
  std::map<std::string, size_t> lastUser;
  for (size_t at = 0; at < loop.body.size(); ++at)
    for (const std::string &name : temporariesIn(program, loop.body[at]))
      lastUser[name] = at;
  std::vector<Node> loops;
  size_t joinedUntil = 0;
  for (size_t at = 0; at < loop.body.size(); ++at) {
    if (at == 0 || at > joinedUntil)
      loops.push_back(loop.around({}));
    loops.back().body.push_back(loop.body[at]);
    for (const std::string &name : temporariesIn(program, loop.body[at]))
      joinedUntil = std::max(joinedUntil, lastUser[name]);
  }
  return loops;
}

enum class Order : uint8_t { AsWritten, NamedFirst, NamedLast };

std::vector<Node> partNamed(const Edit &edit, const Node &loop, Order order) {
  std::map<int, Names> parts;
  int run = 0;
  bool wasNamed = false;
  for (const Placed &placed : piecesIn(loop)) {
    const bool isNamed = edit.selects(*placed.piece);
    run += isNamed != std::exchange(wasNamed, isNamed) ? 1 : 0;
    parts[order == Order::AsWritten ? run
                                    : static_cast<int>(isNamed == (order == Order::NamedLast))]
        .insert(placed.piece->statement.name);
  }
  std::vector<Node> loops;
  loops.reserve(parts.size());
  for (const auto &part : parts)
    loops.push_back(filtered(
        loop, [&](const Piece &piece) { return part.second.contains(piece.statement.name); }));
  return loops;
}

void apply(Edit &edit) {
  const std::string name = edit.soleLoop();
  if (edit.statements.empty()) {
    edit.replace(
        name, [&](const Node &loop, const Path &) { return loopForEachPart(edit.program, loop); });
    return;
  }
  // Fewest loops first. If no order is legal, the check explains why the written one is not.
  const Node before = edit.tree;
  for (const Order order : {Order::NamedFirst, Order::NamedLast, Order::AsWritten}) {
    edit.tree = before;
    edit.replace(name,
                 [&](const Node &loop, const Path &) { return partNamed(edit, loop, order); });
    if (order != Order::AsWritten && keepsOrder(edit.program, edit.tree))
      return;
  }
}

} // namespace

extern const Rule distributeRule = {
    .name = "distribute",
    .forms = "`distribute(i)` or `distribute(S2, i)`",
    .meaning = "Gives each part of the body a loop of its own; parts that share a temporary stay "
               "together. With statements, parts those from the rest.",
    .example = "distribute(i)",
    .before = "for (i...) { S1(i); S2(i); }",
    .after = "for (i...) S1(i);\n"
             "for (i...) S2(i);",
    .editTree = apply,
};

} // namespace renest
