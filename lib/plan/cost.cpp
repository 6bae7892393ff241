#include "plan/cost.h"

#include <algorithm>

namespace renest {
namespace {

constexpr double vectorBytes = 32;
constexpr double jammedRows = 6;
/// Fewer contiguous elements fill neither a cache line nor a transpose.
constexpr int64_t shortestRow = 8;

// Cycles.
constexpr double operation = 0.3;
constexpr double division = 4;
constexpr double libraryCall = 15;
constexpr double load = 0.6;
constexpr double stridedLoad = 2.5;
constexpr double transposedLoad = 2.5;
constexpr double gatheredLane = 1.2;
constexpr double floatLatency = 3.5;
constexpr double divisionLatency = 14;

double arithmetic(const Kernel &kernel) {
  return operation * kernel.operations + (kernel.hasDivision ? division : 0) +
         (kernel.hasSquareRoot ? 2 * division : 0);
}

double lanesIn(const Kernel &kernel) { return std::max(1.0, vectorBytes / kernel.elementBytes); }

double operandCost(const Kernel &kernel, const Mapping &mapping, const Operand &operand) {
  const Stride stride = operand.strideAlong(mapping.lanes);
  const double times = operand.isRead && operand.isWritten ? 2 : 1;
  if (!isStreamed(operand, sequentialLoops(kernel, mapping)) && !kernel.reductions.empty() &&
      !kernel.reductions.contains(mapping.lanes))
    return stride == Stride::Other ? 0.1 : 0;
  if (stride == Stride::None)
    return load / 4;
  const bool isShared =
      !mapping.rows.empty() && !operand.dependsOn(mapping.rows) && operand.isPackable;
  if (isShared)
    return (stride == Stride::Unit ? 1 : 1.2) * load / jammedRows;
  if (stride == Stride::Unit)
    return times * load;
  const bool transposes = operand.isPackable && contiguousLoop(kernel, operand);
  return (operand.isWritten ? 1.2 : 1) * times *
         (transposes ? transposedLoad : gatheredLane * lanesIn(kernel));
}

double costOf(const Kernel &kernel, const Mapping &mapping) {
  const std::string &lanes = mapping.lanes;
  double cycles = arithmetic(kernel) + (kernel.hasLibraryCall ? libraryCall * lanesIn(kernel) : 0);
  for (const Operand &operand : kernel.operands)
    cycles += operandCost(kernel, mapping, operand);
  cycles += kernel.bordered.contains(lanes) ? 0.15 : 0;
  cycles += kernel.irregular.contains(lanes) ? 2 * lanesIn(kernel) : 0;
  // Among equals, keep to the order of the source.
  cycles += 0.002 * static_cast<double>(kernel.loops.size() - kernel.depthOf(lanes));
  cycles += mapping.rows.empty()
                ? 0
                : 0.001 * static_cast<double>(kernel.loops.size() - kernel.depthOf(mapping.rows));
  const bool isShort = static_cast<double>(kernel.trips.at(lanes)) < 2 * lanesIn(kernel);
  return isShort ? 2 * cycles : cycles / lanesIn(kernel);
}

bool isChain(const Kernel &kernel) {
  const std::string &inner = kernel.innermost();
  return kernel.chains.contains(inner) && (kernel.isFloating || !kernel.reductions.contains(inner));
}

/// Whether an iteration reads what its neighbour along that loop has just written.
bool readsNeighbour(const Kernel &kernel, const std::string &loop) {
  for (const Operand &written : kernel.operands)
    for (const Operand &read : kernel.operands)
      for (const int64_t step : {-2, -1, 1, 2})
        if (written.isWritten && read.isRead && written.dependsOn(loop) &&
            written.access.substitute({{loop, Poly::variable(loop) + step}}).str() ==
                read.access.str())
          return kernel.chains.contains(loop);
  return false;
}

/// Whether the loop is one side of a window that slides over an image, and so is short.
bool isWindow(const Kernel &kernel, const std::string &loop) {
  return kernel.reductions.size() > 1 && kernel.reductions.contains(loop) &&
         std::ranges::any_of(kernel.operands, [&](const Operand &each) {
           return std::ranges::any_of(kernel.loops, [&](const std::string &other) {
             return other != loop && each.movesAlike(loop, other);
           });
         });
}

/// Loading lanes one by one pays only where it breaks a chain, or feeds a square root.
bool gathersInVain(const Kernel &kernel, const std::string &lanes) {
  return (lanes == kernel.innermost() || kernel.chains.empty() ||
          kernel.trips.at(kernel.innermost()) < shortestRow) &&
         !kernel.hasSquareRoot && std::ranges::any_of(kernel.operands, [&](const Operand &each) {
           return each.strideAlong(lanes) == Stride::Other &&
                  !(each.isPackable && contiguousLoop(kernel, each));
         });
}

/// Whether rows share an operand's vectors, and the sums that they feed can stay in registers.
bool sharesLoads(const Kernel &kernel, const Mapping &mapping) {
  const std::vector<std::string> sequential = sequentialLoops(kernel, mapping);
  if (kernel.reductions.empty() || kernel.reductions.contains(mapping.lanes) ||
      kernel.reductions.contains(mapping.rows) || kernel.trips.at(mapping.rows) < 4)
    return false;
  const auto isAccumulated = [&](const Operand &each) {
    return !each.isWritten || each.dependsOn(mapping.rows);
  };
  return std::ranges::all_of(kernel.operands, isAccumulated) &&
         std::ranges::any_of(kernel.operands, [&](const Operand &each) {
           return each.dependsOn(mapping.lanes) && !each.dependsOn(mapping.rows) &&
                  isStreamed(each, sequential) && each.isPackable;
         });
}

} // namespace

std::vector<std::string> sequentialLoops(const Kernel &kernel, const Mapping &mapping) {
  std::vector<std::string> loops;
  for (const std::string &loop : kernel.loops) {
    const bool isInside = kernel.depthOf(loop) > kernel.depthOf(mapping.lanes);
    if (loop != mapping.lanes && loop != mapping.rows &&
        (kernel.reductions.contains(loop) || (isInside && kernel.chains.contains(loop))))
      loops.push_back(loop);
  }
  return loops;
}

bool isStreamed(const Operand &operand, const std::vector<std::string> &sequential) {
  return std::ranges::any_of(sequential,
                             [&](const std::string &loop) { return operand.dependsOn(loop); });
}

std::optional<std::string> contiguousLoop(const Kernel &kernel, const Operand &operand) {
  for (auto loop = kernel.loops.rbegin(); loop != kernel.loops.rend(); ++loop)
    if (operand.strideAlong(*loop) == Stride::Unit && kernel.trips.at(*loop) >= shortestRow)
      return *loop;
  return {};
}

bool compilersVectorize(const Kernel &kernel) {
  const std::string &inner = kernel.innermost();
  const auto isStrided = [&](const Operand &each) {
    return each.strideAlong(inner) == Stride::Other;
  };
  return !isChain(kernel) && !kernel.hasSquareRoot && !kernel.hasLibraryCall &&
         !kernel.hasOpaqueValues && !kernel.hasConditionalStore &&
         !kernel.bordered.contains(inner) && !kernel.irregular.contains(inner) &&
         !kernel.clamped.contains(inner) &&
         static_cast<double>(kernel.trips.at(inner)) >= lanesIn(kernel) &&
         !isWindow(kernel, inner) && std::ranges::none_of(kernel.operands, isStrided);
}

double compilerCost(const Kernel &kernel) {
  const std::string &inner = kernel.innermost();
  double cycles = arithmetic(kernel);
  for (const Operand &operand : kernel.operands) {
    const Stride stride = operand.strideAlong(inner);
    const bool missesCache = stride == Stride::Other && contiguousLoop(kernel, operand);
    if (stride != Stride::None)
      cycles += (operand.isRead && operand.isWritten ? 2 : 1) * (missesCache ? stridedLoad : load);
  }
  if (compilersVectorize(kernel))
    return cycles / lanesIn(kernel);
  const double latency =
      (kernel.isFloating ? floatLatency : 1) + (kernel.hasDivision ? divisionLatency : 0);
  return std::max(cycles, isChain(kernel) ? latency : 0) +
         (kernel.hasLibraryCall ? libraryCall : 0);
}

std::vector<Mapping> mappingsOf(const Kernel &kernel) {
  std::vector<Mapping> mappings;
  for (const std::string &lanes : kernel.loops) {
    const auto dependsOnIt = [&](const Operand &each) { return each.dependsOn(lanes); };
    const bool isExactSum =
        lanes == kernel.innermost() && !kernel.hasOrderedSum && !isWindow(kernel, lanes);
    if (kernel.hasOpaqueValues || kernel.guarded.contains(lanes) ||
        std::ranges::none_of(kernel.operands, dependsOnIt) ||
        (kernel.reductions.contains(lanes) && !isExactSum) || readsNeighbour(kernel, lanes))
      continue;
    for (const std::string &rows : kernel.loops) {
      Mapping mapping{lanes, rows == lanes ? "" : rows};
      if (rows == lanes ? gathersInVain(kernel, lanes) : !sharesLoads(kernel, mapping))
        continue;
      mapping.cost = costOf(kernel, mapping);
      mappings.insert(std::ranges::upper_bound(mappings, mapping.cost, {}, &Mapping::cost),
                      mapping);
    }
  }
  return mappings;
}

} // namespace renest
