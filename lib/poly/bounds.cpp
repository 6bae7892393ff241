#include "poly/bounds.h"

#include <algorithm>

namespace renest {
namespace {

using Combine = Poly (*)(const Poly &, const Poly &);

void fold(std::optional<Poly> &total, const std::optional<Poly> &next, Combine combine) {
  if (next)
    total = total ? combine(*total, *next) : *next;
}

/// For `factor * x + rest >= 0`, with `sign * factor > 0`: the upper bound on `-sign * x`.
std::optional<Poly> boundIn(const Condition &constraint, const std::string &variable, int sign) {
  if (constraint.kind != Condition::AtLeastZero && constraint.kind != Condition::Zero)
    return {};
  const int64_t factor = constraint.poly.slope(variable).value_or(0).constant().value_or(0);
  const Poly rest = constraint.poly - factor * Poly::variable(variable);
  if (factor * sign > 0)
    return Poly::floorQuotient(rest, std::abs(factor));
  if (factor != 0 && constraint.kind == Condition::Zero)
    return Poly::floorQuotient(-rest, std::abs(factor));
  return {};
}

std::pair<std::optional<Poly>, std::optional<Poly>>
convexBounds(const Set &set, const std::string &variable, const Set &known) {
  std::optional<Poly> lower;
  std::optional<Poly> upper;
  for (const Condition &each : set.hull().given(known).condition().conjuncts()) {
    if (each.kind == Condition::Zero && each.poly.mentions(variable))
      return {lowerBoundIn(each, variable), upperBoundIn(each, variable)};
    fold(lower, lowerBoundIn(each, variable), Poly::max);
    fold(upper, upperBoundIn(each, variable), Poly::min);
  }
  return {lower, upper};
}

/// `poly >= 0`, with a min split into a conjunction so that sets stay convex.
Condition nonNegative(const Poly &poly) {
  for (const auto &[monomial, coefficient] : poly.terms())
    if (monomial.size() == 1 && monomial[0]->kind == (coefficient > 0 ? Atom::Min : Atom::Max)) {
      const Poly rest = poly - Poly(monomial, coefficient);
      return nonNegative(rest + coefficient * monomial[0]->operands[0]) &&
             nonNegative(rest + coefficient * monomial[0]->operands[1]);
    }
  return atLeast(poly, 0);
}

std::optional<bool> decided(const Condition &test, const Set &known) {
  if (!isAffine(test))
    return {};
  if (known.implies(test))
    return true;
  if (known.implies(!test))
    return false;
  return {};
}

/// C's division does where the numerator cannot be negative.
Poly withPlainDivisions(const Poly &poly, const Set &known) {
  return poly.mapAtoms([&](const AtomPtr &atom) -> Poly {
    if (atom->operands.empty())
      return {{atom}, 1};
    std::vector<Poly> operands = atom->operands;
    if (atom->kind == Atom::FloorQuotient && isAffine(operands[0]) &&
        known.implies(atLeast(operands[0], 0)))
      return Poly::quotient(operands[0], operands[1]);
    for (Poly &operand : operands)
      operand = withPlainDivisions(operand, known);
    return atom->with(operands);
  });
}

std::optional<bool> truthOf(const ExprPtr &expr) {
  if (expr->kind == Expr::Test && (expr->test.isTrue() || expr->test.isFalse()))
    return expr->test.isTrue();
  return {};
}

} // namespace

Condition Bounds::contain(const Poly &value) const {
  return nonNegative(value - lower) && nonNegative(upper - value);
}

Condition Bounds::isNotEmpty() const { return nonNegative(upper - lower); }

std::optional<Poly> lowerBoundIn(const Condition &constraint, const std::string &variable) {
  const auto bound = boundIn(constraint, variable, 1);
  return bound ? std::optional(-*bound) : std::nullopt;
}

std::optional<Poly> upperBoundIn(const Condition &constraint, const std::string &variable) {
  return boundIn(constraint, variable, -1);
}

std::optional<Bounds> boundsOf(const Set &set, const std::string &variable, const Set &known) {
  const Set convexKnown = known.hull();
  const Set points = set & convexKnown;
  if (points.isEmpty())
    return Bounds{0, -1};
  auto [lower, upper] = convexBounds(points, variable, convexKnown);
  // Pieces with unrelated bounds have none in common: take the loosest of them.
  const bool lacksLower = !lower;
  const bool lacksUpper = !upper;
  if (lacksLower || lacksUpper)
    for (const Set &piece : points.pieces()) {
      const auto [first, last] = convexBounds(piece, variable, convexKnown);
      if (!first || !last)
        return {};
      if (lacksLower)
        fold(lower, first, Poly::min);
      if (lacksUpper)
        fold(upper, last, Poly::max);
    }
  if (!lower || !upper)
    return {};
  // A convex set's bounds are already free of redundancy.
  const auto tidy = [&](const Poly &bound, bool isLoose) {
    return withPlainDivisions(isLoose ? simplified(bound, convexKnown) : bound, convexKnown);
  };
  return Bounds{tidy(*lower, lacksLower), tidy(*upper, lacksUpper)};
}

bool isNonNegative(const Poly &poly, const Set &known) {
  return std::ranges::all_of(poly.terms(), [&](const auto &term) {
    return term.second > 0 && std::ranges::all_of(term.first, [&](const AtomPtr &atom) {
             const Poly factor({atom}, 1);
             return isAffine(factor) && known.implies(atLeast(factor, 0));
           });
  });
}

std::optional<Choice> choiceOf(const Atom &atom) {
  const std::vector<Poly> &operands = atom.operands;
  switch (atom.kind) {
  case Atom::Min:
    return Choice{atMost(operands[0], operands[1]), operands[0], operands[1]};
  case Atom::Max:
    return Choice{atLeast(operands[0], operands[1]), operands[0], operands[1]};
  case Atom::Select:
    return Choice{atLeast(operands[0], 0), operands[1], operands[2]};
  default:
    return {};
  }
}

Poly simplified(const Poly &poly, const Set &known) {
  return poly.mapAtoms([&](const AtomPtr &atom) -> Poly {
    if (atom->operands.empty())
      return {{atom}, 1};
    Atom inner = *atom;
    for (Poly &operand : inner.operands)
      operand = simplified(operand, known);
    if (const auto choice = choiceOf(inner)) {
      if (const auto holds = decided(choice->test, known))
        return *holds ? choice->then : choice->otherwise;
      const Condition tie = equal(choice->then, choice->otherwise);
      if (atom->kind != Atom::Select && decided(!choice->test || tie, known).value_or(false))
        return choice->otherwise;
    }

    return atom->with(inner.operands);
  });
}

Access simplified(const Access &access, const Set &known) {
  Access result = access;
  for (Poly &subscript : result.subscripts)
    subscript = simplified(subscript, known);
  return result;
}

ExprPtr simplified(const ExprPtr &expr, const Set &known) {
  return mapNodes(expr, [&](const ExprPtr &node) {
    const auto first = node->operands.empty() ? std::nullopt : truthOf(node->operands[0]);
    if (node->kind == Expr::Load)
      return makeLoad(simplified(node->access, known));
    if (node->kind == Expr::Index)
      return makeIndex(simplified(node->index, known), node->type);
    if (node->kind == Expr::Test)
      if (const auto holds = decided(node->test, known))
        return makeTest(*holds ? Condition{} : Condition::never());
    if (first && node->kind == Expr::Select)
      return node->operands[*first ? 1 : 2];
    if (first && (node->text == "&&" || node->text == "||"))
      return node->operands[*first == (node->text == "&&") ? 1 : 0];
    return node;
  });
}

} // namespace renest
