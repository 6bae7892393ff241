// Reads C's integer expressions as polynomials, and says when that reading is right.
#pragma once

#include "frontend/builder/scalars.h"

namespace renest::builder {

struct IndexForm {
  Poly poly;
  /// The form is right only where this holds. It never depends on data.
  Condition provided;
  /// The value equals `poly` only modulo the size of its type.
  bool mayWrap = false;
};

struct TestForm {
  Condition test;
  Condition provided;
};

/// Whatever is not a polynomial becomes a Value atom.
IndexForm modularForm(const ExprPtr &integer);
/// Never has `mayWrap`.
IndexForm exactForm(const ExprPtr &integer);
/// Nothing if the test depends on data.
std::optional<TestForm> testForm(const ExprPtr &test);

bool hasData(const Poly &poly);
/// Whether an integer or Bool expression depends only on counters and integer invariants.
bool isIndexLike(const ExprPtr &expr);
Condition fits(const Poly &poly, const Type &type);
Poly selectOn(const Condition &test, const Poly &then, const Poly &otherwise);
bool allPolys(const Condition &condition, const std::function<bool(const Poly &)> &holds);
/// Whether it is piecewise affine in the variables that `varies` accepts.
bool isAffine(const Poly &poly, const std::function<bool(const Names &)> &varies);
/// Whether loop bounds derived from it could overflow.
bool hasLargeCoefficient(const Poly &poly);

} // namespace renest::builder
