#include "model/index.h"

#include <algorithm>

namespace renest {
namespace {

Condition comparison(Condition::Kind kind, const Poly &poly) {
  const auto known = poly.constant();
  if (!known)
    return {.kind = kind, .poly = poly};
  const bool holds =
      kind == Condition::AtLeastZero ? *known >= 0 : (*known == 0) == (kind == Condition::Zero);
  return holds ? Condition{} : Condition::never();
}

Condition join(Condition::Kind kind, Condition a, const Condition &b) {
  const auto decides = [&](const Condition &side) {
    return side.kind != kind && (side.isTrue() || side.isFalse());
  };
  if (decides(a) || decides(b))
    return decides(a) ? a : b;
  Condition result{.kind = kind};
  if (a.kind == kind)
    result.operands = std::move(a.operands);
  else
    result.operands.push_back(std::move(a));
  if (b.kind == kind)
    result.operands.insert(result.operands.end(), b.operands.begin(), b.operands.end());
  else
    result.operands.push_back(b);
  if (result.operands.size() == 1)
    return std::move(result.operands[0]);
  return result;
}

} // namespace

std::vector<Condition> Condition::conjuncts() const {
  return kind == And ? operands : std::vector{*this};
}

Names Condition::variables() const {
  Names names = poly.variables();
  for (const Condition &operand : operands)
    names.merge(operand.variables());
  return names;
}

bool Condition::mentionsAny(const Names &names) const {
  return poly.mentionsAny(names) || std::ranges::any_of(operands, [&](const Condition &operand) {
           return operand.mentionsAny(names);
         });
}

Condition Condition::mapPolys(const std::function<Poly(const Poly &)> &replace) const {
  if (kind != And && kind != Or)
    return comparison(kind, replace(poly));
  Condition result{.kind = kind};
  for (const Condition &operand : operands)
    result = join(kind, std::move(result), operand.mapPolys(replace));
  return result;
}

Condition Condition::substitute(const Substitution &values) const {
  return mapPolys([&](const Poly &each) { return each.substitute(values); });
}

std::string Condition::str() const {
  switch (kind) {
  case AtLeastZero:
    return poly.str() + " >= 0";
  case Zero:
    return poly.str() + " == 0";
  case NonZero:
    return poly.str() + " != 0";
  default:
    break;
  }
  if (operands.empty())
    return kind == And ? "true" : "false";
  const char *separator = kind == And ? " && " : " || ";
  std::string text;
  for (const Condition &operand : operands)
    text += (text.empty() ? "" : separator) + operand.str();
  return kind == Or ? "(" + text + ")" : text;
}

Condition atLeast(const Poly &a, const Poly &b) {
  return comparison(Condition::AtLeastZero, a - b);
}
Condition atMost(const Poly &a, const Poly &b) { return atLeast(b, a); }
Condition below(const Poly &a, const Poly &b) { return atLeast(b, a + 1); }
Condition equal(const Poly &a, const Poly &b) { return comparison(Condition::Zero, a - b); }
Condition operator&&(const Condition &a, const Condition &b) { return join(Condition::And, a, b); }
Condition operator||(const Condition &a, const Condition &b) { return join(Condition::Or, a, b); }

Condition operator!(const Condition &a) {
  switch (a.kind) {
  case Condition::AtLeastZero:
    return below(a.poly, 0);
  case Condition::Zero:
    return comparison(Condition::NonZero, a.poly);
  case Condition::NonZero:
    return comparison(Condition::Zero, a.poly);
  default:
    break;
  }
  const Condition::Kind dual = a.kind == Condition::And ? Condition::Or : Condition::And;
  Condition result{.kind = dual};
  for (const Condition &operand : a.operands)
    result = join(dual, std::move(result), !operand);
  return result;
}

} // namespace renest
