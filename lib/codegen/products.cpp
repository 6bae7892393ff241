#include "codegen/products.h"

#include "poly/bounds.h"
#include "schedule/loop_tree.h"
#include "support/text.h"

#include <algorithm>
#include <cmath>

namespace renest {
namespace {

using Product = std::multiset<std::string>;
/// A sum of products of invariants' magnitudes, with their coefficients.
using Magnitude = std::map<Product, double>;

Magnitude magnitudeOf(const Poly &poly);

/// Counters and data count as 1: a term with one is a part of what the original computes.
Magnitude magnitudeOf(const Atom &atom) {
  if (atom.kind == Atom::Variable && atom.key != lanesName && isInvariant({atom.key}))
    return {{{atom.key}, 1}};
  Magnitude largest = {{{}, 1}};
  for (const Poly &operand : atom.operands)
    for (const auto &[product, coefficient] : magnitudeOf(operand))
      largest[product] = std::max(largest[product], coefficient);
  return largest;
}

Magnitude magnitudeOf(const Poly &poly) {
  Magnitude sum;
  for (const auto &[monomial, coefficient] : poly.terms()) {
    Magnitude term = {{{}, std::abs(static_cast<double>(coefficient))}};
    for (const AtomPtr &atom : monomial) {
      Magnitude next;
      for (const auto &[factor, scale] : magnitudeOf(*atom))
        for (const auto &[product, size] : term) {
          Product longer = product;
          longer.insert(factor.begin(), factor.end());
          next[longer] += size * scale;
        }
      term = std::move(next);
    }
    for (const auto &[product, size] : term)
      sum[product] += size;
  }
  return sum;
}

} // namespace

std::vector<std::string> productsTooLarge(const std::vector<Poly> &polys, const Set &known,
                                          ScalarPrinter &printer) {
  constexpr double largestOffset = 0x1p63;
  std::set<Product> products;
  int exponent = 15;
  for (const Poly &poly : polys) {
    const Magnitude magnitude = magnitudeOf(poly);
    double worst = 0;
    double coefficients = 0;
    for (const auto &[product, coefficient] : magnitude) {
      worst += coefficient * std::pow(INT32_MAX, product.size());
      coefficients += product.empty() ? 0 : coefficient;
    }
    if (worst < largestOffset)
      continue;
    exponent = std::min(exponent, static_cast<int>(std::log10(largestOffset / 2 / coefficients)));
    for (const auto &[product, coefficient] : magnitude)
      products.insert(product);
  }

  std::vector<std::string> tests;
  for (const Product &product : products) {
    // No factor counts as less than 1, so a product bounds all that are parts of it.
    const auto holdsIt = [&](const Product &other) {
      return other != product && std::ranges::includes(other, product);
    };
    if (std::ranges::any_of(products, holdsIt))
      continue;
    std::vector<std::string> factors;
    for (const std::string &name : product) {
      const Poly value = Poly::variable(name);
      const Text plain = printer.indices.print(value);
      const std::string real = printer.names.convert("double", plain).text;
      // An int becomes a double without a cast or a warning.
      const std::string size = printer.indices.narrow.contains(name) ? plain.text : real;
      if (known.implies(atLeast(value, 1)))
        factors.push_back(factors.empty() ? real : size);
      else
        factors.push_back(known.implies(atLeast(value, 0)) ? "(1.0 + " + size + ")"
                                                           : "(1 + __builtin_fabs(" + real + "))");
    }
    tests.push_back(joined(factors, " * ") + " > 1e" + std::to_string(exponent));
  }
  return tests;
}

} // namespace renest
