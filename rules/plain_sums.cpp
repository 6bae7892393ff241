#include "rules/plain_sums.h"

#include "analysis/convolution.h"
#include "analysis/flow.h"
#include "analysis/shapes.h"
#include "rules/edit.h"

#include <algorithm>

namespace renest {
namespace {

bool isScalar(const Access &access) { return access.subscripts.empty() && access.field.empty(); }

bool isLoadOf(const ExprPtr &value, const Access &access) {
  return value->kind == Expr::Load && value->access.str() == access.str();
}

bool isZero(const ExprPtr &value) {
  if (value->kind == Expr::Cast)
    return isZero(value->operands[0]);
  return value->kind == Expr::Literal && value->text.find_first_of("0.") == 0 &&
         value->text.find_first_not_of("0.fF") == std::string::npos;
}

bool reads(const Statement &statement, const std::string &array) {
  return std::ranges::any_of(
      usesOf(statement), [&](const Use &use) { return !use.isWrite && use.access.array == array; });
}

size_t positionOfSum(const Region &region) {
  return &deepestSumOf(region) - region.statements.data();
}

void erase(Region &region, size_t statement) {
  region.statements.erase(region.statements.begin() + static_cast<ptrdiff_t>(statement));
}

bool isDead(const Region &region, const std::string &scalar) {
  const Array &array = *region.findArray(scalar);
  return array.origin == Array::Temporary || !array.isLiveAfter;
}

bool runsWithin(const Statement &inner, const Condition &domain) {
  return isAffine(domain) && Set(affinePart(inner.scope.domain)).implies(domain);
}

/// A test on counters, as a condition.
std::optional<Condition> conditionOf(const ExprPtr &test) {
  if (test->kind == Expr::Test)
    return test->test;
  if (test->text != "!" && test->text != "&&" && test->text != "||")
    return {};
  const auto first = conditionOf(test->operands.front());
  const auto last = conditionOf(test->operands.back());
  if (!first || !last)
    return {};
  if (test->text == "!")
    return !*first;
  return test->text == "&&" ? *first && *last : *first || *last;
}

/// A factor that is `inside ? element : 0` becomes the element, and the test joins the domain.
ExprPtr unpadded(const ExprPtr &factor, Condition &domain) {
  if (factor->kind == Expr::Binary && factor->text == "*")
    return makeBinary("*", unpadded(factor->operands[0], domain),
                      unpadded(factor->operands[1], domain));
  const auto test = factor->kind == Expr::Select ? conditionOf(factor->operands[0]) : std::nullopt;
  if (!test || isZero(factor->operands[1]) == isZero(factor->operands[2]))
    return factor;
  const bool isFirst = isZero(factor->operands[2]);
  domain = domain && (isFirst ? *test : !*test);
  return unpadded(factor->operands[isFirst ? 1 : 2], domain);
}

/// Likewise for a factor in a scalar that two statements set, one of them to zero.
void unpadScalar(Region &region, const std::string &scalar) {
  const std::vector<size_t> users = usersOf(region, scalar);
  if (users.size() != 3 || users[2] != positionOfSum(region) || !isDead(region, scalar))
    return;
  Statement &sum = region.statements[users[2]];
  const bool isZeroFirst = isZero(region.statements[users[0]].value);
  const Statement &zero = region.statements[users[isZeroFirst ? 0 : 1]];
  const Statement &load = region.statements[users[isZeroFirst ? 1 : 0]];
  const auto isPlain = [&](const Statement &each) {
    return !each.predicate && !reads(each, scalar) && each.scope.loops == sum.scope.loops;
  };
  if (!isZero(zero.value) || !isPlain(zero) || !isPlain(load) ||
      !runsWithin(sum, zero.scope.domain || load.scope.domain) ||
      (!isZeroFirst && !runsWithin(zero, !load.scope.domain)))
    return;
  sum.scope.domain = sum.scope.domain && load.scope.domain;
  erase(region, users[isZeroFirst ? 0 : 1]);
}

void inlineFactors(RegionEdit &edit) {
  Region &region = edit.region;
  // A scalar that is inlined may have read others.
  for (bool hasChanged = true; hasChanged;) {
    hasChanged = false;
    Statement &sum = region.statements[positionOfSum(region)];
    const ExprPtr addend = unpadded(addendOf(sum), sum.scope.domain);
    sum.value = makeBinary("+", makeLoad(sum.target), addend);
    for (const ExprPtr &part : addend->text == "*" ? addend->operands : std::vector{addend}) {
      if (part->kind != Expr::Load || !isScalar(part->access))
        continue;
      unpadScalar(region, part->access.array);
      if (soleDefinitionOf(region, part->access.array)) {
        ruleNamed("inline").editRegion(edit, {"inline", {{part->access.array}}});
        hasChanged = true;
      }
    }
  }
}

/// Whether the last user stores to an element that could as well hold the scalar all along.
bool endsInOneStore(const Region &region, const Access &scalar, const std::vector<size_t> &users) {
  const Statement &first = region.statements[users.front()];
  const Statement &store = region.statements[users.back()];
  bool dependsOnData = false;
  for (const Poly &subscript : store.target.subscripts)
    forEachValue(subscript, [&](const ExprPtr &) { dependsOnData = true; });
  const auto isBetween = [&](size_t at) { return at >= users.front() && at < users.back(); };
  return isDead(region, scalar.array) && !first.predicate && !reads(first, scalar.array) &&
         !store.predicate && !dependsOnData && store.target.array != scalar.array &&
         store.target.type == scalar.type && store.scope.loops == first.scope.loops &&
         std::ranges::none_of(usersOf(region, store.target.array), isBetween) &&
         std::ranges::all_of(users, [&](size_t at) {
           const Statement &user = region.statements[at];
           return runsWithin(user, first.scope.domain) && runsWithin(user, store.scope.domain);
         });
}

/// The terms of a chain of `+`.
std::vector<ExprPtr> termsOf(const ExprPtr &value) {
  if (value->kind != Expr::Binary || value->text != "+")
    return {value};
  std::vector<ExprPtr> terms = termsOf(value->operands[0]);
  std::ranges::copy(termsOf(value->operands[1]), std::back_inserter(terms));
  return terms;
}

/// The value less one term that loads `access`, if nothing else in it reads that array. Null if
/// there is no such term.
ExprPtr without(const ExprPtr &value, const Access &access) {
  std::vector<ExprPtr> terms = termsOf(value);
  const auto own =
      std::ranges::find_if(terms, [&](const ExprPtr &term) { return isLoadOf(term, access); });
  if (own == terms.end() || terms.size() == 1)
    return nullptr;
  terms.erase(own);
  ExprPtr rest = terms[0];
  for (size_t at = 1; at < terms.size(); ++at)
    rest = makeBinary("+", rest, terms[at]);
  return reads({.value = rest}, access.array) ? nullptr : rest;
}

/// `s = 0; s += term; out = f(s);` becomes `out = 0; out += term; out = f(out);`, and
/// `s = 0; s += term; out += s + bias;` becomes `out += term; out += bias;`.
void removeAccumulator(Region &region) {
  const Statement sum = deepestSumOf(region);
  const Access &scalar = sum.target;
  const Group users = usersOf(region, scalar.array);
  Statement &store = region.statements[users.back()];
  const Access element = store.target;
  const ExprPtr added = without(store.value, element);
  const auto onlyAdds = [&](size_t at) {
    const Statement &user = region.statements[at];
    return at == users.front() || at == users.back() ||
           (user.target.array == scalar.array && without(user.value, scalar) &&
            !reads({.value = user.predicate ? user.predicate : makeTest({})}, scalar.array));
  };
  const bool isAdded = added && (isLoadOf(added, scalar) || without(added, scalar)) &&
                       std::ranges::all_of(users, onlyAdds);
  if (!endsInOneStore(region, scalar, users) || (!isAdded && reads(store, element.array)))
    throw UserError("`winograd` keeps partial sums in the output, so " +
                        ticked(identifierOf(scalar.array)) +
                        " must have the output's type, and end in one store that adds it to an "
                        "element or does not read that element",
                    sum.where);
  if (isAdded)
    store.value = added;
  for (const size_t at : users)
    region.statements[at] = mapAccesses(region.statements[at], [&](const Access &access) {
      return access.array == scalar.array ? element : access;
    });
  if (isLoadOf(store.value, element))
    erase(region, users.back());
  Statement &first = region.statements[users.front()];
  if (isAdded && isZero(first.value))
    erase(region, users.front());
  else if (isAdded)
    first.value = makeBinary("+", makeLoad(first.target), first.value);
}

bool takesThreeValues(const Set &domain, const Poly &value) {
  const auto most = domain.maxOf(value);
  const auto least = domain.maxOf(-value);
  return most && least && *most + *least == Convolution::taps - 1;
}

/// The loads with subscripts that a value comes from, through the scalars that are set before.
void collectSources(const Region &region, const ExprPtr &value, size_t before,
                    std::vector<ExprPtr> &loads) {
  forEachNode(value, [&](const ExprPtr &node) {
    if (node->kind != Expr::Load)
      return;
    if (!isScalar(node->access))
      loads.push_back(node);
    else
      for (size_t at = 0; at < before; ++at)
        if (region.statements[at].target.array == node->access.array)
          collectSources(region, region.statements[at].value, at, loads);
  });
}

} // namespace

const Statement &deepestSumOf(const Region &region) {
  const auto sum = std::ranges::max_element(region.statements, {}, [](const Statement &each) {
    return addendOf(each) ? each.scope.loops.size() : 0;
  });
  if (sum == region.statements.end() || !addendOf(*sum))
    throw UserError("`winograd` needs a sum of products that all have the sum's own type");
  return *sum;
}

void countWindowsFromOutputs(Region &region) {
  const Scope scope = deepestSumOf(region).scope;
  const Set domain(affinePart(scope.domain));
  for (auto inner = scope.loops.begin(); inner != scope.loops.end(); ++inner)
    for (auto outer = scope.loops.begin(); outer != inner; ++outer) {
      const Poly pixel = Poly::variable(*inner);
      const Poly position = Poly::variable(*outer);
      const auto relates = [&](const Condition &test) {
        return test.mentionsAny({*inner}) && test.mentionsAny({*outer});
      };
      if (std::ranges::none_of(scope.domain.conjuncts(), relates) ||
          !takesThreeValues(domain, pixel - position) || takesThreeValues(domain, pixel))
        continue;
      for (Statement &statement : region.statements)
        if (std::ranges::count(statement.scope.loops, *inner) > 0)
          statement = substituted(statement, {{*inner, pixel + position}});
      break;
    }
}

Statement outlineOfDeepestSum(const Region &region) {
  Statement sum = deepestSumOf(region);
  std::vector<ExprPtr> loads;
  collectSources(region, addendOf(sum), positionOfSum(region), loads);
  for (size_t at = positionOfSum(region); at < region.statements.size(); ++at)
    if (isScalar(sum.target) && reads(region.statements[at], sum.target.array))
      sum.target = region.statements[at].target;
  sum.value = makeBinary("+", makeLoad(sum.target),
                         loads.size() == 2 ? makeBinary("*", loads[0], loads[1])
                                           : addendOf(deepestSumOf(region)));
  return sum;
}

void makeDeepestSumPlain(RegionEdit &edit) {
  inlineFactors(edit);
  while (isScalar(deepestSumOf(edit.region).target))
    removeAccumulator(edit.region);
}

} // namespace renest
