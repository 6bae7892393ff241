#include "structure/factors.h"

#include "poly/set.h"
#include "structure/stages.h"

namespace renest {
namespace {

void collect(const ExprPtr &term, Factors &factors) {
  if (loadsOf(term).empty() && isInvariant(variablesOf(term))) {
    factors.scale = times(factors.scale, term);
  } else if (term->kind == Expr::Binary && term->text == "*") {
    collect(term->operands[0], factors);
    collect(term->operands[1], factors);
  } else if (term->kind == Expr::Unary && term->text == "-") {
    factors.scale = negated(factors.scale, term->type);
    collect(term->operands[0], factors);
  } else {
    factors.varying.push_back(term);
  }
}

} // namespace

Factors factorsOf(const ExprPtr &term) {
  Factors factors;
  collect(term, factors);
  return factors;
}

ExprPtr times(const ExprPtr &a, const ExprPtr &b) {
  if (a && b)
    return makeBinary("*", a, b);
  return a ? a : b;
}

ExprPtr negated(const ExprPtr &scale, const Type &type) {
  return scale ? makeUnary("-", scale) : makeCast(type, makeLiteral("-1", Type::integer()));
}

ExprPtr withoutCasts(const ExprPtr &expr) {
  return expr->kind == Expr::Cast ? withoutCasts(expr->operands[0]) : expr;
}

ExprPtr withoutFma(const ExprPtr &expr) {
  if (expr->kind != Expr::Call || (expr->text != "__builtin_fma" && expr->text != "__builtin_fmaf"))
    return expr;
  return makeBinary("+", expr->operands[2], times(expr->operands[0], expr->operands[1]));
}

bool isZero(const ExprPtr &expr) {
  const ExprPtr bare = withoutCasts(expr);
  return (bare->kind == Expr::Index && bare->index == 0) ||
         (bare->kind == Expr::Literal && bare->text.find_first_not_of("0.fF") == std::string::npos);
}

} // namespace renest
