#include "model/index.h"

#include "model/expr.h"

#include <algorithm>

namespace renest {
namespace {

bool atomBefore(const AtomPtr &a, const AtomPtr &b) { return a->key < b->key; }

int64_t fitted(__int128_t value) {
  if (value > INT64_MAX || value < -INT64_MAX)
    throw Refusal("a constant in an index or a bound is too large");
  return static_cast<int64_t>(value);
}

Poly wrap(Atom atom) { return {{std::make_shared<const Atom>(std::move(atom))}, 1}; }

Poly operation(Atom::Kind kind, const std::string &name, const std::vector<Poly> &operands) {
  Atom atom{.kind = kind, .key = name + "(", .operands = operands};
  for (const Poly &operand : operands) {
    atom.key += (&operand == operands.data() ? "" : ", ") + operand.str();
    atom.variables.merge(operand.variables());
  }
  atom.key += ")";
  return wrap(std::move(atom));
}

std::vector<Poly> inOrder(const Poly &a, const Poly &b) {
  return a.str() < b.str() ? std::vector{a, b} : std::vector{b, a};
}

/// `a / b`, if b is a constant that divides every coefficient.
std::optional<Poly> exactQuotient(const Poly &a, const Poly &b) {
  const int64_t divisor = b.constant().value_or(0);
  if (divisor == 0)
    return {};
  Poly result;
  for (const auto &[monomial, coefficient] : a.terms()) {
    if (coefficient % divisor != 0)
      return {};
    result += Poly(monomial, coefficient / divisor);
  }
  return result;
}

} // namespace

bool MonomialOrder::operator()(const Monomial &a, const Monomial &b) const {
  if (a.size() != b.size())
    return a.size() > b.size();
  return std::ranges::lexicographical_compare(a, b, atomBefore);
}

Poly::Poly(int64_t constant) : Poly({}, constant) {}

Poly::Poly(const Monomial &monomial, int64_t coefficient) {
  if (coefficient != 0)
    terms_.emplace(monomial, fitted(coefficient));
}

Poly Poly::variable(const std::string &name) { return wrap({.key = name, .variables = {name}}); }

Poly Poly::min(const Poly &a, const Poly &b) {
  if (const auto gap = (a - b).constant())
    return *gap < 0 ? a : b;
  return operation(Atom::Min, "min", inOrder(a, b));
}

Poly Poly::max(const Poly &a, const Poly &b) {
  if (const auto gap = (a - b).constant())
    return *gap > 0 ? a : b;
  return operation(Atom::Max, "max", inOrder(a, b));
}

Poly Poly::quotient(const Poly &a, const Poly &b) {
  if (auto exact = exactQuotient(a, b))
    return *exact;
  if (const auto top = a.constant(), bottom = b.constant(); top && bottom && *bottom != 0)
    return *top / *bottom;
  return operation(Atom::Quotient, "div", {a, b});
}

Poly Poly::remainder(const Poly &a, const Poly &b) {
  if (exactQuotient(a, b))
    return 0;
  if (const auto top = a.constant(), bottom = b.constant(); top && bottom && *bottom != 0)
    return *top % *bottom;
  return operation(Atom::Remainder, "rem", {a, b});
}

Poly Poly::floorQuotient(const Poly &a, int64_t positive) {
  const int64_t excess = ((a.constantTerm() % positive) + positive) % positive;
  if (auto exact = exactQuotient(a - excess, positive))
    return *exact;
  return operation(Atom::FloorQuotient, "floor", {a, positive});
}

Poly Poly::select(const Poly &test, const Poly &a, const Poly &b) {
  if (const auto known = test.constant())
    return *known >= 0 ? a : b;
  if (a == b)
    return a;
  if (test == a - b || test == a - b - 1)
    return max(a, b);
  if (test == b - a || test == b - a - 1)
    return min(a, b);
  return operation(Atom::Select, "select", {test, a, b});
}

Poly Poly::value(const ExprPtr &expr) {
  return wrap({.kind = Atom::Value,
               .key = "{" + expr->str() + "}",
               .value = expr,
               .variables = variablesOf(expr)});
}

Poly Atom::with(const std::vector<Poly> &others) const {
  switch (kind) {
  case Min:
    return Poly::min(others[0], others[1]);
  case Max:
    return Poly::max(others[0], others[1]);
  case Quotient:
    return Poly::quotient(others[0], others[1]);
  case Remainder:
    return Poly::remainder(others[0], others[1]);
  case FloorQuotient:
    return Poly::floorQuotient(others[0], others[1].constantTerm());
  default:
    return Poly::select(others[0], others[1], others[2]);
  }
}

std::optional<int64_t> Poly::constant() const {
  if (terms_.empty() || terms_.begin()->first.empty())
    return constantTerm();
  return {};
}

int64_t Poly::constantTerm() const {
  const auto found = terms_.find({});
  return found == terms_.end() ? 0 : found->second;
}

std::optional<std::string> Poly::asVariable() const {
  if (terms_.size() != 1)
    return {};
  const auto &[monomial, coefficient] = *terms_.begin();
  if (coefficient != 1 || monomial.size() != 1 || monomial[0]->kind != Atom::Variable)
    return {};
  return monomial[0]->key;
}

Names Poly::variables() const {
  Names names;
  for (const auto &[monomial, coefficient] : terms_)
    for (const AtomPtr &atom : monomial)
      names.insert(atom->variables.begin(), atom->variables.end());
  return names;
}

bool Poly::mentions(const std::string &name) const {
  for (const auto &[monomial, coefficient] : terms_)
    for (const AtomPtr &atom : monomial)
      if (atom->variables.contains(name))
        return true;
  return false;
}

bool Poly::mentionsAny(const Names &names) const {
  return std::ranges::any_of(names, [&](const std::string &name) { return mentions(name); });
}

std::optional<Poly> Poly::slope(const std::string &name) const {
  Poly result;
  for (const auto &[monomial, coefficient] : terms_) {
    Monomial others;
    for (const AtomPtr &atom : monomial) {
      if (!atom->variables.contains(name))
        others.push_back(atom);
      else if (atom->kind != Atom::Variable)
        return {};
    }
    if (others.size() + 1 < monomial.size())
      return {};
    if (others.size() < monomial.size())
      result += Poly(others, coefficient);
  }
  return result;
}

Poly Poly::mapAtoms(const std::function<Poly(const AtomPtr &)> &replace) const {
  Poly sum;
  for (const auto &[monomial, coefficient] : terms_) {
    Poly product = coefficient;
    for (const AtomPtr &atom : monomial)
      product = product * replace(atom);
    sum += product;
  }
  return sum;
}

Poly Poly::substitute(const Substitution &values) const {
  if (std::ranges::none_of(values, [&](const auto &entry) { return mentions(entry.first); }))
    return *this;
  return mapAtoms([&](const AtomPtr &atom) {
    if (atom->kind == Atom::Variable) {
      const auto found = values.find(atom->key);
      return found == values.end() ? Poly({atom}, 1) : found->second;
    }
    if (atom->kind == Atom::Value)
      return value(renest::substitute(atom->value, values));
    std::vector<Poly> operands = atom->operands;
    for (Poly &operand : operands)
      operand = operand.substitute(values);
    return atom->with(operands);
  });
}

std::string Poly::str() const {
  std::string text;
  for (const auto &[monomial, coefficient] : terms_) {
    if (!text.empty())
      text += coefficient < 0 ? " - " : " + ";
    else if (coefficient < 0)
      text += "-";
    const int64_t size = std::abs(coefficient);
    std::string product = size != 1 || monomial.empty() ? std::to_string(size) : "";
    for (const AtomPtr &atom : monomial)
      product += (product.empty() ? "" : "*") + atom->key;
    text += product;
  }
  return text.empty() ? "0" : text;
}

Poly Poly::operator-() const {
  Poly result = *this;
  for (auto &[monomial, coefficient] : result.terms_)
    coefficient = -coefficient;
  return result;
}

Poly &Poly::operator+=(const Poly &other) {
  for (const auto &[monomial, coefficient] : other.terms_) {
    const auto entry = terms_.try_emplace(monomial, 0).first;
    entry->second = fitted(static_cast<__int128_t>(entry->second) + coefficient);
    if (entry->second == 0)
      terms_.erase(entry);
  }
  return *this;
}

Poly operator*(const Poly &a, const Poly &b) {
  Poly result;
  for (const auto &[left, leftFactor] : a.terms_)
    for (const auto &[right, rightFactor] : b.terms_) {
      Monomial product;
      std::ranges::merge(left, right, std::back_inserter(product), atomBefore);
      result += Poly(product, fitted(static_cast<__int128_t>(leftFactor) * rightFactor));
    }
  return result;
}

bool operator==(const Poly &a, const Poly &b) { return (a - b).terms_.empty(); }

} // namespace renest
