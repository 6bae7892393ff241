#include "analysis/reductions.h"

#include <algorithm>

namespace renest {
namespace {

bool readsArray(const ExprPtr &expr, const std::string &array) {
  bool found = false;
  forEachNode(expr, [&](const ExprPtr &node) {
    found |= node->kind == Expr::Load && node->access.array == array;
  });
  return found;
}

/// Promotion to int keeps every value, and so every comparison.
ExprPtr unpromoted(const ExprPtr &expr) {
  const bool isPromotion = expr->kind == Expr::Cast && expr->type == Type::integer() &&
                           expr->operands[0]->type.isInteger() && expr->operands[0]->type.bytes < 4;
  return isPromotion ? expr->operands[0] : expr;
}

/// Reads `test ? then : otherwise` as a minimum or maximum of `total` and a term.
std::optional<Reduction> extremeOf(const ExprPtr &test, const ExprPtr &then,
                                   const ExprPtr &otherwise, const std::string &total) {
  if (test->kind != Expr::Binary || test->text == "<<" || test->text == ">>" ||
      (test->text[0] != '<' && test->text[0] != '>') ||
      (then->str() == total) == (otherwise->str() == total))
    return {};
  const std::string left = unpromoted(test->operands[0])->str();
  const std::string right = unpromoted(test->operands[1])->str();
  const bool picksLeft = left == then->str() && right == otherwise->str();
  if (!picksLeft && (right != then->str() || left != otherwise->str()))
    return {};
  return Reduction{picksLeft == (test->text[0] == '<') ? "<" : ">",
                   then->str() == total ? otherwise : then, "",
                   test->text.size() == 1 && then->str() != total};
}

/// Reads `total op term`, and for floating point also `total + a - b`.
std::optional<Reduction> arithmeticOf(const Expr &value, const std::string &total) {
  static const Names commutative = {"+", "*", "&", "|", "^"};
  if (value.kind != Expr::Binary || (!commutative.contains(value.text) && value.text != "-"))
    return {};
  if (value.operands[0]->str() == total)
    return Reduction{value.text, value.operands[1]};
  if (value.operands[1]->str() == total && value.text != "-")
    return Reduction{value.text, value.operands[0]};
  const auto isSum = [](const std::string &op) { return op == "+" || op == "-"; };
  const auto inner = value.type.kind == Type::Float && isSum(value.text)
                         ? arithmeticOf(*value.operands[0], total)
                         : std::nullopt;
  if (!inner || !isSum(inner->op))
    return {};
  return Reduction{inner->op,
                   makeBinary(inner->op == value.text ? "+" : "-", inner->term, value.operands[1])};
}

std::optional<Reduction> shapeOfReduction(const Statement &statement) {
  const ExprPtr total = makeLoad(statement.target);
  const Expr &value = *statement.value;
  if (statement.predicate)
    if (auto extreme = extremeOf(statement.predicate, statement.value, total, total->str()))
      return extreme;
  if (value.kind == Expr::Select && !statement.predicate)
    return extremeOf(value.operands[0], value.operands[1], value.operands[2], total->str());
  if (isFloatExtreme(value) && !statement.predicate)
    for (const size_t at : {0, 1})
      if (value.operands[at]->str() == total->str())
        return Reduction{value.text.starts_with("__builtin_fmin") ? "<" : ">",
                         value.operands[1 - at], value.text};
  // Cutting each sum down to a narrow integer gives the same as cutting only the last.
  const Expr &wide = value.kind == Expr::Cast ? *value.operands[0] : value;
  if (!wide.type.hasVectors() || wide.type.isInteger() != value.type.isInteger() ||
      wide.type.bytes < value.type.bytes)
    return {};
  return arithmeticOf(wide, makeCast(wide.type, total)->str());
}

ExprPtr combine(const Reduction &reduction, const std::string &op, const ExprPtr &total,
                const ExprPtr &term) {
  if (!reduction.function.empty())
    return makeCall(reduction.function, total->type, {total, term}, Expr::NoErrno);
  if (reduction.isExtreme())
    return makeSelect(makeBinary(op, term, total), term, total);
  return makeBinary(op, total, term);
}

bool hasNoSign(const Expr &term) {
  return term.kind == Expr::Call ? term.text.starts_with("__builtin_fabs")
                                 : term.kind == Expr::Binary && term.text == "*" &&
                                       term.operands[0]->str() == term.operands[1]->str();
}

/// Whether its total stays in one place throughout the loop, and the loop is sure to reach it.
bool hasFixedTotal(const Statement &statement, const Reduction &reduction, const Region &region,
                   const std::string &loop) {
  const Access &total = statement.target;
  const Array &array = *region.findArray(total.array);
  const std::vector<std::string> &loops = statement.scope.loops;
  const auto position = std::ranges::find(loops, loop);
  Names variables = total.variables();
  bool isFixed = std::none_of(position, loops.end(),
                              [&](const auto &each) { return variables.contains(each); });
  for (const Poly &subscript : total.subscripts)
    forEachValue(subscript, [&](const ExprPtr &) { isFixed = false; });
  const bool isLocal = total.subscripts.empty() &&
                       (array.origin == Array::Temporary || array.origin == Array::Private);
  const bool isCertain =
      isAffine(statement.scope.domain) && (!statement.predicate || reduction.isExtreme());
  return isFixed && array.depth <= position - loops.begin() && (isCertain || isLocal);
}

} // namespace

bool isFloatExtreme(const Expr &expr) {
  static const Names names = {"__builtin_fmin", "__builtin_fminf", "__builtin_fmax",
                              "__builtin_fmaxf"};
  return expr.kind == Expr::Call && names.contains(expr.text);
}

Type Reduction::partType() const {
  return isExtreme() || !term->type.isInteger() ? term->type
                                                : Type::integer(term->type.bytes, false);
}

ExprPtr Reduction::start(const Access &total) const {
  if (isExtreme())
    return makeLoad(total);
  const Type type = partType();
  const ExprPtr number = makeCast(type, makeLiteral(op == "*" ? "1" : "0", Type::integer()));
  if (op == "&")
    return makeUnary("~", number);
  // Only a negative zero leaves both zeros as they are.
  return type.kind == Type::Float && op != "*" ? makeUnary("-", number) : number;
}

ExprPtr Reduction::step(const Access &part) const {
  return combine(*this, op, makeLoad(part), makeCast(part.type, term));
}

ExprPtr Reduction::merge(const Access &total, const Access &part) const {
  return makeCast(total.type, combine(*this, op == "-" ? "+" : op,
                                      makeCast(part.type, makeLoad(total)), makeLoad(part)));
}

std::optional<Reduction> reductionOf(const Statement &statement) {
  const Access &total = statement.target;
  auto reduction = total.type.hasVectors() ? shapeOfReduction(statement) : std::nullopt;
  if (!reduction || readsArray(reduction->term, total.array))
    return {};
  if (reduction->isExtreme() ? reduction->term->type != total.type
                             : statement.predicate && readsArray(statement.predicate, total.array))
    return {};
  return reduction;
}

std::optional<Reduction> exactReductionOf(const Statement &statement) {
  auto reduction = reductionOf(statement);
  if (!reduction || reduction->term->type != statement.target.type ||
      (!statement.target.type.isInteger() && reduction->function.empty() &&
       !(reduction->isStrict && hasNoSign(*reduction->term))) ||
      (statement.predicate && !(reduction->isExtreme() && statement.target.isReachedAnyway)))
    return {};
  return reduction;
}

std::vector<size_t> reductionsOver(const Region &region, const std::string &loop) {
  std::vector<size_t> found;
  Names otherwiseUsed;
  std::map<std::string, std::string> kinds;
  for (size_t at = 0; at < region.statements.size(); ++at) {
    const Statement &statement = region.statements[at];
    if (std::ranges::count(statement.scope.loops, loop) == 0)
      continue;
    const Access &total = statement.target;
    const auto reduction = reductionOf(statement);
    bool reduces = reduction && hasFixedTotal(statement, *reduction, region, loop);
    if (reduction && reduces) {
      // Statements may share a total, or have totals that may be one, if their operations commute.
      const std::string kind = reduction->op == "-" ? "+" : reduction->op;
      reduces = kinds.emplace(total.array + total.field, kind).first->second == kind;
      found.push_back(at);
    }
    for (const Use &use : usesOf(statement))
      if (!reduces || use.access.array != total.array)
        otherwiseUsed.insert(use.access.array);
  }
  std::erase_if(found, [&](size_t at) {
    return otherwiseUsed.contains(region.statements[at].target.array) ||
           !region.findLoop(loop)->swaps.empty();
  });
  return found;
}

} // namespace renest
