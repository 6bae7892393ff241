#include "frontend/builder/indices.h"

#include <algorithm>
#include <bit>

namespace renest::builder {
namespace {

using MaybeForm = std::optional<IndexForm>;

/// Picks the representative whose constant is nearest to zero: `i + UINT_MAX` is `i - 1`.
IndexForm modulo(const Poly &poly, const Condition &provided, const Type &type) {
  if (type.bytes == 8) {
    const bool isPlain = type.kind == Type::Signed || poly.constant().value_or(-1) >= 0;
    return {poly, provided, !isPlain};
  }
  const int64_t constant = poly.constantTerm();
  if (poly.constant())
    return {static_cast<int64_t>(wrapped(constant, type)), provided, false};
  const auto nearest = static_cast<int64_t>(wrapped(constant, Type::integer(type.bytes)));
  return {poly - constant + nearest, provided, true};
}

IndexForm arithmetic(const Poly &poly, const Condition &provided, const Type &type) {
  return type.kind == Type::Unsigned ? modulo(poly, provided, type) : IndexForm{poly, provided};
}

/// The low bits of a sum or product depend only on those of its operands.
IndexForm ringOperand(const ExprPtr &expr) {
  return expr->type.kind == Type::Unsigned ? modularForm(expr) : exactForm(expr);
}

MaybeForm maskForm(const Expr &expr) {
  const IndexForm value = ringOperand(expr.operands[0]);
  const IndexForm mask = modularForm(expr.operands[1]);
  const auto known = mask.poly.constant();
  if (!known)
    return {};
  const auto bits = static_cast<int64_t>(wrapped(*known, Type::integer(expr.type.bytes)));
  const uint64_t size = static_cast<uint64_t>(bits < 0 ? ~bits : bits) + 1;
  if (!std::has_single_bit(size) || size > 1U << 30U)
    return {};
  const auto unit = static_cast<int64_t>(size);
  const Poly high = Poly::floorQuotient(value.poly, unit) * unit;
  const Condition provided = value.provided && mask.provided;
  return bits < 0 ? arithmetic(high, provided, expr.type) : IndexForm{value.poly - high, provided};
}

MaybeForm binaryForm(const Expr &expr) {
  const std::string &op = expr.text;
  if (op == "&")
    return maskForm(expr);
  const bool isRing = op == "+" || op == "-" || op == "*";
  const IndexForm a = isRing ? ringOperand(expr.operands[0]) : exactForm(expr.operands[0]);
  const IndexForm b = isRing ? ringOperand(expr.operands[1]) : exactForm(expr.operands[1]);
  const Condition provided = a.provided && b.provided;
  if (isRing) {
    const Poly result = op == "*" ? a.poly * b.poly : a.poly + (op == "+" ? b.poly : -b.poly);
    return arithmetic(result, provided, expr.type);
  }
  if (hasData(a.poly) || hasData(b.poly))
    return {};
  if (op == "/")
    return IndexForm{Poly::quotient(a.poly, b.poly), provided};
  if (op == "%")
    return IndexForm{Poly::remainder(a.poly, b.poly), provided};
  const int64_t shift = b.poly.constant().value_or(-1);
  if (shift < 0 || shift > 30)
    return {};
  if (op == "<<")
    return modulo(a.poly * (int64_t{1} << shift), provided, expr.type);
  if (op == ">>")
    return IndexForm{Poly::floorQuotient(a.poly, int64_t{1} << shift), provided};
  return {};
}

MaybeForm castForm(const Expr &expr) {
  const ExprPtr &operand = expr.operands[0];
  if (operand->type.kind == Type::Bool) {
    const auto form = testForm(operand);
    return form ? MaybeForm({selectOn(form->test, 1, 0), form->provided}) : std::nullopt;
  }
  if (!operand->type.isInteger())
    return {};
  const bool widens = expr.type.bytes > operand->type.bytes;
  IndexForm form = widens ? exactForm(operand) : modularForm(operand);
  if (widens && (expr.type.kind == Type::Signed || operand->type.kind == Type::Unsigned))
    return form;
  return modulo(form.poly, form.provided, expr.type);
}

MaybeForm selectForm(const Expr &expr) {
  const auto test = testForm(expr.operands[0]);
  if (!test)
    return {};
  const IndexForm a = exactForm(expr.operands[1]);
  const IndexForm b = exactForm(expr.operands[2]);
  // A load must stay behind the test that guards it.
  if (hasData(a.poly) || hasData(b.poly))
    return {};
  return IndexForm{selectOn(test->test, a.poly, b.poly),
                   test->provided && (!test->test || a.provided) && (test->test || b.provided)};
}

MaybeForm polynomialForm(const ExprPtr &expr) {
  switch (expr->kind) {
  case Expr::Literal:
    return arithmetic(static_cast<int64_t>(*literalValue(expr)), {}, expr->type);
  case Expr::Invariant:
    return IndexForm{Poly::variable(expr->text)};
  case Expr::Index:
    return IndexForm{expr->index};
  case Expr::Unary: {
    const IndexForm form = ringOperand(expr->operands[0]);
    return arithmetic(-form.poly - (expr->text == "~" ? 1 : 0), form.provided, expr->type);
  }
  case Expr::Binary:
    return binaryForm(*expr);
  case Expr::Cast:
    return castForm(*expr);
  case Expr::Select:
    return selectForm(*expr);
  case Expr::Call: {
    if (!expr->text.ends_with("abs"))
      return {};
    const IndexForm form = exactForm(expr->operands[0]);
    return IndexForm{Poly::max(form.poly, -form.poly), form.provided};
  }
  default:
    return {};
  }
}

std::optional<TestForm> comparisonForm(const std::string &op, const ExprPtr &left,
                                       const ExprPtr &right) {
  if (!left->type.isInteger() || !right->type.isInteger())
    return {};
  const IndexForm a = exactForm(left);
  const IndexForm b = exactForm(right);
  if (hasData(a.poly) || hasData(b.poly))
    return {};
  const Condition test = op == "<" || op == ">="   ? below(a.poly, b.poly)
                         : op == ">" || op == "<=" ? below(b.poly, a.poly)
                                                   : equal(a.poly, b.poly);
  const bool isNegated = op == ">=" || op == "<=" || op == "!=";
  return TestForm{isNegated ? !test : test, a.provided && b.provided};
}

} // namespace

IndexForm modularForm(const ExprPtr &integer) {
  constexpr size_t mostTerms = 64;
  try {
    const MaybeForm form = polynomialForm(integer);
    if (form && form->poly.terms().size() <= mostTerms && !(form->mayWrap && hasData(form->poly)))
      return *form;
  } catch (const Refusal &) { // NOLINT(bugprone-empty-catch): it overflowed, so it is data
  }
  return {Poly::value(integer)};
}

IndexForm exactForm(const ExprPtr &integer) {
  IndexForm form = modularForm(integer);
  if (!form.mayWrap)
    return form;
  const Condition inRange = fits(form.poly, integer->type);
  // With large factors, as in a hash, wrapping is the intent.
  if (inRange.isFalse() || hasLargeCoefficient(form.poly))
    return {Poly::value(integer)};
  return {form.poly, form.provided && inRange};
}

std::optional<TestForm> testForm(const ExprPtr &test) {
  const std::vector<ExprPtr> &operands = test->operands;
  if (const auto known = literalValue(test))
    return TestForm{*known != 0 ? Condition{} : Condition::never()};
  if (test->kind == Expr::Cast && operands[0]->type.isInteger())
    return comparisonForm("!=", operands[0], integerLiteral(0, operands[0]->type));
  if (test->kind == Expr::Binary && operands[0]->type.kind != Type::Bool)
    return comparisonForm(test->text, operands[0], operands[1]);
  if (test->kind != Expr::Unary && test->text != "&&" && test->text != "||")
    return {};
  const auto a = testForm(operands[0]);
  if (!a)
    return {};
  if (test->kind == Expr::Unary)
    return TestForm{!a->test, a->provided};
  const auto b = testForm(operands[1]);
  if (!b)
    return {};
  if (test->text == "&&")
    return TestForm{a->test && b->test, a->provided && (!a->test || b->provided)};
  return TestForm{a->test || b->test, a->provided && (a->test || b->provided)};
}

bool hasData(const Poly &poly) {
  bool found = false;
  forEachValue(poly, [&](const ExprPtr &) { found = true; });
  return found;
}

bool isIndexLike(const ExprPtr &expr) {
  if (expr->type.kind == Type::Bool)
    return testForm(expr).has_value();
  return expr->type.isInteger() && !hasData(modularForm(expr).poly);
}

Condition fits(const Poly &poly, const Type &type) {
  const bool isSigned = type.kind == Type::Signed;
  // Invariants are below 2^31, so that a 64-bit index can go wrong only by being negative.
  if (type.bytes == 8)
    return isSigned ? Condition{} : atLeast(poly, 0);
  const int64_t end = int64_t{1} << (8 * type.bytes - (isSigned ? 1 : 0));
  return atLeast(poly, isSigned ? -end : 0) && below(poly, end);
}

Poly selectOn(const Condition &test, const Poly &then, const Poly &otherwise) {
  switch (test.kind) {
  case Condition::AtLeastZero:
    return Poly::select(test.poly, then, otherwise);
  case Condition::Zero:
    return Poly::select(test.poly, Poly::select(-test.poly, then, otherwise), otherwise);
  case Condition::And: {
    Poly result = then;
    for (size_t at = test.operands.size(); at-- > 0;)
      result = selectOn(test.operands[at], result, otherwise);
    return result;
  }
  default:
    return selectOn(!test, otherwise, then); // NOLINT(readability-suspicious-call-argument)
  }
}

bool allPolys(const Condition &condition, const std::function<bool(const Poly &)> &holds) {
  return holds(condition.poly) &&
         std::ranges::all_of(condition.operands,
                             [&](const Condition &operand) { return allPolys(operand, holds); });
}

bool isAffine(const Poly &poly, const std::function<bool(const Names &)> &varies) {
  for (const auto &[monomial, coefficient] : poly.terms())
    for (const AtomPtr &atom : monomial) {
      if (!varies(atom->variables))
        continue;
      const bool divides = atom->kind == Atom::Quotient || atom->kind == Atom::Remainder;
      if (monomial.size() > 1 || atom->value || (divides && !atom->operands[1].constant()))
        return false;
      for (const Poly &operand : atom->operands)
        if (!isAffine(operand, varies))
          return false;
    }
  return true;
}

bool hasLargeCoefficient(const Poly &poly) {
  for (const auto &[monomial, coefficient] : poly.terms()) {
    if (std::abs(coefficient) > int64_t{1} << (monomial.empty() ? 32 : 20))
      return true;
    for (const AtomPtr &atom : monomial)
      if (std::ranges::any_of(atom->operands, hasLargeCoefficient))
        return true;
  }
  return false;
}

} // namespace renest::builder
