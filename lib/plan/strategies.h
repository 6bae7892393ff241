// The ways in which the planner speeds a kernel up. Each extends the draft, or returns false and
// leaves it as it was.
#pragma once

#include "plan/cost.h"
#include "plan/options.h"

namespace renest {

/// Rows by vectors of sums in registers, with the shared operands packed.
bool tileForRegisters(Draft &draft, const Kernel &kernel, const Mapping &mapping,
                      const Machine &machine);
/// One loop's iterations side by side, transposing the operands that are strided along it.
bool runSideBySide(Draft &draft, const Kernel &kernel, const Mapping &mapping,
                   const Machine &machine);
/// Blocks a reduction, so that the rows which every outer iteration reads stay in cache.
bool blockForCache(Draft &draft, const Kernel &kernel, const Machine &machine);
/// Where vectors cannot help, at least sweeps the arrays along their rows.
bool sweepRows(Draft &draft, const Kernel &kernel);
/// Parts sums that accumulate across different loops, since no one order suits both.
bool separateSums(Draft &draft, const Kernel &kernel);
/// Turns a sum that each term is scattered to, as in `c[i + j] += ...`, into one that gathers.
bool gatherSums(Draft &draft, const Kernel &kernel);
/// Makes two nests that sweep the same matrix share one pass over its rows.
bool fusePasses(Draft &draft);
/// Interleaves independent recurrences as scalars, where vectors would need many transposes.
bool jamRows(Draft &draft, const Kernel &kernel, const Mapping &mapping);
/// Skews and jams rows, so that their recurrences overlap.
bool overlapRecurrences(Draft &draft, const Kernel &kernel);
/// Takes several time steps of a stencil while its rows are in cache.
bool tileTime(Draft &draft, const Kernel &kernel, const Machine &machine);

/// Puts the outermost loops that allow it, and have enough iterations, on OpenMP threads.
bool shareAmongThreads(Draft &draft);
/// Splits the floating-point sums that have nothing better to run beside. They follow `first`.
Steps reassociatingSteps(const Region &region, const Steps &first);

/// The kernel's pieces, and those that stand directly in the loops from `top` down to it.
std::vector<std::string> companionsOf(const Draft &draft, const std::string &piece,
                                      const std::string &top);

/// In a solve or a factorization, only the terms from outside a tile are independent across it.
/// Cuts the kernel's reduction at the tiles of those loops, and returns the independent piece.
std::string cutAtTiles(Draft &draft, const Kernel &kernel, const std::vector<std::string> &tiled);
/// Whether the kernel sums over a triangle of an array that the nest also writes.
bool isSolve(const Draft &draft, const Kernel &kernel, const std::vector<std::string> &loops);
/// Moves all that stands beside the inner of two loops into it, so that both can be tiled.
void makePerfect(Draft &draft, const Kernel &kernel, const std::string &outer,
                 const std::string &inner);

} // namespace renest
