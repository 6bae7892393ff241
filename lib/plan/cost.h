// The cost model: cycles for one iteration of a kernel, on a core with 32-byte vectors.
#pragma once

#include "plan/kernel.h"

namespace renest {

/// Which loop's iterations share a vector, and which loop's, if any, share its loads.
struct Mapping {
  std::string lanes;
  std::string rows;
  double cost = 0;
};

bool compilersVectorize(const Kernel &kernel);
/// What a good compiler makes of the loops as they stand.
double compilerCost(const Kernel &kernel);
/// Cheapest first.
std::vector<Mapping> mappingsOf(const Kernel &kernel);

/// The loops that would run inside a register tile: those inside the lanes, and the reductions.
std::vector<std::string> sequentialLoops(const Kernel &kernel, const Mapping &mapping);
/// Whether the operand changes in those loops, and so is loaded again in each iteration.
bool isStreamed(const Operand &operand, const std::vector<std::string> &sequential);
/// A loop along which the operand is contiguous, if any.
std::optional<std::string> contiguousLoop(const Kernel &kernel, const Operand &operand);

} // namespace renest
