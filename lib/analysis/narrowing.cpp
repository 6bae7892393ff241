#include "analysis/narrowing.h"

#include "analysis/reductions.h"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace renest {
namespace {

/// Inclusive. Doubles are exact for all that fits in 16 bits, and cannot overflow.
struct Range {
  double low = 0;
  double high = 0;

  Range joined(const Range &other) const {
    return {std::min(low, other.low), std::max(high, other.high)};
  }
  bool isWithin(const Range &other) const { return low >= other.low && high <= other.high; }
};

Range rangeOfType(const Type &type) {
  if (type.kind == Type::Bool)
    return {0, 1};
  const double count = std::ldexp(1, 8 * type.bytes);
  return type.kind == Type::Unsigned ? Range{0, count - 1} : Range{-count / 2, count / 2 - 1};
}

std::optional<Type> narrowestFor(const Range &range, int leastBytes) {
  for (int bytes = leastBytes; bytes <= 2; bytes *= 2)
    for (const bool isSigned : {true, false})
      if (Type type = Type::integer(bytes, isSigned); range.isWithin(rangeOfType(type)))
        return type;
  return {};
}

bool isAbs(const Expr &expr) { return expr.kind == Expr::Call && expr.text == "__builtin_abs"; }

template <typename Operation>
Range overCorners(const Range &a, const Range &b, Operation operation) {
  const auto [low, high] = std::minmax({operation(a.low, b.low), operation(a.low, b.high),
                                        operation(a.high, b.low), operation(a.high, b.high)});
  return {low, high};
}

std::optional<Range> rangeOfBinary(const std::string &op, const Range &a, const Range &b) {
  constexpr double narrowBits = 16;
  const bool isShortShift = b.low >= 0 && b.high < narrowBits;
  if (op == "+")
    return overCorners(a, b, std::plus());
  if (op == "-")
    return overCorners(a, b, std::minus());
  if (op == "*")
    return overCorners(a, b, std::multiplies());
  if (op == "/" && b.low >= 1)
    return overCorners(a, b, [](double x, double y) { return std::trunc(x / y); });
  if (op == ">>" && isShortShift)
    return overCorners(a, b, [](double x, double y) { return std::floor(x / std::exp2(y)); });
  if (op == "<<" && isShortShift && a.low >= 0)
    return overCorners(a, b, [](double x, double y) { return x * std::exp2(y); });
  if (op == "&" && a.low >= 0 && b.low >= 0)
    return Range{0, std::min(a.high, b.high)};
  if ((op == "|" || op == "^") && a.low >= 0 && b.low >= 0)
    return Range{0, a.high + b.high};
  return {};
}

/// Whether the ranges alone decide it. In a narrow type, compilers would then warn.
bool isForegone(const std::string &comparison, const Range &a, const Range &b) {
  if (comparison == "<" || comparison == ">=")
    return a.high < b.low || a.low >= b.high;
  if (comparison == ">" || comparison == "<=")
    return isForegone("<", b, a);
  return a.high < b.low || b.high < a.low;
}

/// At most, in one run of the loops around a piece.
std::optional<double> storesToOneElement(const Placed &placed) {
  const Statement &store = placed.piece->statement;
  Condition same = store.scope.domain && primed(store.scope.domain);
  for (const Poly &subscript : store.target.subscripts) {
    if (!isAffine(subscript))
      return {};
    same = same && equal(subscript, primed(subscript));
  }
  for (const std::string &name : store.scope.domain.variables())
    if (std::ranges::count(placed.loops, name, &Node::name) == 0)
      same = same && equal(Poly::variable(name), primed(Poly::variable(name)));
  const Set pairs(same);
  double count = 1;
  for (const Node *loop : placed.loops) {
    const Poly value = Poly::variable(loop->name);
    const auto gap = pairs.maxOf(primed(value) - value);
    if (!gap)
      return {};
    count *= static_cast<double>(*gap + 1);
  }
  return count;
}

class Narrower {
public:
  /// Finds what each integer buffer can hold, by growing it until no store adds to it.
  explicit Narrower(const Node &tree) {
    std::vector<std::pair<const Buffer *, const Node *>> buffers;
    const auto add = [&](const Node &node) {
      for (const Buffer &buffer : node.buffers)
        if (buffer.type.isInteger() && buffer.type.bytes > 2) {
          held_[buffer.name] = {};
          buffers.emplace_back(&buffer, &node);
        }
    };
    add(tree);
    forEachLoop(tree, add);
    constexpr int patience = 3;
    for (int round = 0, grew = 1; grew != 0; ++round) {
      grew = 0;
      for (const auto &[buffer, home] : buffers) {
        const Range whole = rangeOfType(buffer->type);
        const Range stored = rangeOfStores(buffer->name, *home);
        Range &held = held_.at(buffer->name);
        if (stored.isWithin(held) || whole.isWithin(held))
          continue;
        held = round < patience && stored.isWithin(whole) ? held.joined(stored) : whole;
        ++grew;
      }
    }
  }

  void run(Node &node) const {
    for (Buffer &buffer : node.buffers)
      buffer.type = storedType(buffer.name, buffer.type);
    for (Node &child : node.body)
      run(child);
    if (!node.isLeaf())
      return;
    const auto replace = [&](const ExprPtr &expr) { return makeCast(expr->type, narrow(expr)); };
    Statement &statement = node.piece.statement;
    const Type stored = storedType(statement.target.array, statement.target.type);
    statement.predicate = mapNodes(statement.predicate, replace);
    statement.value = converted(stored, mapNodes(statement.value, replace));
    statement.target = mapNodes(makeLoad(statement.target), [&](const ExprPtr &expr) {
                         return expr->access.array == statement.target.array ? expr : replace(expr);
                       })->access;
    statement.target.type = stored;
  }

private:
  /// What is assigned, plus all that a known number of additions can bring.
  Range rangeOfStores(const std::string &buffer, const Node &home) const {
    Range assigned;
    Range added;
    for (const Placed &placed : piecesIn(home)) {
      const Statement &store = placed.piece->statement;
      if (store.target.array != buffer)
        continue;
      const auto sum = exactReductionOf(store);
      const auto count = sum && sum->op == "+" ? storesToOneElement(placed) : std::nullopt;
      if (sum && count) {
        const Range term = rangeOf(sum->term).joined({});
        added = {added.low + *count * term.low, added.high + *count * term.high};
      } else {
        assigned = assigned.joined(rangeOf(store.value));
      }
    }
    return {assigned.low + added.low, assigned.high + added.high};
  }

  Type storedType(const std::string &array, const Type &type) const {
    const auto held = held_.find(array);
    return held == held_.end() ? type : narrowestFor(held->second, 2).value_or(type);
  }

  std::optional<Range> unwrappedRangeOf(const Expr &expr) const {
    const std::vector<ExprPtr> &operands = expr.operands;
    if (expr.kind == Expr::Literal) {
      // Other text may be octal, or a macro that another build changes.
      int value = 0;
      const char *end = expr.text.data() + expr.text.size();
      const auto parsed = std::from_chars(expr.text.data(), end, value);
      if (parsed.ec != std::errc() || parsed.ptr != end || expr.text != std::to_string(value))
        return {};
      return Range{static_cast<double>(value), static_cast<double>(value)};
    }
    if (expr.kind == Expr::Load && held_.contains(expr.access.array))
      return held_.at(expr.access.array);
    if (expr.kind == Expr::Select)
      return rangeOf(operands[1]).joined(rangeOf(operands[2]));
    if (operands.empty() ||
        (!operands[0]->type.isInteger() && operands[0]->type.kind != Type::Bool))
      return {};
    const Range first = rangeOf(operands[0]);
    if (expr.kind == Expr::Cast)
      return first;
    if (isAbs(expr))
      return Range{0, std::max(-first.low, first.high)};
    if (expr.kind == Expr::Unary && expr.text == "-")
      return Range{-first.high, -first.low};
    return expr.kind == Expr::Binary ? rangeOfBinary(expr.text, first, rangeOf(operands[1]))
                                     : std::nullopt;
  }

  Range rangeOf(const ExprPtr &expr) const {
    const Range whole = rangeOfType(expr->type);
    const auto range = expr->type.isInteger() ? unwrappedRangeOf(*expr) : std::nullopt;
    return range && range->isWithin(whole) ? *range : whole;
  }

  /// Converts, past the conversions that change no value.
  ExprPtr converted(const Type &type, ExprPtr expr) const {
    while (type.isInteger() && expr->kind == Expr::Cast && expr->type.isInteger() &&
           expr->operands[0]->type.isInteger() &&
           rangeOf(expr->operands[0]).isWithin(rangeOfType(expr->type)))
      expr = expr->operands[0];
    return makeCast(type, expr);
  }

  /// The same value, perhaps in a narrower type.
  ExprPtr narrow(const ExprPtr &expr) const {
    Expr result = *expr;
    if (expr->kind == Expr::Load) {
      result.access.type = storedType(expr->access.array, expr->type);
      return makeLoad(result.access);
    }
    if (expr->kind == Expr::Cast)
      return converted(expr->type, expr->operands[0]);
    const bool compares = expr->kind == Expr::Binary && expr->type.kind == Type::Bool;
    const auto first = result.operands.begin() + (expr->kind == Expr::Select ? 1 : 0);
    if (first == result.operands.end() || !(*first)->type.isInteger())
      return expr;
    if (compares && isForegone(expr->text, rangeOf(first[0]), rangeOf(first[1])))
      return expr;
    const auto value = compares ? Range{} : unwrappedRangeOf(*expr);
    if (!value || !value->isWithin(rangeOfType(expr->type)))
      return expr;
    Range all = *value;
    for (auto operand = first; operand != result.operands.end(); ++operand)
      all = all.joined(rangeOf(*operand));
    // Vectors have few operations on bytes, but can compare and choose them.
    const auto type = narrowestFor(all, compares || expr->kind == Expr::Select ? 1 : 2);
    if (!type || (isAbs(*expr) && type->kind != Type::Signed))
      return expr;
    for (auto operand = first; operand != result.operands.end(); ++operand)
      *operand = converted(*type, *operand);
    result.type = compares ? expr->type : *type;
    return std::make_shared<const Expr>(std::move(result));
  }

  std::map<std::string, Range> held_;
};

} // namespace

Node narrowed(Node tree) {
  Narrower(tree).run(tree);
  return tree;
}

} // namespace renest
