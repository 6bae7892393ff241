#pragma once

#include "analysis/uses.h"

namespace renest {

/// A statement `total = total op term`, whose terms could be taken in any order but for rounding.
struct Reduction {
  /// A C operator, or `<` for a minimum and `>` for a maximum.
  std::string op;
  /// Has the type in which the operation is done, which may be wider than the total.
  ExprPtr term;
  /// The function, if an extreme is taken by `fmin` or `fmax`.
  std::string function;
  /// An extreme that changes only for a term that is strictly beyond it, and so never for a NaN.
  bool isStrict = false;

  bool isExtreme() const { return op == "<" || op == ">"; }
  /// Partial sums may overflow where the running sum does not, so they have no sign.
  Type partType() const;
  /// What a partial result starts from: the neutral element, or for an extreme the total itself.
  ExprPtr start(const Access &total) const;
  /// `part op term`
  ExprPtr step(const Access &part) const;
  /// The new total, once it has taken in a partial result.
  ExprPtr merge(const Access &total, const Access &part) const;
};

/// Whether it calls `fmin` or `fmax`, for float or double.
bool isFloatExtreme(const Expr &expr);

/// A predicate is part of the reduction if that is an extreme, and else limits the terms.
std::optional<Reduction> reductionOf(const Statement &statement);

/// One that vector lanes can share, whatever the user allows. Floating-point sums round, so only
/// those of integers qualify, and the extremes that see neither NaN nor the sign of zero.
std::optional<Reduction> exactReductionOf(const Statement &statement);

/// The statements that reduce over a loop into a total which nothing else in it uses, and which
/// can be read before the loop and written after it.
std::vector<size_t> reductionsOver(const Region &region, const std::string &loop);

} // namespace renest
