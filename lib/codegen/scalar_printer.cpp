#include "codegen/scalar_printer.h"

#include "support/text.h"

namespace renest {
namespace {

Text::Level levelOf(const std::string &op) {
  static const std::map<std::string, Text::Level> levels = {
      {"*", Text::Product}, {"/", Text::Product}, {"%", Text::Product}, {"+", Text::Sum},
      {"-", Text::Sum},     {"<<", Text::Shift},  {">>", Text::Shift},  {"&", Text::Bits},
      {"|", Text::Bits},    {"^", Text::Bits},    {"&&", Text::And},    {"||", Text::Or}};
  const auto found = levels.find(op);
  return found == levels.end() ? Text::Compare : found->second;
}

/// The operand of a cast that keeps every value, and that C makes by itself beside its type.
ExprPtr withoutWidening(const ExprPtr &expr) {
  if (expr->kind != Expr::Cast)
    return expr;
  const ExprPtr &inner = expr->operands[0];
  const bool promotes =
      expr->type == Type::integer() && inner->type.bytes < 4 && inner->type.kind != Type::Opaque;
  const bool isSmallLiteral = inner->kind == Expr::Literal && inner->type == Type::integer() &&
                              expr->type.kind == Type::Float && inner->text.size() < 7;
  const bool fitsShort =
      expr->type.isInteger() && expr->type.bytes == 2 &&
      (inner->type == Type::integer(1, false) ||
       (inner->kind == Expr::Literal && inner->type == Type::integer() && inner->text.size() < 5 &&
        inner->text.find_first_not_of("0123456789") == std::string::npos));
  return promotes || isSmallLiteral || fitsShort ? inner : expr;
}

} // namespace

Text unaryText(const std::string &op, const Text &operand) {
  return {op + operand.at(operand.text.starts_with('-') ? Text::Postfix : Text::Unary),
          Text::Unary};
}

Text binaryText(const std::string &op, const Text &left, const Text &right) {
  const Text::Level level = levelOf(op);
  auto needed = static_cast<Text::Level>(level + 1);
  if (level == Text::Shift || level == Text::Bits)
    needed = Text::Product;
  else if (level == Text::Or || level == Text::And)
    needed = Text::Compare;
  const bool chains = left.level == level && level != Text::Compare && level != Text::Bits;
  const bool startsWithNot = left.text.starts_with('!') && level > Text::And;
  const std::string first =
      startsWithNot ? "(" + left.text + ")" : left.at(chains ? level : needed);
  return {first + " " + op + " " + right.at(needed), level};
}

std::optional<std::string> compoundOperatorOf(const Statement &statement) {
  const Expr &value = *statement.value;
  if (value.kind == Expr::Binary && value.type.kind != Type::Bool &&
      value.operands[0]->kind == Expr::Load && value.operands[0]->str() == statement.target.str())
    return value.text;
  return {};
}

std::string ScalarPrinter::baseOf(const std::string &array) const {
  if (const auto local = names.find(array))
    return *local;
  if (const Invariant *base = names.region().findInvariant(array))
    return base->text;
  const Array *found = names.region().findArray(array);
  if (found == nullptr || found->origin == Array::Temporary)
    throw std::logic_error("undeclared array " + array);
  return found->text;
}

bool ScalarPrinter::hasNestedVectors(const std::string &array) const {
  const Array *found = names.region().findArray(array);
  return found != nullptr && found->layout == Array::NestedVectors;
}

std::string ScalarPrinter::pointerTo(const std::string &array) const {
  const bool isVector = hasNestedVectors(array) && names.region().findInvariant(array) == nullptr;
  return baseOf(array) + (isVector ? ".data()" : "");
}

std::string ScalarPrinter::print(const Access &access) {
  // Through data(), a signed subscript converts to nothing.
  std::string text = pointerTo(access.array);
  for (const Poly &subscript : access.subscripts) {
    if (hasNestedVectors(access.array) && &subscript != access.subscripts.data())
      text += ".data()";
    text += "[" + indices.print(subscript).text + "]";
  }
  if (vectorArrays.contains(access.array) && !laneText.empty())
    text += "[" + laneText + "]";
  return text + access.field;
}

Text ScalarPrinter::invariant(const Expr &expr) {
  const Invariant &invariant = *names.region().findInvariant(expr.text);
  if (!invariant.isLoaded)
    return {invariant.text};
  const Text local{names.find(expr.text).value_or(invariant.text)};
  const bool isOffset = expr.type.isInteger() && !indices.narrow.contains(expr.text);
  return isOffset ? names.convert(expr.type.str(), local) : local;
}

Text ScalarPrinter::binary(const Expr &expr) {
  ExprPtr left = withoutWidening(expr.operands[0]);
  const ExprPtr right = withoutWidening(expr.operands[1]);
  if (expr.operands[0]->type.kind == Type::Float && right != expr.operands[1])
    left = expr.operands[0];
  // Two spellings of one integer may become the same, and compilers warn of comparing those.
  if (expr.type.kind == Type::Bool && left->type.isInteger() && left->str() == right->str())
    return {expr.text.ends_with('=') && expr.text != "!=" ? "1" : "0"};
  return binaryText(expr.text, print(left), print(right));
}

Text ScalarPrinter::cast(const Expr &expr) {
  const ExprPtr &operand = expr.operands[0];
  if (expr.type.kind != Type::Bool)
    return names.convert(expr.type.str(), print(operand));
  if (operand->kind == Expr::Cast && operand->operands[0]->type.kind == Type::Bool)
    return print(operand->operands[0]);
  return binaryText("!=", print(operand), {"0"});
}

Text ScalarPrinter::print(const ExprPtr &expr) {
  const std::vector<ExprPtr> &operands = expr->operands;
  switch (expr->kind) {
  case Expr::Literal:
    return {expr->text, expr->text.starts_with('-') ? Text::Unary : Text::Postfix};
  case Expr::Invariant:
    return invariant(*expr);
  case Expr::Index: {
    const Text index = indices.print(expr->index);
    const bool isInt =
        expr->type == Type::integer() &&
        (expr->index.constant() || indices.narrow.contains(expr->index.asVariable().value_or("")));
    return isInt ? index : names.convert(expr->type.str(), index);
  }
  case Expr::Test:
    return indices.print(expr->test);
  case Expr::Load:
    return {print(expr->access)};
  case Expr::Unary:
    return unaryText(expr->text, print(operands[0]));
  case Expr::Binary:
    return binary(*expr);
  case Expr::Select:
    return {print(operands[0]).at(Text::Or) + " ? " + print(operands[1]).at(Text::Or) + " : " +
                print(operands[2]).text,
            Text::Choice};
  case Expr::Cast:
    return cast(*expr);
  default: {
    std::vector<std::string> arguments;
    arguments.reserve(operands.size());
    for (const ExprPtr &operand : operands)
      arguments.push_back(print(operand).text);
    return {expr->text + "(" + joined(arguments, ", ") + ")"};
  }
  }
}

Line ScalarPrinter::print(const Statement &assignment) {
  if (assignment.value->type == noValue)
    return statement(wrapped(print(assignment.value).text));
  const auto op = compoundOperatorOf(assignment);
  const ExprPtr value = withoutWidening(op ? assignment.value->operands[1] : assignment.value);
  // C does narrow arithmetic in `int`, and `-Wconversion` wants to see the way back.
  const bool isPromoted = !op && value->type.isInteger() && value->type.bytes < 4 &&
                          !value->operands.empty() && value->kind != Expr::Cast;
  const Text text = isPromoted ? names.convert(value->type.str(), print(value)) : print(value);
  Line line = statement(print(assignment.target) + " " + op.value_or("") + "= " + text.text);
  return assignment.predicate ? branch(print(assignment.predicate).text, {line}) : line;
}

Line ScalarPrinter::unrolledLoop(const std::string &name, const std::string &count, int64_t most,
                                 Lines body) {
  return {.kind = Line::For,
          .text = name + " = 0; " + name + " < " + count + "; " + name + "++",
          .name = name,
          .type = names.word("offset"),
          .pragmas = {"#pragma GCC unroll " + std::to_string(most)},
          .body = std::move(body)};
}

} // namespace renest
