// The indices of an operand, as if its array had been declared with all its dimensions.
#pragma once

#include "structure/stages.h"

namespace renest {

/// `a[i * n + k]` and `a[i * 64 + k]` give (i, k). A window that slides by a stride stays one
/// coordinate, `step*row + dy`. A subscript that depends on data, or multiplies counters, is kept.
std::vector<Poly> coordinatesOf(const Access &access, const Stage &stage);

/// The variables that are not invariants.
Names countersOf(const Poly &poly);

} // namespace renest
