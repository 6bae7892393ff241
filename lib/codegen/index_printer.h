// Prints polynomials and conditions so that no step of them overflows.
#pragma once

#include "codegen/syntax.h"
#include "codegen/vocabulary.h"

namespace renest {

/// Code generation makes every loop ascend. A variable with this suffix stands for the negation of
/// the C variable that is printed.
inline constexpr char mirrored = '~';

/// `min(a, b) + 1` becomes `min(a + 1, b + 1)`, which is how people write bounds.
Poly withExtremeOutermost(const Poly &poly);
/// The Min or Max, if that is all there is.
AtomPtr extremeOf(const Poly &poly);

class IndexPrinter {
public:
  IndexPrinter(Vocabulary &names, std::function<Text(const ExprPtr &)> printValue)
      : names_(names), printValue_(std::move(printValue)) {}

  Text print(const Poly &poly) const;
  Text print(const Condition &condition) const;

  /// Invariants that are only as wide as `int`, and those that cannot be negative.
  Names narrow;
  Names nonNegative;

private:
  struct Number {
    Text text;
    bool isWide = true;
  };
  struct Term {
    bool isNegative = false;
    std::vector<Number> factors;
  };

  Number number(const Poly &poly) const;
  Number atom(const Atom &atom) const;
  Number product(Term term) const;
  std::vector<Term> termsOf(Poly poly) const;
  bool fitsInt(const Poly &poly) const;
  Text widened(const Text &text) const;
  Text comparison(const Condition &condition) const;

  Vocabulary &names_;
  std::function<Text(const ExprPtr &)> printValue_;
};

} // namespace renest
