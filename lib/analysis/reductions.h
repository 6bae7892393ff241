#pragma once

#include "analysis/uses.h"

namespace renest {

/// A statement `total = total op term` whose result does not depend on the order of the terms.
struct Reduction {
  /// A C operator, or `<` for a minimum and `>` for a maximum.
  std::string op;
  ExprPtr term;
};

/// Only integers qualify: floating-point sums round, and minima see NaN and the sign of zero.
std::optional<Reduction> exactReductionOf(const Statement &statement);

} // namespace renest
