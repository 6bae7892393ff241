#pragma once

#include "poly/set.h"

namespace renest {

/// A conjunction whose simple equalities are solved as they come. That answers most questions
/// about dependences outright, and leaves isl smaller sets for the rest.
class Equations {
public:
  explicit Equations(const Condition &affine) { add(affine); }

  void add(const Condition &affine);
  /// In terms of the variables that are left.
  Poly reduced(const Poly &poly) const { return poly.substitute(solved_); }
  /// Whether it is false on its face.
  bool isContradictory() const { return rest_.isFalse(); }
  /// Whether one constraint by itself says that this is not negative.
  bool states(const Poly &nonNegative) const;
  /// Exact.
  bool allows(const Condition &affine) const;

private:
  Substitution solved_;
  Condition rest_;
};

} // namespace renest
