// Index-set splitting for kernels that read what earlier tiles of the same nest wrote.
#include "plan/strategies.h"

#include "analysis/legality.h"

#include <algorithm>

namespace renest {
namespace {

/// -1 if the reduction stays at or below the loop, 1 if at or above, else 0.
int sideOf(const Kernel &kernel, const std::string &reduction, const std::string &loop) {
  const Set domain(kernel.domain);
  const Poly gap = Poly::variable(reduction) - Poly::variable(loop);
  if (domain.implies(atMost(gap, 0)))
    return -1;
  return domain.implies(atLeast(gap, 0)) ? 1 : 0;
}

std::vector<std::string> namesIn(const Node &node) {
  std::vector<std::string> names;
  for (const Placed &placed : piecesIn(node))
    names.push_back(placed.piece->statement.name);
  return names;
}

} // namespace

std::vector<std::string> companionsOf(const Draft &draft, const std::string &piece,
                                      const std::string &top) {
  const Path own = draft.find(piece).loops;
  const Node *outermost = draft.loopAround(piece, top);
  std::vector<std::string> names;
  for (const Placed &placed : piecesIn(draft.tree()))
    if (std::ranges::count(placed.loops, outermost) > 0 &&
        std::ranges::count(own, placed.loops.back()) > 0)
      names.push_back(placed.piece->statement.name);
  return names;
}

bool isSolve(const Draft &draft, const Kernel &kernel, const std::vector<std::string> &loops) {
  if (kernel.reductions.size() != 1)
    return false;
  const std::string &reduction = *kernel.reductions.begin();
  const auto isWritten = [&](const Operand &operand) {
    return operand.dependsOn(reduction) &&
           std::ranges::any_of(usesOfArray(draft.program(), operand.access.array), &Use::isWrite);
  };
  return std::ranges::any_of(kernel.operands, isWritten) &&
         std::ranges::any_of(
             loops, [&](const std::string &loop) { return sideOf(kernel, reduction, loop) != 0; });
}

std::string cutAtTiles(Draft &draft, const Kernel &kernel, const std::vector<std::string> &tiled) {
  const std::string &reduction = *kernel.reductions.begin();
  std::string piece = kernel.name;
  for (const std::string &name : tiled) {
    const int side = sideOf(kernel, reduction, name);
    const Node &loop = *draft.loopAround(piece, name);
    const Poly lowest = Poly::variable(loop.tile) - (loop.descending ? loop.size - 1 : 0);
    const Poly at = side < 0 ? lowest : lowest + loop.size;
    const Condition isLow = below(Poly::variable(reduction), at);
    const Set domain(draft.find(piece).piece->statement.scope.domain && lanesRange());
    if (side == 0 || domain.implies(side < 0 ? isLow : !isLow) ||
        domain.implies(side < 0 ? !isLow : isLow))
      continue;
    const bool isFirst = (side < 0) != draft.loopAround(piece, reduction)->descending;
    draft.add("split", {piece}, {sized(reduction, at)});
    piece += isFirst ? "a" : "b";
  }
  return piece;
}

void makePerfect(Draft &draft, const Kernel &kernel, const std::string &outer,
                 const std::string &inner) {
  while (true) {
    const Path path = draft.find(kernel.name).loops;
    const auto host = std::ranges::find(path, inner, &Node::name);
    if (host == path.begin() || host[-1]->body.size() == 1 ||
        kernel.depthOf(outer) > kernel.depthOf(inner))
      return;
    const std::vector<Node> &siblings = host[-1]->body;
    const bool isBefore = *host != siblings.data();
    const Node &other = (*host)[isBefore ? -1 : 1];
    // A loop that holds another continues the range; anything else is one more iteration.
    if (!loopNamesIn(other).empty() && !isBefore) {
      draft.add("fuse", {kernel.name}, {{inner}, {other.name}});
      continue;
    }
    Names around;
    for (auto loop = path.begin(); loop != host; ++loop)
      around.insert((*loop)->name);
    const Set iterations = iterationsOf(**host, around);
    const auto bounds = boundsOf(iterations, inner, iterations.without({inner}));
    if (!bounds || !loopNamesIn(other).empty())
      throw UserError("not a factorization");
    std::vector<std::string> beside;
    for (const Node &each : siblings)
      if ((isBefore ? &each < *host : &each > *host) && loopNamesIn(each).empty())
        std::ranges::copy(namesIn(each), std::back_inserter(beside));
    draft.add(
        "embed", beside,
        {sized(inner, isBefore != (*host)->descending ? bounds->lower - 1 : bounds->upper + 1)});
  }
}

} // namespace renest
