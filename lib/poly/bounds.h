// What a set says about one variable or one expression.
#pragma once

#include "model/expr.h"
#include "poly/set.h"

namespace renest {

/// Inclusive.
struct Bounds {
  Poly lower;
  Poly upper;

  Condition contain(const Poly &value) const;
  Condition isNotEmpty() const;
};

/// Bounds on `variable`, in terms of the set's other variables, wherever `known` holds.
/// They are exact for a convex set. Nothing if it is unbounded.
std::optional<Bounds> boundsOf(const Set &set, const std::string &variable, const Set &known);

/// The bounds that one linear constraint puts on a variable.
std::optional<Poly> lowerBoundIn(const Condition &constraint, const std::string &variable);
std::optional<Poly> upperBoundIn(const Condition &constraint, const std::string &variable);

/// Whether it is a sum of products of factors that cannot be negative.
bool isNonNegative(const Poly &poly, const Set &known);

/// Resolves the choices (min, max, `?:`, tests) that `known` decides.
Poly simplified(const Poly &poly, const Set &known);
ExprPtr simplified(const ExprPtr &expr, const Set &known);
Access simplified(const Access &access, const Set &known);

/// The test under which a Min, Max or Select is its first arm, and the two arms.
struct Choice {
  Condition test;
  Poly then;
  Poly otherwise;
};
std::optional<Choice> choiceOf(const Atom &atom);

} // namespace renest
