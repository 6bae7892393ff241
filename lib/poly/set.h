// Sets of integer points over named variables, on isl.
#pragma once

#include "model/index.h"

#include <stdexcept>

struct isl_set;

namespace renest {

/// The isl context of this thread, for one nest. Every Set must die before it does.
class PolySession {
public:
  /// Products and quotients of `invariants` alone count as further variables.
  explicit PolySession(Names invariants);
  ~PolySession();
  PolySession(const PolySession &) = delete;
  PolySession &operator=(const PolySession &) = delete;

  /// Starts a new budget. It counts operations, not time, so that results are reproducible.
  static void allow(unsigned long operations);
  static std::string islVersion();
};

class OverBudget : public std::runtime_error {
public:
  OverBudget() : std::runtime_error("isl's budget of operations is spent") {}
};

bool isInvariant(const Names &variables);
/// Whether a Set can hold it exactly: affine, perhaps in pieces.
bool isAffine(const Poly &poly);
bool isAffine(const Condition &condition);

class Set {
public:
  /// Everything.
  Set();
  explicit Set(const Condition &affine);
  static Set nothing() { return Set(Condition::never()); }

  bool isEmpty() const;
  bool implies(const Set &other) const;
  bool implies(const Condition &affine) const { return (*this & !affine).isEmpty(); }
  bool isConvex() const;

  Set operator&(const Set &other) const;
  Set operator&(const Condition &affine) const { return *this & Set(affine); }
  Set operator|(const Set &other) const;
  Set operator-(const Set &other) const;
  /// Projections.
  Set without(const Names &variables) const;
  Set keeping(const Names &variablesBesideInvariants) const;
  Set renamed(const std::string &from, const std::string &to) const;
  /// The simplest set that equals this one wherever `known` holds.
  Set given(const Set &known) const;
  /// A convex superset, with no divisions.
  Set hull() const;
  std::vector<Set> pieces() const;

  Condition condition() const;
  /// Values for which the set is not empty, as constants.
  Substitution sample() const;
  /// The greatest value, if there is one.
  std::optional<int64_t> maxOf(const Poly &affine) const;

private:
  explicit Set(isl_set *owned);
  isl_set *copy() const;

  std::shared_ptr<isl_set> set_;
};

} // namespace renest
