// A term as a product.
#pragma once

#include "model/expr.h"

namespace renest {

struct Factors {
  /// Those that name no counter and read no memory, multiplied. Null for one.
  ExprPtr scale;
  std::vector<ExprPtr> varying;
};

/// Looks through products and negations, but not through conversions.
Factors factorsOf(const ExprPtr &term);

/// In these two, null stands for one.
ExprPtr times(const ExprPtr &a, const ExprPtr &b);
ExprPtr negated(const ExprPtr &scale, const Type &type);
ExprPtr withoutCasts(const ExprPtr &expr);
/// `fma(a, b, c)` as `c + a * b`, which rounds twice.
ExprPtr withoutFma(const ExprPtr &expr);
bool isZero(const ExprPtr &expr);

} // namespace renest
