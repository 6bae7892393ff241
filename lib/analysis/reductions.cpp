#include "analysis/reductions.h"

namespace renest {
namespace {

bool readsArray(const ExprPtr &expr, const std::string &array) {
  bool found = false;
  forEachNode(expr, [&](const ExprPtr &node) {
    found |= node->kind == Expr::Load && node->access.array == array;
  });
  return found;
}

/// Promotion to int keeps every value, and so every comparison.
ExprPtr unpromoted(const ExprPtr &expr) {
  const bool isPromotion = expr->kind == Expr::Cast && expr->type == Type::integer() &&
                           expr->operands[0]->type.isInteger() && expr->operands[0]->type.bytes < 4;
  return isPromotion ? expr->operands[0] : expr;
}

/// Reads `test ? then : otherwise` as a minimum or maximum of `total` and a term.
std::optional<Reduction> extremeOf(const ExprPtr &test, const ExprPtr &then,
                                   const ExprPtr &otherwise, const std::string &total) {
  if (test->kind != Expr::Binary || test->text == "<<" || test->text == ">>" ||
      (test->text[0] != '<' && test->text[0] != '>') ||
      (then->str() == total) == (otherwise->str() == total))
    return {};
  const std::string left = unpromoted(test->operands[0])->str();
  const std::string right = unpromoted(test->operands[1])->str();
  const bool picksLeft = left == then->str() && right == otherwise->str();
  if (!picksLeft && (right != then->str() || left != otherwise->str()))
    return {};
  return Reduction{picksLeft == (test->text[0] == '<') ? "<" : ">",
                   then->str() == total ? otherwise : then};
}

std::optional<Reduction> shapeOfReduction(const Statement &statement) {
  static const Names commutative = {"+", "*", "&", "|", "^"};
  const ExprPtr total = makeLoad(statement.target);
  const Expr &value = *statement.value;
  if (statement.predicate)
    return statement.target.isReachedAnyway
               ? extremeOf(statement.predicate, statement.value, total, total->str())
               : std::nullopt;
  if (value.kind == Expr::Select)
    return extremeOf(value.operands[0], value.operands[1], value.operands[2], total->str());
  if (value.kind != Expr::Binary)
    return {};
  if (value.operands[0]->str() == total->str() &&
      (commutative.contains(value.text) || value.text == "-"))
    return Reduction{value.text, value.operands[1]};
  if (value.operands[1]->str() == total->str() && commutative.contains(value.text))
    return Reduction{value.text, value.operands[0]};
  return {};
}

} // namespace

std::optional<Reduction> exactReductionOf(const Statement &statement) {
  if (!statement.target.type.isInteger())
    return {};
  auto reduction = shapeOfReduction(statement);
  if (!reduction || reduction->term->type != statement.target.type ||
      readsArray(reduction->term, statement.target.array))
    return {};
  return reduction;
}

} // namespace renest
