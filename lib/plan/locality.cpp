// Plans that change only the order in which memory is swept.
#include "plan/strategies.h"

#include <algorithm>
#include <array>

namespace renest {
namespace {

/// The deepest piece of a nest.
std::string deepestIn(const Node &nest) {
  const std::vector<Placed> pieces = piecesIn(nest);
  const auto depth = [](const Placed &each) { return each.loops.size(); };
  return std::ranges::max_element(pieces, {}, depth)->piece->statement.name;
}

/// The loop that steps through the rows of a matrix which the kernel sweeps once.
std::optional<std::string> rowLoopOf(const Kernel &kernel, const std::string &array) {
  for (const Operand &operand : kernel.operands)
    if (operand.access.array == array && kernel.loops.size() == 2)
      for (const size_t row : {0, 1})
        if (operand.strideAlong(kernel.loops[row]) == Stride::Other &&
            operand.strideAlong(kernel.loops[1 - row]) == Stride::Unit)
          return kernel.loops[row];
  return {};
}

} // namespace

bool blockForCache(Draft &draft, const Kernel &kernel, const Machine &machine) {
  const size_t depth = kernel.loops.size();
  if (depth < 3)
    return false;
  const std::string &outer = kernel.loops[depth - 3];
  const std::string &middle = kernel.loops[depth - 2];
  const auto isReread = [&](const Operand &each) {
    return !each.dependsOn(outer) && each.dependsOn(middle) &&
           each.strideAlong(kernel.innermost()) == Stride::Unit;
  };
  if (!kernel.reductions.contains(middle) || kernel.chains.contains(kernel.innermost()) ||
      std::ranges::none_of(kernel.operands, isReread))
    return false;
  constexpr int64_t typicalRow = 1024;
  return draft.attempt([&](Draft &trial) {
    trial.add("strip_mine", {kernel.name},
              {sized(middle, std::max<int64_t>(
                                 machine.l2Bytes / 4 / (typicalRow * kernel.elementBytes), 8))});
    trial.add("interchange", {kernel.name},
              {{trial.loopAround(kernel.name, middle)->tile}, {outer}});
    trial.add("vectorize", {kernel.name}, {{kernel.innermost()}});
  });
}

bool sweepRows(Draft &draft, const Kernel &kernel) {
  constexpr int64_t longLoop = 64;
  constexpr int64_t strip = 256;
  const auto jumps = [&](const std::string &loop) {
    return std::ranges::any_of(kernel.operands,
                               [&](const Operand &each) { return each.jumpsAlong(loop); });
  };
  if (!jumps(kernel.innermost()) || kernel.trips.at(kernel.innermost()) < longLoop ||
      kernel.hasLibraryCall)
    return false;
  for (auto loop = kernel.loops.rbegin(); loop != kernel.loops.rend(); ++loop) {
    const auto moves = [&](const Operand &each) {
      return each.strideAlong(kernel.innermost()) != Stride::Other || each.dependsOn(*loop);
    };
    if (jumps(*loop) || kernel.trips.at(*loop) < longLoop ||
        !std::ranges::all_of(kernel.operands, moves))
      continue;
    std::vector<Argument> order;
    for (auto inner = loop.base(); inner != kernel.loops.end(); ++inner)
      order.push_back({*inner});
    order.push_back({*loop});
    // Temporaries need a copy for each iteration that has been sunk.
    return std::ranges::any_of(std::array{false, true}, [&](bool inStrips) {
      return draft.attempt([&](Draft &trial) {
        if (inStrips)
          trial.add("strip_mine", {kernel.name}, {sized(*loop, strip)});
        trial.add("interchange", {kernel.name}, order);
      });
    });
  }
  return false;
}

bool separateSums(Draft &draft, const Kernel &kernel) {
  const auto isSum = [](const Operand &each) { return each.isRead && each.isWritten; };
  for (const std::string &piece : kernel.pieces) {
    const std::string target = draft.find(piece).piece->statement.target.str();
    const auto own = std::ranges::find(kernel.operands, target,
                                       [](const Operand &each) { return each.access.str(); });
    const std::string &inner = kernel.innermost();
    if (own == kernel.operands.end() || !isSum(*own) || own->isTemporary ||
        !own->dependsOn(inner) ||
        std::ranges::none_of(kernel.loops,
                             [&](const std::string &loop) {
                               return kernel.reductions.contains(loop) && !own->dependsOn(loop);
                             }) ||
        std::ranges::none_of(kernel.operands, [&](const Operand &each) {
          return isSum(each) && !each.dependsOn(inner);
        }))
      continue;
    // Two sweeps of one matrix keep their rows together; deeper nests have tiles of their own.
    const std::string &loop = kernel.loops.size() == 2 ? inner : kernel.loops[0];
    return draft.attempt([&](Draft &trial) { trial.add("distribute", {piece}, {{loop}}); });
  }
  return false;
}

bool gatherSums(Draft &draft, const Kernel &kernel) {
  const auto isWritten = [](const Operand &each) { return each.isWritten; };
  if (kernel.loops.size() < 2 || std::ranges::count_if(kernel.operands, isWritten) != 1)
    return false;
  const Operand &sum = *std::ranges::find_if(kernel.operands, isWritten);
  const std::string &inner = kernel.innermost();
  const std::string &outer = kernel.loops[kernel.loops.size() - 2];
  const auto isUpward = [&](const std::string &loop) {
    return sum.strideAlong(loop) == Stride::Unit &&
           sum.access.subscripts.back().slope(loop) == Poly(1);
  };
  return sum.isRead && !sum.isTemporary && isUpward(inner) && isUpward(outer) &&
         draft.attempt([&](Draft &trial) {
           trial.add("skew", {kernel.name}, {{inner}, sized(outer, 1)});
           trial.add("interchange", {kernel.name}, {{inner}, {outer}});
         });
}

bool fusePasses(Draft &draft) {
  const std::vector<Node> &nests = draft.tree().body;
  if (nests.size() != 2 || nests[0].isLeaf() || nests[1].isLeaf())
    return false;
  const Kernel first(draft, deepestIn(nests[0]));
  const Kernel second(draft, deepestIn(nests[1]));
  for (const Operand &operand : first.operands) {
    const auto firstRows = rowLoopOf(first, operand.access.array);
    const auto secondRows = rowLoopOf(second, operand.access.array);
    if (!firstRows || !secondRows)
      continue;
    return draft.attempt([&](Draft &trial) {
      for (const auto &[kernel, rows] :
           {std::pair(&first, *firstRows), std::pair(&second, *secondRows)})
        if (rows == kernel->innermost())
          trial.add("interchange", {kernel->name}, {{rows}, {kernel->loops[0]}});
      trial.add("fuse", {first.name}, {{*firstRows}, {*secondRows}});
    });
  }
  return false;
}

} // namespace renest
