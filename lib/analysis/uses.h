// The memory that a statement touches, and when.
#pragma once

#include "model/region.h"
#include "poly/set.h"

namespace renest {

struct Use {
  Access access;
  bool isWrite = false;
  /// Whether it happens in every iteration of `domain`, whatever the data.
  bool isCertain = true;
  /// The statement's domain, narrowed by the affine tests around the access.
  Condition domain;
};

/// Each distinct use once; the write comes last.
std::vector<Use> usesOf(const Statement &statement);
/// Replaces every access, the target too.
Statement mapAccesses(const Statement &statement,
                      const std::function<Access(const Access &)> &replace);
/// Applies to the predicate, the value and the data-dependent subscripts.
void forEachNode(const Statement &statement, const std::function<void(const ExprPtr &)> &visit);
/// The values that its calls may give errno.
unsigned errnoValuesOf(const Statement &statement);
int operationsIn(const Statement &statement);

/// The operands of a chain of `&&`, in order.
std::vector<ExprPtr> conjunctsOf(const ExprPtr &predicate);
ExprPtr conjunction(const std::vector<ExprPtr> &tests);

/// In a relation between two iterations, the second's variables are primed.
std::string primed(const std::string &name);
Poly primed(const Poly &poly);
Condition primed(const Condition &condition);

/// That `first` and the primed `second` are the same element. True if that cannot be told.
Condition sameElement(const Access &first, const Access &second);
/// The elements that an access reaches, over the variables `cellName(0)`, `cellName(1)`, ...
Set footprintOf(const std::vector<Poly> &cell, const Condition &domain, Names outer = {});
std::string cellName(size_t dimension);

/// The ways in which an iteration of statement `first` runs before a primed one of `second`.
/// Entry n has the first n loops equal and the next one advanced; the last has all of them equal.
std::vector<Condition> sourceOrder(const Region &region, size_t first, size_t second);

} // namespace renest
