#include "codegen/index_printer.h"

#include "poly/bounds.h"
#include "schedule/loop_tree.h"
#include "support/text.h"

#include <algorithm>
#include <bit>

namespace renest {
namespace {

bool isExtreme(const Monomial &monomial) {
  return monomial.size() == 1 && (monomial[0]->kind == Atom::Min || monomial[0]->kind == Atom::Max);
}

/// In terms of the C variables. Their keys get a second mark, so that this can be repeated.
Poly unmirrored(const Poly &poly) {
  return poly.mapAtoms([](const AtomPtr &atom) {
    if (atom->kind == Atom::Variable && atom->key.ends_with(mirrored))
      return -Poly::variable(atom->key + "-");
    return Poly({atom}, 1);
  });
}

bool namesTile(const Monomial &monomial) {
  return monomial.size() == 1 && monomial[0]->key.find("_tile") != std::string::npos;
}

bool varies(const Monomial &monomial) { return !isInvariant(Poly(monomial, 1).variables()); }

} // namespace

Text IndexPrinter::widened(const Text &text) const {
  return names_.convert(names_.word("offset"), text);
}

IndexPrinter::Number IndexPrinter::atom(const Atom &atom) const {
  if (atom.kind == Atom::Variable) {
    if (atom.key == lanesName)
      return {{names_.word("lanes")}, false};
    const std::string key = atom.key.substr(0, atom.key.size() - (atom.key.ends_with('-') ? 1 : 0));
    const Invariant *invariant = names_.region().findInvariant(key);
    const auto local = names_.find(key);
    if (!local && invariant == nullptr)
      throw std::logic_error("undeclared variable " + key);
    return {{local ? *local : invariant->text}, !narrow.contains(key)};
  }
  if (atom.kind == Atom::Value)
    return {widened(printValue_(atom.value))};
  const Number a = number(atom.operands[0]);
  const Number b = number(atom.operands[1]);
  if (atom.kind == Atom::Select) {
    const Number c = number(atom.operands[2]);
    return {{print(atLeast(atom.operands[0], 0)).text + " ? " + b.text.at(Text::Or) + " : " +
                 c.text.text,
             Text::Choice},
            b.isWide || c.isWide};
  }
  if (atom.kind == Atom::Min || atom.kind == Atom::Max) {
    const std::string left = a.text.at(Text::Sum);
    const std::string right = b.text.at(Text::Sum);
    return {{left + (atom.kind == Atom::Min ? " < " : " > ") + right + " ? " + left + " : " + right,
             Text::Choice},
            a.isWide || b.isWide};
  }
  // Only counts are divided by the width, which is a power of two.
  if (atom.kind == Atom::Remainder && atom.operands[1].asVariable() == lanesName)
    return {{a.text.at(Text::Product) + " & (" + b.text.text + " - 1)", Text::Bits}, a.isWide};
  if (atom.kind != Atom::FloorQuotient)
    return {{a.text.at(Text::Product) + (atom.kind == Atom::Quotient ? " / " : " % ") +
                 b.text.at(Text::Unary),
             Text::Product},
            a.isWide || b.isWide};
  const int64_t divisor = atom.operands[1].constantTerm();
  if (std::has_single_bit(static_cast<uint64_t>(divisor)))
    return {{a.text.at(Text::Product) + " >> " +
                 std::to_string(std::countr_zero(static_cast<uint64_t>(divisor))),
             Text::Shift},
            a.isWide};
  const Poly &top = atom.operands[0];
  return number(Poly::quotient(Poly::select(top, top, top - divisor + 1), divisor));
}

IndexPrinter::Number IndexPrinter::product(Term term) const {
  std::vector<Number> &factors = term.factors;
  if (factors.size() == 1)
    return factors[0];
  const bool isSmall = factors.size() == 2 && factors[0].text.text.size() < 6 &&
                       std::isdigit(static_cast<unsigned char>(factors[0].text.text[0])) != 0 &&
                       names_.hasWord("lanes") && factors[1].text.text == names_.word("lanes");
  if (!isSmall && !factors[0].isWide && !factors[1].isWide) {
    const bool isLiteral = std::isdigit(static_cast<unsigned char>(factors[0].text.text[0])) != 0;
    Text &text = factors[isLiteral && factors[0].text.level == Text::Postfix ? 1 : 0].text;
    text = widened(text);
  }
  std::vector<std::string> parts;
  parts.reserve(factors.size());
  for (const Number &factor : factors)
    parts.push_back(factor.text.at(parts.empty() ? Text::Product : Text::Unary));
  return {{joined(parts, " * "), Text::Product}, !isSmall};
}

std::vector<IndexPrinter::Term> IndexPrinter::termsOf(Poly poly) const {
  std::vector<Term> terms;
  // Horner's form, which is how subscripts are written: take out the commonest stride.
  while (true) {
    std::map<std::string, int> counts;
    for (const auto &[monomial, coefficient] : poly.terms())
      for (const AtomPtr &each : monomial)
        if (each->kind == Atom::Variable && each->key != lanesName && isInvariant({each->key}))
          counts[each->key] += monomial.size() > 1 ? 2 : 1;
    const auto best =
        std::ranges::max_element(counts, {}, [](auto &entry) { return entry.second; });
    if (best == counts.end() || best->second < 3)
      break;
    const Poly stride = Poly::variable(best->first);
    Poly factor;
    for (const auto &[monomial, coefficient] : poly.terms()) {
      Monomial rest = monomial;
      const auto found = std::ranges::find(rest, best->first, &Atom::key);
      if (found != rest.end()) {
        rest.erase(found);
        factor += Poly(rest, coefficient);
      }
    }
    terms.push_back({false, {number(factor), number(stride)}});
    poly = poly - factor * stride;
  }
  const auto rankOf = [](const Monomial &monomial) {
    if (!varies(monomial))
      return 3;
    if (monomial.size() > 1)
      return Poly(monomial, 1).mentions(lanesName) ? 2 : 0;
    return namesTile(monomial) ? 1 : 2;
  };
  for (const int rank : {0, 1, 2, 3})
    for (const auto &[monomial, coefficient] : poly.terms()) {
      if (rankOf(monomial) != rank)
        continue;
      Term term{coefficient < 0};
      if (std::abs(coefficient) != 1 || monomial.empty())
        term.factors.push_back(
            {{std::to_string(std::abs(coefficient))}, std::abs(coefficient) > INT32_MAX});
      for (const bool isCounter : {true, false})
        for (const AtomPtr &each : monomial)
          if (varies({each}) == isCounter)
            term.factors.push_back(atom(*each));
      terms.push_back(std::move(term));
    }
  const auto positive = std::ranges::find(terms, false, &Term::isNegative);
  if (positive != terms.end())
    std::rotate(terms.begin(), positive, positive + 1);
  return terms;
}

/// Whether it is a difference of two values that cannot be negative.
bool IndexPrinter::fitsInt(const Poly &poly) const {
  constexpr int64_t small = 1 << 20;
  if (const auto value = poly.substitute({{lanesName, mostLanes}}).constant())
    return std::abs(*value) < small && std::abs(poly.constantTerm()) < small;
  int positive = 0;
  int negative = 0;
  for (const auto &[monomial, coefficient] : poly.terms()) {
    if (!monomial.empty() &&
        (monomial.size() > 1 || std::abs(coefficient) > 1 ||
         (monomial[0]->key != lanesName && !nonNegative.contains(monomial[0]->key))))
      return false;
    ++(coefficient > 0 ? positive : negative);
  }
  return positive <= 1 && negative <= 1;
}

IndexPrinter::Number IndexPrinter::number(const Poly &original) const {
  const Poly poly = withExtremeOutermost(unmirrored(original));
  if (const auto value = poly.constant())
    return {{std::to_string(*value), *value < 0 ? Text::Unary : Text::Postfix},
            std::abs(*value) > INT32_MAX};
  const std::vector<Term> terms = termsOf(poly);
  std::vector<Number> parts;
  parts.reserve(terms.size());
  for (const Term &term : terms)
    parts.push_back(product(term));
  if (parts.size() == 1 && !terms[0].isNegative)
    return parts[0];
  bool isWide = parts[0].isWide || (parts.size() > 1 && parts[1].isWide && !terms[0].isNegative);
  if (!isWide && !fitsInt(poly)) {
    parts[0].text = widened(parts[0].text);
    isWide = true;
  }
  std::string text = parts[0].text.at(Text::Product);
  // Two minus signs in a row would be a decrement.
  if (terms[0].isNegative)
    text = text.starts_with('-') ? "-(" + text + ")" : "-" + text;
  for (size_t at = 1; at < parts.size(); ++at)
    text += (terms[at].isNegative ? " - " : " + ") + parts[at].text.at(Text::Product);
  return {{text, Text::Sum}, isWide};
}

Text IndexPrinter::print(const Poly &poly) const { return number(poly).text; }

Text IndexPrinter::comparison(const Condition &condition) const {
  // Each term goes to the side on which it is positive.
  Poly left;
  Poly right;
  const Poly poly = unmirrored(condition.poly);
  for (const auto &[monomial, coefficient] : poly.terms())
    if (!monomial.empty())
      (coefficient > 0 ? left : right) += Poly(monomial, std::abs(coefficient));
  int64_t excess = poly.constantTerm();
  const bool isStrict =
      condition.kind == Condition::AtLeastZero && excess < 0 && (excess == -1 || right != 0);
  excess += isStrict ? 1 : 0;
  const bool isFlipped =
      left == 0 || (isInvariant(left.variables()) && right != 0 && !isInvariant(right.variables()));
  const bool isStrictFlipped = left == 0 && condition.kind == Condition::AtLeastZero && excess > 0;
  excess += isStrictFlipped ? 1 : 0;
  if (isFlipped)
    left += excess;
  else
    right += -excess;
  std::string op = condition.kind == Condition::Zero ? "==" : "!=";
  if (condition.kind == Condition::AtLeastZero)
    op = std::string(isFlipped ? "<" : ">") + (isStrict || isStrictFlipped ? "" : "=");
  if (isFlipped)
    std::swap(left, right);
  return {print(left).at(Text::Sum) + " " + op + " " + print(right).at(Text::Sum), Text::Compare};
}

Text IndexPrinter::print(const Condition &condition) const {
  if (condition.kind != Condition::And && condition.kind != Condition::Or)
    return comparison(condition);
  const bool isAnd = condition.kind == Condition::And;
  if (condition.operands.empty())
    return {isAnd ? "1" : "0"};
  std::vector<std::string> parts;
  parts.reserve(condition.operands.size());
  for (const Condition &operand : condition.operands)
    parts.push_back(print(operand).at(Text::Compare));
  return {joined(parts, isAnd ? " && " : " || "), isAnd ? Text::And : Text::Or};
}

Poly withExtremeOutermost(const Poly &poly) {
  for (const auto &[monomial, coefficient] : poly.terms()) {
    const Poly rest = poly - Poly(monomial, coefficient);
    if (!isExtreme(monomial) || !rest.constant())
      continue;
    const auto arm = [&](size_t at) {
      return withExtremeOutermost(coefficient * monomial[0]->operands[at] + rest);
    };
    return (monomial[0]->kind == Atom::Min) == (coefficient > 0) ? Poly::min(arm(0), arm(1))
                                                                 : Poly::max(arm(0), arm(1));
  }
  return poly;
}

AtomPtr extremeOf(const Poly &poly) {
  const auto first = poly.terms().begin();
  return poly.terms().size() == 1 && first->second == 1 && isExtreme(first->first) ? first->first[0]
                                                                                   : nullptr;
}

} // namespace renest
