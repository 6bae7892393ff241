#include "analysis/identities.h"

namespace renest {
namespace {

/// Whether every value of `from` survives the conversion, so that converting back restores it.
bool widens(const Type &from, const Type &to) {
  if (from.isInteger())
    return (to.isInteger() && to.bytes >= from.bytes) ||
           (to.kind == Type::Float && 2 * from.bytes <= to.bytes);
  return from.kind == Type::Float && to.kind == Type::Float && to.bytes >= from.bytes;
}

/// Whether it is the literal 0 (not -0) or 1, in any type.
bool isDigit(const ExprPtr &expr, char digit) {
  if (expr->kind == Expr::Cast)
    return isDigit(expr->operands[0], digit);
  const Names suffixes = {"", "U", "LL", "ULL", ".0", ".0f"};
  return expr->kind == Expr::Literal && expr->text[0] == digit &&
         suffixes.contains(expr->text.substr(1));
}

/// Whether `x op operand` is x.
bool isNeutral(const std::string &op, const ExprPtr &operand, const Type &type) {
  if (op == "*" || op == "/")
    return isDigit(operand, '1');
  if (type.kind == Type::Float && op == "+")
    return operand->kind == Expr::Unary && operand->text == "-" &&
           isDigit(operand->operands[0], '0');
  return Names{"+", "-", "|", "^", "<<", ">>"}.contains(op) && isDigit(operand, '0');
}

ExprPtr reduced(const ExprPtr &node) {
  const std::vector<ExprPtr> &operands = node->operands;
  if (!node->type.hasVectors())
    return node;
  if (node->kind == Expr::Binary) {
    if (operands[0]->type == node->type && isNeutral(node->text, operands[1], node->type))
      return operands[0];
    if (operands[1]->type == node->type && Names{"+", "*", "|", "^"}.contains(node->text) &&
        isNeutral(node->text, operands[0], node->type))
      return operands[1];
  }
  if (node->kind == Expr::Select && operands[0]->kind == Expr::Test &&
      operands[1]->str() == operands[2]->str())
    return operands[1];
  const bool isRepeated = (node->kind == Expr::Unary || node->kind == Expr::Cast) &&
                          operands[0]->kind == node->kind && operands[0]->text == node->text;
  if (isRepeated && operands[0]->operands[0]->type == node->type &&
      widens(node->type, operands[0]->type))
    return operands[0]->operands[0];
  return node;
}

} // namespace

ExprPtr withoutIdentities(const ExprPtr &expr) { return mapNodes(expr, reduced); }

} // namespace renest
