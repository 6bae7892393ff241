#include "model/expr.h"

namespace renest {
namespace {

ExprPtr make(Expr expr) { return std::make_shared<const Expr>(std::move(expr)); }

using Replace = std::function<ExprPtr(const ExprPtr &)>;

Poly mapValues(const Poly &poly, const Replace &replace) {
  bool hasValues = false;
  forEachValue(poly, [&](const ExprPtr &) { hasValues = true; });
  if (!hasValues)
    return poly;
  return poly.mapAtoms([&](const AtomPtr &atom) {
    if (atom->kind == Atom::Variable)
      return Poly({atom}, 1);
    if (atom->kind == Atom::Value)
      return Poly::value(mapNodes(atom->value, replace));
    std::vector<Poly> operands = atom->operands;
    for (Poly &operand : operands)
      operand = mapValues(operand, replace);
    return atom->with(operands);
  });
}

} // namespace

std::string Type::str() const {
  if (kind == Opaque)
    return opaqueName;
  if (kind == Bool)
    return "int";
  if (kind == Float)
    return bytes == 4 ? "float" : "double";
  static const std::map<int, std::pair<std::string, std::string>> names = {
      {1, {"signed char", "unsigned char"}},
      {2, {"short", "unsigned short"}},
      {4, {"int", "unsigned"}},
      {8, {"__INT64_TYPE__", "__UINT64_TYPE__"}}};
  return kind == Signed ? names.at(bytes).first : names.at(bytes).second;
}

Names Access::variables() const {
  Names names;
  for (const Poly &subscript : subscripts)
    names.merge(subscript.variables());
  return names;
}

Access Access::substitute(const Substitution &values) const {
  Access result = *this;
  for (Poly &subscript : result.subscripts)
    subscript = subscript.substitute(values);
  if (result.cell)
    for (Poly &coordinate : *result.cell)
      coordinate = coordinate.substitute(values);
  return result;
}

std::string Access::str() const {
  std::string text = array;
  for (const Poly &subscript : subscripts)
    text += "[" + subscript.str() + "]";
  return text + field;
}

std::string Expr::str() const {
  switch (kind) {
  case Index:
    return "(" + type.str() + ")(" + index.str() + ")";
  case Test:
    return "(" + test.str() + ")";
  case Load:
    return access.str();
  case Unary:
    return text + operands[0]->str();
  case Binary:
    return "(" + operands[0]->str() + " " + text + " " + operands[1]->str() + ")";
  case Select:
    return "(" + operands[0]->str() + " ? " + operands[1]->str() + " : " + operands[2]->str() + ")";
  case Cast:
    return "(" + (type.kind == Type::Bool ? "bool" : type.str()) + ")" + operands[0]->str();
  case Call: {
    std::string arguments;
    for (const ExprPtr &operand : operands)
      arguments += (arguments.empty() ? "" : ", ") + operand->str();
    return text + "(" + arguments + ")";
  }
  default:
    return text;
  }
}

ExprPtr makeLiteral(const std::string &text, const Type &type) {
  return make({.kind = Expr::Literal, .type = type, .text = text});
}
ExprPtr makeInvariant(const std::string &name, const Type &type) {
  return make({.kind = Expr::Invariant, .type = type, .text = name});
}
ExprPtr makeIndex(const Poly &index, const Type &type) {
  return make({.kind = Expr::Index, .type = type, .index = index});
}
ExprPtr makeTest(const Condition &test) {
  return make({.kind = Expr::Test, .type = Type::boolean(), .test = test});
}
ExprPtr makeLoad(const Access &access) {
  return make({.kind = Expr::Load, .type = access.type, .access = access});
}
ExprPtr makeUnary(const std::string &op, const ExprPtr &operand) {
  return make({.kind = Expr::Unary, .type = operand->type, .text = op, .operands = {operand}});
}

ExprPtr makeBinary(const std::string &op, const ExprPtr &left, const ExprPtr &right,
                   const std::optional<Type> &type) {
  static const Names tests = {"<", "<=", ">", ">=", "==", "!=", "&&", "||"};
  return make({.kind = Expr::Binary,
               .type = tests.contains(op) ? Type::boolean() : type.value_or(left->type),
               .text = op,
               .operands = {left, right}});
}

ExprPtr makeSelect(const ExprPtr &test, const ExprPtr &then, const ExprPtr &otherwise) {
  return make({.kind = Expr::Select, .type = then->type, .operands = {test, then, otherwise}});
}

ExprPtr makeCast(const Type &type, const ExprPtr &operand) {
  if (operand->type == type)
    return operand;
  return make({.kind = Expr::Cast, .type = type, .operands = {operand}});
}

ExprPtr makeCall(const std::string &function, const Type &type, std::vector<ExprPtr> arguments,
                 unsigned errnoValues) {
  return make({.kind = Expr::Call,
               .type = type,
               .text = function,
               .operands = std::move(arguments),
               .errnoValues = errnoValues});
}

void forEachValue(const Poly &poly, const std::function<void(const ExprPtr &)> &visit) {
  for (const auto &[monomial, coefficient] : poly.terms())
    for (const AtomPtr &atom : monomial) {
      if (atom->value)
        visit(atom->value);
      for (const Poly &operand : atom->operands)
        forEachValue(operand, visit);
    }
}

void forEachNode(const ExprPtr &expr, const std::function<void(const ExprPtr &)> &visit) {
  if (!expr)
    return;
  visit(expr);
  const auto descend = [&](const ExprPtr &inner) { forEachNode(inner, visit); };
  for (const ExprPtr &operand : expr->operands)
    descend(operand);
  for (const Poly &subscript : expr->access.subscripts)
    forEachValue(subscript, descend);
  forEachValue(expr->index, descend);
}

ExprPtr mapNodes(const ExprPtr &expr, const Replace &replace) {
  if (!expr)
    return expr;
  Expr copy = *expr;
  for (ExprPtr &operand : copy.operands)
    operand = mapNodes(operand, replace);
  for (Poly &subscript : copy.access.subscripts)
    subscript = mapValues(subscript, replace);
  copy.index = mapValues(copy.index, replace);
  return replace(make(std::move(copy)));
}

ExprPtr substitute(const ExprPtr &expr, const Substitution &values) {
  if (!expr)
    return expr;
  Expr copy = *expr;
  for (ExprPtr &operand : copy.operands)
    operand = substitute(operand, values);
  copy.access = copy.access.substitute(values);
  copy.index = copy.index.substitute(values);
  if (copy.kind == Expr::Test)
    copy.test = copy.test.substitute(values);
  return make(std::move(copy));
}

Names variablesOf(const ExprPtr &expr) {
  Names names;
  forEachNode(expr, [&](const ExprPtr &node) {
    names.merge(node->access.variables());
    names.merge(node->index.variables());
    names.merge(node->test.variables());
  });
  return names;
}

} // namespace renest
