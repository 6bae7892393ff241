#include "analysis/convolution.h"

#include "schedule/loop_tree.h"
#include "support/text.h"

#include <algorithm>
#include <ranges>

namespace renest {
namespace {

[[noreturn]] void reject(const Statement &statement, const std::string &why) {
  throw UserError("`winograd` needs a 3x3 convolution of stride 1, but " + why, statement.where);
}

/// Two loops that the input sees only as their sum, or their difference.
struct Pair {
  std::string position;
  std::string tap;
  bool isFlipped = false;
  /// The strides and dilations that must be 1 for that.
  Names ones;
};

Substitution setToOne(const Names &names) {
  Substitution values;
  for (const std::string &name : names)
    values[name] = 1;
  return values;
}

/// The invariants that bound a loop by themselves. They are sizes, and no strides.
Names sizesIn(const Condition &domain) {
  Names sizes;
  for (const Condition &test : domain.conjuncts())
    for (const auto &[monomial, coefficient] : test.poly.terms())
      if (const auto name = Poly(monomial, 1).asVariable())
        sizes.insert(*name);
  return sizes;
}

/// Nothing unless the input is linear in both loops.
std::optional<Names> differingFactors(const Access &input, const Pair &pair) {
  Names names;
  for (const Poly &subscript : input.subscripts) {
    const auto along = subscript.slope(pair.position);
    const auto within = subscript.slope(pair.tap);
    if (!along || !within)
      return {};
    std::ranges::set_symmetric_difference(along->variables(), within->variables(),
                                          std::inserter(names, names.end()));
  }
  return names;
}

bool slides(const Access &input, const Pair &pair) {
  return std::ranges::all_of(input.subscripts, [&](const Poly &subscript) {
    const Poly within = subscript.slope(pair.tap).value_or(0) * (pair.isFlipped ? -1 : 1);
    return (subscript.slope(pair.position).value_or(0) - within).substitute(setToOne(pair.ones)) ==
           0;
  });
}

void addPairs(const Access &input, const std::string &position,
              const std::vector<std::string> &summed, const Names &sizes,
              std::vector<Pair> &pairs) {
  // A loop that moves by a constant multiple is the window's, even if the multiple is not 1.
  const bool hasPlainTap = std::ranges::any_of(summed, [&](const std::string &tap) {
    return differingFactors(input, {position, tap}) == Names();
  });
  const auto mayBeOne = [&](const std::string &name) {
    return !hasPlainTap && isInvariant({name}) && !sizes.contains(name);
  };
  for (const std::string &tap : summed)
    if (const auto ones = differingFactors(input, {position, tap});
        ones && std::ranges::all_of(*ones, mayBeOne))
      for (const bool isFlipped : {false, true})
        if (const Pair pair{position, tap, isFlipped, *ones}; slides(input, pair))
          pairs.push_back(pair);
}

struct Roles {
  Access filter;
  Access input;
  std::string filters;
  std::string channels;
  Pair rows;
  Pair columns;
  Names ones;
};

/// Of the ways to read the loops, the one that fixes fewest strides; then, the innermost.
void findRoles(const Statement &statement, const Access &filter, const Access &input,
               std::optional<Roles> &best) {
  const auto loopsIn = [&](bool inOutput, bool inFilter, bool inInput) {
    std::vector<std::string> found;
    for (const std::string &loop : std::views::reverse(statement.scope.loops))
      if (statement.target.variables().contains(loop) == inOutput &&
          filter.variables().contains(loop) == inFilter &&
          input.variables().contains(loop) == inInput)
        found.push_back(loop);
    return found;
  };
  const std::vector<std::string> filters = loopsIn(true, true, false);
  const std::vector<std::string> summed = loopsIn(false, true, true);
  const Names sizes = sizesIn(statement.scope.domain);
  std::vector<Pair> pairs;
  for (const std::string &position : loopsIn(true, false, true))
    addPairs(input, position, summed, sizes, pairs);
  for (auto columns = pairs.begin(); columns != pairs.end(); ++columns)
    for (auto rows = columns + 1; rows != pairs.end(); ++rows) {
      Names ones = rows->ones;
      ones.insert(columns->ones.begin(), columns->ones.end());
      if (rows->position == columns->position || rows->tap == columns->tap ||
          (best && best->ones.size() <= ones.size()))
        continue;
      const auto channels = std::ranges::find_if(summed, [&](const std::string &loop) {
        return loop != rows->tap && loop != columns->tap;
      });
      best = {filter,
              input,
              filters.empty() ? "" : filters[0],
              channels == summed.end() ? "" : *channels,
              *rows,
              *columns,
              ones};
    }
}

Roles rolesOf(const Statement &statement) {
  const ExprPtr product = addendOf(statement);
  if (!product || product->kind != Expr::Binary || product->text != "*" ||
      std::ranges::any_of(product->operands,
                          [](const ExprPtr &factor) { return factor->kind != Expr::Load; }))
    reject(statement, "this does not add up products of two elements of the sum's own type");
  if (statement.target.type.kind != Type::Float)
    reject(statement, "this sum is neither `float` nor `double`");
  constexpr size_t accesses = 4;
  if (statement.predicate || usesOf(statement).size() != accesses)
    reject(statement, "which products this adds depends on more than the counters");
  const Access &first = product->operands[0]->access;
  const Access &second = product->operands[1]->access;
  if (first.array == statement.target.array || second.array == statement.target.array)
    reject(statement, "a factor comes from the array that is written");
  std::optional<Roles> roles;
  findRoles(statement, first, second, roles);
  findRoles(statement, second, first, roles);
  if (!roles)
    reject(statement, "no window slides over a factor in two directions, one element at a time");
  if (roles->filters.empty() || roles->channels.empty())
    reject(statement, "this lacks a loop over filters that share their input, or one over the "
                      "channels that they sum");
  if (isContiguousAlong(statement.target, roles->rows.position))
    std::swap(roles->rows, roles->columns);
  return *roles;
}

/// The conjuncts, with those such as `dy >= max(0, 1 - y)` taken apart.
std::vector<Condition> linearTestsOf(const Statement &statement) {
  std::vector<Condition> tests;
  for (Condition test : statement.scope.domain.conjuncts()) {
    const auto isLinearIn = [&](const std::string &loop) {
      return test.poly.slope(loop).has_value();
    };
    if (isAffine(test) && !std::ranges::all_of(statement.scope.loops, isLinearIn))
      if (const Set hull = Set(test).hull(); hull.implies(test))
        test = hull.condition();
    std::ranges::copy(test.conjuncts(), std::back_inserter(tests));
  }
  return tests;
}

/// The tests of a domain, from which each role takes its own.
class Tests {
public:
  struct Limits {
    std::vector<Poly> lower;
    std::vector<Poly> upper;
  };

  Tests(const Statement &statement, const Roles &roles)
      : rest(linearTestsOf(statement)), statement_(statement),
        loops_{roles.filters,  roles.channels,         roles.rows.position,
               roles.rows.tap, roles.columns.position, roles.columns.tap} {}

  /// The limits on the sum of these loops.
  Limits take(const Names &summed) {
    const std::string &loop = *summed.begin();
    Limits limits;
    std::erase_if(rest, [&](const Condition &test) {
      const Poly slope = test.poly.slope(loop).value_or(0);
      Poly remainder = test.poly;
      for (const std::string &each : summed)
        remainder = remainder - slope * Poly::variable(each);
      if (test.kind != Condition::AtLeastZero || !isAffine(test) || remainder.mentionsAny(loops_))
        return false;
      const Condition alone = atLeast(remainder + slope * Poly::variable(loop), 0);
      const auto lower = lowerBoundIn(alone, loop);
      const auto upper = upperBoundIn(alone, loop);
      if (lower)
        limits.lower.push_back(*lower);
      if (upper)
        limits.upper.push_back(*upper);
      return lower || upper;
    });
    return limits;
  }

  Bounds takeBounds(const std::string &loop) {
    Limits limits = take({loop});
    if (limits.lower.empty() || limits.upper.empty())
      rejectShape();
    return narrowed({limits.lower[0], limits.upper[0]}, limits);
  }

  static Bounds narrowed(Bounds bounds, const Limits &limits) {
    for (const Poly &lower : limits.lower)
      bounds.lower = Poly::max(bounds.lower, lower);
    for (const Poly &upper : limits.upper)
      bounds.upper = Poly::min(bounds.upper, upper);
    return bounds;
  }

  Condition outer() const {
    Condition all;
    for (const Condition &test : rest)
      all = all && test;
    if (all.mentionsAny(loops_) || !isAffine(all))
      rejectShape();
    return all;
  }

  std::vector<Condition> rest;

private:
  [[noreturn]] void rejectShape() const {
    reject(statement_, "the bounds and tests round this sum do more than keep the window inside "
                       "a rectangle of pixels");
  }

  const Statement &statement_;
  Names loops_;
};

[[noreturn]] void rejectWindow(const Statement &statement, const Pair &pair, const Poly &count) {
  reject(statement, ticked(identifierOf(pair.tap)) + " takes " + count.str() + " values");
}

} // namespace

Names Convolution::loops() const {
  return {filters.loop, channels.loop, rows.loop, rows.tap, columns.loop, columns.tap};
}

ExprPtr addendOf(const Statement &statement) {
  const Expr &value = *statement.value;
  const auto isTotal = [&](const ExprPtr &operand) {
    return operand->kind == Expr::Load && operand->access.str() == statement.target.str();
  };
  if ((value.text == "__builtin_fma" || value.text == "__builtin_fmaf") &&
      value.errnoValues == Expr::NoErrno && isTotal(value.operands[2]))
    return makeBinary("*", value.operands[0], value.operands[1]);
  if (value.kind == Expr::Binary && value.text == "+")
    for (const size_t side : {0, 1})
      if (isTotal(value.operands[side]))
        return value.operands[1 - side];
  return nullptr;
}

Substitution convolutionSizesOf(const Statement &statement, const Region &region) {
  const Roles roles = rolesOf(statement);
  Substitution values = setToOne(roles.ones);
  const Statement unitStride = substituted(statement, values);
  Tests tests(unitStride, roles);
  for (const Pair &pair : {roles.rows, roles.columns}) {
    const Bounds window = tests.takeBounds(pair.tap);
    const Poly count = (window.upper - window.lower + 1).substitute(values);
    const Names names = count.variables();
    if (names.size() != 1 || !isInvariant(names))
      continue;
    // It may be the window's width, its radius or its last tap.
    for (const int64_t value : {3, 1, 2})
      if (count.substitute({{*names.begin(), value}}) == Convolution::taps)
        values.emplace(*names.begin(), value);
  }
  for (const auto &[name, value] : values)
    if (const auto hint = region.findInvariant(name)->hint; hint && Poly(*hint) != value)
      reject(statement, ticked(identifierOf(name)) + " is " + std::to_string(*hint));
  return values;
}

Convolution convolutionOf(const Statement &statement) {
  const Roles roles = rolesOf(statement);
  if (!roles.ones.empty())
    reject(statement, ticked(identifierOf(*roles.ones.begin())) + " may not be 1");
  Tests tests(statement, roles);
  Convolution found{statement.target, roles.filter, roles.input};
  const auto spanOf = [&](const std::string &loop) {
    const Bounds bounds = tests.takeBounds(loop);
    found.isDense = found.isDense && bounds.isNotEmpty();
    return Convolution::Span{loop, bounds};
  };
  const auto slideOf = [&](const Pair &pair) {
    constexpr int64_t lastTap = Convolution::taps - 1;
    const Bounds window = tests.takeBounds(pair.tap);
    if (window.upper - window.lower != lastTap)
      rejectWindow(statement, pair, window.upper - window.lower + 1);
    const Poly tap = Poly::variable(pair.tap);
    const Substitution fromZero = {
        {pair.tap, pair.isFlipped ? window.upper - tap : window.lower + tap}};
    found.filter = found.filter.substitute(fromZero);
    found.input = found.input.substitute(fromZero).substitute({{pair.tap, 0}});
    for (Condition &test : tests.rest)
      test = test.substitute(fromZero);

    const Convolution::Span span = spanOf(pair.position);
    const auto &[first, last] = span.bounds;
    const Tests::Limits border = tests.take({pair.position, pair.tap});
    for (const Poly &lower : border.lower) {
      found.isDense = found.isDense && atMost(lower, last) && atMost(lower, first + lastTap);
      for (const Poly &upper : border.upper)
        found.isDense = found.isDense && atMost(lower, upper);
    }
    for (const Poly &upper : border.upper)
      found.isDense = found.isDense && atLeast(upper, last) && atLeast(upper, first + lastTap);
    return Convolution::Slide{span, pair.tap, Tests::narrowed({first, last + lastTap}, border)};
  };
  found.filters = spanOf(roles.filters);
  found.channels = spanOf(roles.channels);
  found.rows = slideOf(roles.rows);
  found.columns = slideOf(roles.columns);
  found.outer = tests.outer();
  return found;
}

} // namespace renest
