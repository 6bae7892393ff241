#include "poly/equations.h"

#include <algorithm>

namespace renest {
namespace {

/// A counter that an equality gives the value of, and that value.
std::optional<Substitution> solve(const Condition &equality) {
  if (equality.kind != Condition::Zero)
    return {};
  for (const std::string &name : equality.poly.variables()) {
    const int64_t factor = equality.poly.slope(name).value_or(0).constant().value_or(0);
    if (std::abs(factor) == 1 && !isInvariant({name}))
      return Substitution{{name, Poly::variable(name) - factor * equality.poly}};
  }
  return {};
}

} // namespace

void Equations::add(const Condition &affine) {
  Condition pending;
  for (const Condition &each : affine.conjuncts()) {
    const Condition test = each.kind == Condition::Zero ? each.substitute(solved_) : each;
    const auto value = solve(test);
    if (!value) {
      pending.operands.push_back(test);
      continue;
    }
    for (auto &entry : solved_)
      entry.second = entry.second.substitute(*value);
    solved_.insert(*value->begin());
  }
  rest_ = (rest_ && pending).substitute(solved_);
}

bool Equations::states(const Poly &nonNegative) const {
  const Poly poly = reduced(nonNegative);
  if (const auto value = poly.constant())
    return *value >= 0;
  const auto says = [&](const Condition &each) {
    return each.kind == Condition::AtLeastZero &&
           each.poly.terms().size() <= poly.terms().size() + 1 &&
           (poly - each.poly).constant().value_or(-1) >= 0;
  };
  return rest_.kind == Condition::And ? std::ranges::any_of(rest_.operands, says) : says(rest_);
}

bool Equations::allows(const Condition &affine) const {
  const Condition test = affine.substitute(solved_);
  if (test.isFalse())
    return false;
  for (const Condition &each : test.conjuncts())
    if (each.kind == Condition::AtLeastZero && states(-each.poly - 1))
      return false;
  const Condition all = rest_ && test;
  return !all.isFalse() && !Set(all).isEmpty();
}

} // namespace renest
