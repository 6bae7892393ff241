// Symbolic integers: subscripts, bounds and the conditions on them.
// They are mathematical integers. Whoever builds one from C proves or assumes that nothing wraps.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace renest {

struct Atom;
struct Expr;
class Poly;
using AtomPtr = std::shared_ptr<const Atom>;
using ExprPtr = std::shared_ptr<const Expr>;
using Names = std::set<std::string>;
using Substitution = std::map<std::string, Poly>;

/// A product of atoms, sorted by key. The empty product is 1.
using Monomial = std::vector<AtomPtr>;
struct MonomialOrder {
  bool operator()(const Monomial &a, const Monomial &b) const;
};

/// A polynomial in canonical form. Arithmetic throws Refusal if a coefficient overflows.
class Poly {
public:
  using Terms = std::map<Monomial, int64_t, MonomialOrder>;

  Poly(int64_t constant = 0); // NOLINT(google-explicit-constructor): `x + 1` should just work
  Poly(const Monomial &monomial, int64_t coefficient);

  /// A loop's counter or an integer invariant.
  static Poly variable(const std::string &name);
  static Poly min(const Poly &a, const Poly &b);
  static Poly max(const Poly &a, const Poly &b);
  /// C's `/` and `%`, which truncate.
  static Poly quotient(const Poly &a, const Poly &b);
  static Poly remainder(const Poly &a, const Poly &b);
  static Poly floorQuotient(const Poly &a, int64_t positive);
  /// `test >= 0 ? a : b`
  static Poly select(const Poly &test, const Poly &a, const Poly &b);
  /// An integer that depends on data, such as `img[i]` in `table[img[i]]`.
  static Poly value(const ExprPtr &expr);

  const Terms &terms() const { return terms_; }
  std::optional<int64_t> constant() const;
  int64_t constantTerm() const;
  /// The variable's name, if that is all there is.
  std::optional<std::string> asVariable() const;
  Names variables() const;
  bool mentions(const std::string &name) const;
  bool mentionsAny(const Names &names) const;
  /// How much this grows when the variable grows by one; nothing unless it is linear in it.
  std::optional<Poly> slope(const std::string &name) const;
  Poly substitute(const Substitution &values) const;
  /// Rebuilds the polynomial with each of its top-level atoms replaced.
  Poly mapAtoms(const std::function<Poly(const AtomPtr &)> &replace) const;
  /// Canonical text: equal exactly for equal polynomials.
  std::string str() const;

  Poly operator-() const;
  Poly &operator+=(const Poly &other);
  friend Poly operator+(Poly a, const Poly &b) { return a += b; }
  friend Poly operator-(Poly a, const Poly &b) { return a += -b; }
  friend Poly operator*(const Poly &a, const Poly &b);
  friend bool operator==(const Poly &a, const Poly &b);

private:
  Terms terms_;
};

struct Atom {
  enum Kind : uint8_t { Variable, Min, Max, Quotient, Remainder, FloorQuotient, Select, Value };
  Kind kind = Variable;
  /// The name of a Variable; canonical text for the other kinds.
  std::string key;
  std::vector<Poly> operands;
  ExprPtr value;
  Names variables;

  /// The same operation on other operands. Not for Variable and Value.
  Poly with(const std::vector<Poly> &others) const;
};

/// A formula over polynomials. The default is true.
struct Condition {
  enum Kind : uint8_t { And, Or, AtLeastZero, Zero, NonZero };
  Kind kind = And;
  Poly poly;
  std::vector<Condition> operands;

  static Condition never() { return {.kind = Or}; }
  bool isTrue() const { return kind == And && operands.empty(); }
  bool isFalse() const { return kind == Or && operands.empty(); }
  std::vector<Condition> conjuncts() const;
  Names variables() const;
  bool mentionsAny(const Names &names) const;
  Condition mapPolys(const std::function<Poly(const Poly &)> &replace) const;
  Condition substitute(const Substitution &values) const;
  std::string str() const;
};

Condition atLeast(const Poly &a, const Poly &b);
Condition atMost(const Poly &a, const Poly &b);
Condition below(const Poly &a, const Poly &b);
Condition equal(const Poly &a, const Poly &b);
Condition operator&&(const Condition &a, const Condition &b);
Condition operator||(const Condition &a, const Condition &b);
Condition operator!(const Condition &a);

} // namespace renest
