// Which sums are best vectorized along their own loop, where the user allows another order.
#include "plan/strategies.h"

#include "analysis/reductions.h"

#include <algorithm>

namespace renest {
namespace {

/// Four vectors of 32 bytes hide the latency of an addition.
constexpr int64_t partialBytes = 128;

/// Whether side by side, the sums would need transposes, or there are no others to run beside.
bool isBestAlongItself(const Kernel &kernel) {
  const std::string &inner = kernel.innermost();
  const auto isStrided = [&](const std::string &loop) {
    return std::ranges::any_of(kernel.operands, [&](const Operand &each) {
      return each.dependsOn(inner) && each.strideAlong(loop) == Stride::Other;
    });
  };
  if (!kernel.isFloating || kernel.hasLibraryCall || kernel.hasOpaqueValues || isStrided(inner) ||
      kernel.trips.at(inner) < 2 * partialBytes / kernel.elementBytes)
    return false;
  return std::ranges::all_of(mappingsOf(kernel), [&](const Mapping &mapping) {
    return mapping.lanes == inner || (mapping.rows.empty() && isStrided(mapping.lanes));
  });
}

} // namespace

Steps reassociatingSteps(const Region &region, const Steps &first) {
  const Program program = programFor(region, first);
  const Draft draft(program, first);
  Steps steps;
  Names seen;
  for (const Placed &placed : piecesIn(draft.tree())) {
    if (placed.loops.empty() || !loopNamesIn(*placed.loops.back()).empty())
      continue;
    const std::string &loop = placed.loops.back()->name;
    if (!seen.insert(loop).second)
      continue;
    const auto sums = std::ssize(reductionsOver(program.region, loop));
    if (sums == 0)
      continue;
    if (const Kernel kernel(draft, placed.piece->statement.name); isBestAlongItself(kernel))
      steps.push_back({"split_reduction",
                       {sized(loop, partialBytes / (sums > 2 ? 2 : 1) / kernel.elementBytes)}});
  }
  return steps;
}

} // namespace renest
