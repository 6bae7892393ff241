#include "structure/accumulator.h"

#include "analysis/program.h"
#include "analysis/reductions.h"
#include "structure/factors.h"
#include "structure/stages.h"

#include <algorithm>

namespace renest {
namespace {

bool touches(const Statement &statement, const std::string &array) {
  return std::ranges::any_of(usesOf(statement),
                             [&](const Use &use) { return use.access.array == array; });
}

/// `scale * total + rest`. The scale may be null for one, and the rest for zero.
struct Linear {
  ExprPtr scale;
  ExprPtr rest;
};

std::optional<Linear> linearIn(const ExprPtr &value, const Access &total) {
  if (const Factors factors = factorsOf(value);
      factors.varying.size() == 1 && factors.varying[0]->str() == total.str())
    return Linear{factors.scale};
  if (value->kind != Expr::Binary || (value->text != "+" && value->text != "-"))
    return {};
  const bool isFirst = reads(value->operands[0], total.array);
  const ExprPtr &other = value->operands[isFirst ? 1 : 0];
  const auto part = linearIn(value->operands[isFirst ? 0 : 1], total);
  if (!part || part->rest || reads(other, total.array))
    return {};
  if (value->text == "+")
    return Linear{part->scale, other};
  return isFirst ? Linear{part->scale, makeUnary("-", other)}
                 : Linear{negated(part->scale, total.type), other};
}

/// A scalar that one statement starts, others work on, and the last stores.
class Accumulator {
public:
  Accumulator(Region &region, size_t sum)
      : region_(region), statements_(region.statements), sum_(sum),
        total_(statements_[sum].target) {
    for (size_t at = 0; at < statements_.size(); ++at)
      if (touches(statements_[at], total_.array))
        users_.push_back(at);
  }

  void moveInPlace() {
    if (!isStartedAndStored() || !isElementFree())
      return;
    const Access element = store().target;
    if (!foldStoreIntoSum() && reads(store().value, element.array))
      return;
    for (const size_t at : users_)
      statements_[at] = mapAccesses(statements_[at], [&](const Access &access) {
        return access.array == total_.array ? element : access;
      });
    for (const size_t at : {users_.back(), users_.front()})
      if (statements_[at].value->str() == element.str())
        statements_.erase(statements_.begin() + static_cast<ptrdiff_t>(at));
  }

private:
  Statement &start() const { return statements_[users_.front()]; }
  Statement &store() const { return statements_[users_.back()]; }

  bool isStartedAndStored() const {
    const Array &array = *region_.findArray(total_.array);
    const Scope &scope = start().scope;
    const auto usesOnlyTotal = [&](size_t at) {
      const Statement &user = statements_[at];
      return std::ranges::all_of(usesOf(user),
                                 [&](const Use &use) {
                                   return use.access.array != total_.array ||
                                          use.access.str() == total_.str();
                                 }) &&
             Set(affinePart(user.scope.domain)).implies(scope.domain);
    };
    return total_.subscripts.empty() && (array.origin == Array::Temporary || !array.isLiveAfter) &&
           users_.front() < sum_ && sum_ < users_.back() && !start().predicate &&
           start().target.str() == total_.str() && !reads(start().value, total_.array) &&
           !store().predicate && store().scope.loops == scope.loops && isAffine(scope.domain) &&
           isAffine(store().scope.domain) && Set(scope.domain).implies(store().scope.domain) &&
           std::ranges::all_of(users_, usesOnlyTotal);
  }

  /// Whether nothing needs the element's old value once the scalar is started, except the store.
  bool isElementFree() const {
    const Access &element = store().target;
    bool isFree = element.type == total_.type && !element.subscripts.empty() &&
                  usesOf({.target = element, .value = makeLoad(element)}).size() == 2;
    for (size_t at = users_.front() + 1; at < users_.back(); ++at)
      isFree &= !touches(statements_[at], element.array);
    return isFree;
  }

  /// Moves what the store adds to the start, and what it scales by to the terms.
  bool foldStoreIntoSum() {
    const auto linear = linearIn(store().value, total_);
    const auto sum = reductionOf(statements_[sum_]);
    if (!linear || !sum || (sum->op != "+" && sum->op != "-") || sum->term->type != total_.type ||
        users_.size() != 3 || !isZero(start().value) || errnoValuesOf(store()) != 0)
      return false;
    for (size_t at = users_.front(); at < users_.back(); ++at)
      if (reads(linear->rest, statements_[at].target.array))
        return false;
    if (linear->rest)
      start().value = linear->rest;
    statements_[sum_].value =
        makeBinary(sum->op, makeLoad(total_), times(linear->scale, sum->term));
    store().value = makeLoad(total_);
    return true;
  }

  Region &region_;
  std::vector<Statement> &statements_;
  size_t sum_;
  Access total_;
  std::vector<size_t> users_;
};

} // namespace

void accumulateInPlace(Region &region, size_t sum) { Accumulator(region, sum).moveInPlace(); }

} // namespace renest
