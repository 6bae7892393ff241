#include "frontend/builder/scalars.h"

#include <array>
#include <charconv>
#include <cmath>

namespace renest::builder {
namespace {

bool isNegation(const ExprPtr &expr) { return expr->kind == Expr::Unary && expr->text == "!"; }

int countNodes(const ExprPtr &expr, const std::function<bool(const Expr &)> &matches) {
  int count = 0;
  forEachNode(expr, [&](const ExprPtr &node) { count += matches(*node) ? 1 : 0; });
  return count;
}

} // namespace

Wide wrapped(Wide value, const Type &type) {
  const Wide modulus = Wide(1) << (8 * type.bytes);
  value &= modulus - 1;
  return type.kind == Type::Signed && value >= modulus / 2 ? value - modulus : value;
}

ExprPtr integerLiteral(Wide value, const Type &type) {
  if (type.kind == Type::Bool)
    return truthLiteral(value != 0);
  value = wrapped(value, type);
  if (type.bytes < 4)
    return makeCast(type, integerLiteral(value, Type::integer()));
  // C has no literal for the least value.
  if (value < 0 && wrapped(-value, type) == value)
    return makeBinary("-", integerLiteral(value + 1, type), integerLiteral(1, type));
  std::string text = std::to_string(static_cast<uint64_t>(value < 0 ? -value : value));
  text += type.kind == Type::Unsigned ? "U" : "";
  text += type.bytes == 8 ? "LL" : "";
  return makeLiteral(value < 0 ? "(-" + text + ")" : text, type);
}

ExprPtr floatLiteral(double value, const Type &type) {
  if (std::isnan(value))
    throw Refusal("a constant is not a number, and its bits cannot be spelled");
  if (std::signbit(value))
    return makeUnary("-", floatLiteral(-value, type));
  const bool isSingle = type.bytes == 4;
  if (std::isinf(value))
    return makeLiteral(isSingle ? "__builtin_inff()" : "__builtin_inf()", type);
  std::array<char, 32> digits{};
  char *first = digits.data();
  char *last = first + digits.size();
  std::string text(first, isSingle ? std::to_chars(first, last, static_cast<float>(value)).ptr
                                   : std::to_chars(first, last, value).ptr);
  if (text.find_first_of(".e") == std::string::npos)
    text += ".0";
  return makeLiteral(isSingle ? text + "f" : text, type);
}

ExprPtr truthLiteral(bool value) { return makeLiteral(value ? "1" : "0", Type::boolean()); }

std::optional<Wide> literalValue(const ExprPtr &expr) {
  if (expr->kind != Expr::Literal || !(expr->type.isInteger() || expr->type.kind == Type::Bool))
    return {};
  const bool isNegative = expr->text.starts_with("(-");
  const Wide size = std::stoull(expr->text.substr(isNegative ? 2 : 0));
  return isNegative ? -size : size;
}

ExprPtr convert(const Type &type, const ExprPtr &expr) {
  if (expr->type == type)
    return expr;
  if (const auto value = literalValue(expr)) {
    if (type.isInteger() || type.kind == Type::Bool)
      return integerLiteral(*value, type);
    constexpr Wide exactInAnyFloat = 1 << 24;
    if (type.kind == Type::Float && -exactInAnyFloat <= *value && *value <= exactInAnyFloat)
      return floatLiteral(static_cast<double>(*value), type);
  }
  if (expr->kind == Expr::Cast && expr->operands[0]->type.kind == Type::Bool)
    return makeCast(type, expr->operands[0]);
  return makeCast(type, expr);
}

ExprPtr negation(const ExprPtr &test) {
  if (const auto known = literalValue(test))
    return truthLiteral(*known == 0);
  return isNegation(test) ? test->operands[0] : makeUnary("!", test);
}

bool areOpposite(const ExprPtr &a, const ExprPtr &b) {
  return (isNegation(a) && a->operands[0] == b) || (isNegation(b) && b->operands[0] == a);
}

ExprPtr both(const ExprPtr &a, const ExprPtr &b) {
  if (const auto known = literalValue(a))
    return *known != 0 ? b : a;
  return literalValue(b) == Wide(1) ? a : makeBinary("&&", a, b);
}

ExprPtr either(const ExprPtr &a, const ExprPtr &b) {
  if (areOpposite(a, b))
    return truthLiteral(true);
  if (const auto known = literalValue(a))
    return *known != 0 ? a : b;
  return isZero(b) ? a : makeBinary("||", a, b);
}

ExprPtr choice(const ExprPtr &test, const ExprPtr &then, const ExprPtr &otherwise) {
  if (then == otherwise)
    return then;
  if (then->type.kind == Type::Bool && isZero(otherwise))
    return both(test, then);
  if (then->type.kind == Type::Bool && literalValue(then) == Wide(1))
    return either(test, otherwise);
  return makeSelect(test, then, otherwise);
}

std::vector<ExprPtr> conjunctsOf(const ExprPtr &test) {
  const bool isNegated = isNegation(test);
  const ExprPtr &inner = isNegated ? test->operands[0] : test;
  if (inner->kind != Expr::Binary || inner->text != (isNegated ? "||" : "&&"))
    return {test};
  std::vector<ExprPtr> all;
  for (const ExprPtr &operand : inner->operands)
    for (const ExprPtr &part : conjunctsOf(isNegated ? negation(operand) : operand))
      all.push_back(part);
  return all;
}

bool readsMemory(const ExprPtr &expr) {
  return countNodes(expr, [](const Expr &node) { return node.kind == Expr::Load; }) > 0;
}

bool setsErrno(const ExprPtr &expr) {
  return countNodes(expr, [](const Expr &node) { return node.errnoValues != Expr::NoErrno; }) > 0;
}

int nodeCount(const ExprPtr &expr) {
  return countNodes(expr, [](const Expr &) { return true; });
}

} // namespace renest::builder
