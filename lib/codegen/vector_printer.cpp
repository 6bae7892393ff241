#include "codegen/vector_printer.h"

#include "support/text.h"

#include <algorithm>
#include <utility>

namespace renest {
namespace {

bool isLogical(const Expr &expr) { return expr.text == "&&" || expr.text == "||"; }
bool isShift(const Expr &expr) { return expr.text == "<<" || expr.text == ">>"; }
bool canOverflow(const Expr &expr) {
  static const Names operators = {"+", "-", "*", "<<"};
  return (expr.kind == Expr::Binary || expr.kind == Expr::Unary) &&
         expr.type.kind == Type::Signed && operators.contains(expr.text);
}

bool isPositiveLiteral(const ExprPtr &expr) {
  if (expr->kind == Expr::Cast)
    return expr->type.bytes >= 4 && isPositiveLiteral(expr->operands[0]);
  return expr->kind == Expr::Literal && expr->text[0] >= '1' && expr->text[0] <= '9';
}

Access substitute(const Access &access, const Substitution &values) {
  return access.substitute(values);
}
Statement substitute(const Statement &statement, const Substitution &values) {
  return substituted(statement, values);
}

} // namespace

bool VectorPrinter::varies(const ExprPtr &expr) const {
  bool found = variablesOf(expr).contains(lane_);
  forEachNode(expr, [&](const ExprPtr &node) {
    found |= scalars_.vectorArrays.contains(node->access.array);
  });
  return found;
}

/// Whether lanes that the source would skip can evaluate it too.
bool VectorPrinter::isSafeAnyway(const ExprPtr &expr) const {
  bool isSafe = true;
  forEachNode(expr, [&](const ExprPtr &node) {
    const bool divides = node->type.isInteger() && (node->text == "/" || node->text == "%");
    const bool truncates = node->kind == Expr::Cast && node->type.isInteger() &&
                           node->operands[0]->type.kind == Type::Float;
    if (node->kind == Expr::Load)
      isSafe &= (node->access.isReachedAnyway || loaded_.contains(node->access.str())) &&
                node->access.str().find('{') == std::string::npos;
    else if (divides || isShift(*node))
      isSafe &= isPositiveLiteral(node->operands[1]);
    else if (node->kind == Expr::Call)
      isSafe &= node->errnoValues == Expr::NoErrno && node->type.kind == Type::Float;
    if (canOverflow(*node) || truncates)
      isSafe &= varies(node) || (node->kind == Expr::Unary && isPositiveLiteral(node->operands[0]));
    isSafe &= node->type.kind != Type::Opaque && isAffine(node->index) && isAffine(node->test);
  });
  return isSafe;
}

std::optional<int64_t> VectorPrinter::strideOf(const Access &access) const {
  if (access.subscripts.empty() || !access.field.empty())
    return {};
  bool readsVectors = false;
  for (const Poly &subscript : access.subscripts) {
    forEachValue(subscript, [&](const ExprPtr &value) { readsVectors |= varies(value); });
    if (readsVectors || (&subscript != &access.subscripts.back() && subscript.mentions(lane_)))
      return {};
  }
  const auto slope = access.subscripts.back().slope(lane_);
  return slope ? slope->constant() : std::nullopt;
}

template <typename Item>
Item VectorPrinter::atLane(const Item &item, const Poly &lane) const {
  return substitute(item, {{lane_, first_ + lane}});
}

Line VectorPrinter::forEachLane(
    const std::function<Line(const Poly &, const std::string &)> &body) {
  const Vocabulary::Scope scope(names_);
  std::string key;
  scalars_.laneText = names_.fresh("lane", &key);
  Line inner = body(Poly::variable(key), scalars_.laneText);
  return scalars_.unrolledLoop(std::exchange(scalars_.laneText, ""), names_.word("lanes"),
                               width_.mostLanes(), {std::move(inner)});
}

Text VectorPrinter::named(const Text &value, const Type &type, const std::string &wanted,
                          bool isConst) {
  if (isConst && value.text.find_first_of("([ *-") == std::string::npos)
    return value;
  const std::string name = names_.fresh(wanted);
  out_.push_back(declaration(name, (isConst ? "const " : "") + names_.vectorType(type) + " " +
                                       name + " = " + value.text));
  return {name};
}

Text VectorPrinter::byLane(const ExprPtr &expr) {
  if (const auto found = gathered_.find(expr->str()); found != gathered_.end())
    return found->second;
  const std::string wanted = expr->kind == Expr::Load ? expr->access.array + "_lanes" : "each";
  const Text result = named({names_.zeros(expr->type)}, expr->type, wanted, false);
  out_.push_back(forEachLane([&](const Poly &lane, const std::string &name) {
    return statement(result.text + "[" + name + "] = " + scalars_.print(atLane(expr, lane)).text);
  }));
  return gathered_[expr->str()] = result;
}

std::string VectorPrinter::contiguous(const Access &first, bool isRead) {
  const std::string pointer = (isRead ? "const " : "") + names_.vectorType(first.type) + " *";
  return "*" + names_.reinterpret(pointer, {"&" + scalars_.print(first), Text::Unary}).text;
}

Text VectorPrinter::load(const ExprPtr &expr) {
  const Access &access = expr->access;
  if (!isSpeculative_)
    loaded_.insert(access.str());
  const auto stride = strideOf(access);
  if (scalars_.vectorArrays.contains(access.array))
    return access.subscripts.empty() || stride == 0 ? Text{scalars_.print(access)} : byLane(expr);
  if (stride == 1)
    return {contiguous(atLane(access, 0), true), Text::Unary};
  if (stride == -1)
    return {width_.reverse() + "(" +
            contiguous(atLane(access, Poly::variable(lanesName) - 1), true) + ")"};
  return byLane(expr);
}

/// One doubling or halving at a time, which is what the instructions do.
Text VectorPrinter::convert(const Text &value, const Type &from, const Type &to) {
  if (from == to)
    return value;
  if (from.isInteger() && to.isInteger() && from.bytes == to.bytes)
    return names_.reinterpret(names_.vectorType(to), value);
  // gcc 12 converts short vectors piecemeal, but makes one instruction of this.
  if (from.kind == Type::Unsigned && from.bytes < 4 && from.bytes < to.bytes) {
    const Type wider = Type::integer(2 * from.bytes, from.bytes == 2);
    const Text mixed{width_.widen() + "(" + value.text + ", " + names_.zeros(from) + ")"};
    return convert(names_.reinterpret(names_.vectorType(wider), mixed), wider, to);
  }
  Type next = to;
  if (from.isInteger() && 2 * from.bytes < std::min(to.bytes, to.isInteger() ? 8 : 4))
    next = Type::integer(2 * from.bytes);
  else if (to.kind == Type::Float ? from.bytes < 4 : from.kind == Type::Float && to.bytes < 4)
    next = Type::integer();
  else if (from.isInteger() && to.isInteger() && from.bytes > 2 * to.bytes)
    next = Type::integer(from.bytes / 2);
  return convert({"__builtin_convertvector(" + value.text + ", " + names_.vectorType(next) + ")"},
                 next, to);
}

Text VectorPrinter::speculated(const ExprPtr &expr, int maskBytes) {
  const bool was = std::exchange(isSpeculative_, true);
  Text result = maskBytes == 0 ? vector(expr) : mask(expr, maskBytes);
  isSpeculative_ = was;
  return result;
}

Text VectorPrinter::mask(const ExprPtr &test, int bytes) {
  const Type type = Type::integer(bytes);
  const std::vector<ExprPtr> &operands = test->operands;
  const auto compared = [&](const std::string &op, const Text &left, const Text &right) {
    const Type natural = Type::integer(operands[0]->type.bytes);
    return convert(names_.reinterpret(names_.vectorType(natural), binaryText(op, left, right)),
                   natural, type);
  };
  if (!varies(test))
    return binaryText("-", {names_.zeros(type)}, operand(makeCast(type, test)));
  if (test->kind == Expr::Unary)
    return unaryText("~", mask(operands[0], bytes));
  if (test->kind == Expr::Binary && isLogical(*test) && isSafeAnyway(operands[1])) {
    const Text left = mask(operands[0], bytes);
    return binaryText(test->text.substr(1), left, speculated(operands[1], bytes));
  }
  if (test->kind == Expr::Binary && operands[0]->type.isInteger() &&
      operands[0]->str() == operands[1]->str()) // which prints as a constant
    return binaryText("-", {names_.zeros(type)}, scalars_.print(test));
  if (test->kind == Expr::Binary && operands[0]->type.hasVectors()) {
    const Text left = operand(operands[0]);
    return compared(test->text, left, operand(operands[1]));
  }
  if (test->kind == Expr::Cast && operands[0]->type.hasVectors())
    return compared("!=", vector(operands[0]), {names_.zeros(operands[0]->type)});
  return unaryText("-", byLane(makeCast(type, test)));
}

Text VectorPrinter::blend(const Text &mask, const Text &then, const Text &otherwise,
                          const Type &type) {
  // Clang rejects arms that differ in constness, unless their elements are int or wider.
  if (names_.region().dialect.isCxx && type.bytes >= 4)
    return {mask.at(Text::Unary) + " ? " + then.at(Text::Or) + " : " + otherwise.at(Text::Or),
            Text::Choice};
  const Type bits = Type::integer(type.bytes);
  const auto as = [&](const Type &wanted, const Text &value) {
    return type == bits ? value : names_.reinterpret(names_.vectorType(wanted), value);
  };
  const Text chosen = named(mask, bits, "mask");
  return as(type, binaryText("|", binaryText("&", chosen, as(bits, then)),
                             binaryText("&", unaryText("~", chosen), as(bits, otherwise))));
}

Text VectorPrinter::select(const ExprPtr &expr) {
  const std::vector<ExprPtr> &operands = expr->operands;
  if (!varies(operands[0])) {
    const Text result = named({names_.zeros(expr->type)}, expr->type, "chosen", false);
    const auto arm = [&](const ExprPtr &value) {
      VectorPrinter inner = *this;
      inner.out_.clear();
      const Text text = inner.vector(value);
      inner.out_.push_back(statement(result.text + " = " + text.text));
      return inner.out_;
    };
    Lines then = arm(operands[1]);
    out_.push_back(branch(scalars_.print(operands[0]).text, std::move(then), arm(operands[2])));
    return result;
  }
  const auto before = std::pair(out_, gathered_);
  const Text test = mask(operands[0], expr->type.bytes);
  if (!isSafeAnyway(operands[1]) || !isSafeAnyway(operands[2])) {
    std::tie(out_, gathered_) = before;
    return byLane(expr);
  }
  const Text then = speculated(operands[1]);
  return blend(test, then, speculated(operands[2]), expr->type);
}

Text VectorPrinter::arithmetic(const Expr &expr) {
  // Lanes that the source skips may overflow, which is harmless without a sign.
  const bool wraps = isSpeculative_ && canOverflow(expr);
  const Type type = wraps ? Type::integer(expr.type.bytes, false) : expr.type;
  const ExprPtr first = makeCast(type, expr.operands[0]);
  const Text left = expr.kind == Expr::Unary || isShift(expr) ? vector(first) : operand(first);
  return convert(expr.kind == Expr::Unary
                     ? unaryText(expr.text, left)
                     : binaryText(expr.text, left, operand(makeCast(type, expr.operands[1]))),
                 type, expr.type);
}

Text VectorPrinter::operand(const ExprPtr &expr) {
  if (varies(expr))
    return vector(expr);
  // Beside a vector, a scalar of another type is an error, even in a branch that never runs.
  // A literal of 64 bits is a `long long`, but the lanes may be `long`.
  bool isExact = !expr->type.isInteger() || expr->type.bytes < 8;
  forEachNode(expr, [&](const ExprPtr &node) {
    const Array *array = names_.region().findArray(node->access.array);
    const Invariant *invariant = names_.region().findInvariant(node->text);
    isExact &=
        (array == nullptr || !array->isRetypable) &&
        (node->kind != Expr::Invariant || (!invariant->isRetypable && !node->type.isInteger()));
  });
  const Text scalar = scalars_.print(atLane(expr, 0));
  const bool isCast = expr->kind == Expr::Cast;
  Text typed = isCast || (isExact && expr->type.bytes >= 4)
                   ? scalar
                   : names_.convert(expr->type.str(), scalar);
  // Under UBSan, g++ promotes a narrow scalar that it checks, and then refuses to broadcast it.
  const Expr &source = isCast ? *expr->operands[0] : *expr;
  if (expr->type.bytes >= 4 || !names_.region().dialect.isCxx || source.kind == Expr::Literal)
    return typed;
  const std::string name = names_.fresh("scalar");
  out_.push_back(declaration(name, "const " + expr->type.str() + " " + name + " = " + typed.text));
  return {name};
}

Text VectorPrinter::vector(const ExprPtr &expr) {
  // Unlike a sum, this difference keeps the sign of zero.
  if (!varies(expr))
    return binaryText("-", operand(expr), {names_.zeros(expr->type)});
  const std::vector<ExprPtr> &operands = expr->operands;
  const bool isPlain =
      std::ranges::all_of(operands, [](const ExprPtr &each) { return each->type.hasVectors(); });
  if (expr->kind == Expr::Load)
    return load(expr);
  if (expr->kind == Expr::Select)
    return select(expr);
  if (expr->kind == Expr::Call)
    return call(expr);
  if ((expr->kind == Expr::Unary || expr->kind == Expr::Binary) && isPlain)
    return arithmetic(*expr);
  if (expr->kind == Expr::Cast && isPlain)
    return convert(vector(operands[0]), operands[0]->type, expr->type);
  if (expr->kind == Expr::Cast && operands[0]->type.kind == Type::Bool) {
    const Type bits = Type::integer(expr->type.bytes);
    return convert(unaryText("-", mask(operands[0], bits.bytes)), bits, expr->type);
  }
  return byLane(expr);
}

void VectorPrinter::store(const Access &target, const Text &value,
                          const std::optional<Text> &mask) {
  const Type &type = target.type;
  const bool isLocal = scalars_.vectorArrays.contains(target.array);
  const auto stride = strideOf(target);
  const bool isWhole = isLocal ? target.subscripts.empty() || stride == 0 : stride == 1;
  if (isWhole && (!mask || target.isReachedAnyway)) {
    const Text stored = mask ? blend(*mask, value, load(makeLoad(target)), type) : value;
    out_.push_back(
        statement((isLocal ? scalars_.print(target) : contiguous(atLane(target, 0), false)) +
                  " = " + stored.text));
    return;
  }
  const std::optional<Text> chosen =
      mask ? std::optional(named(*mask, Type::integer(type.bytes), "mask")) : std::nullopt;
  const Text result = named(value, type, "result");
  if (!isLocal && !mask && stride == -1) {
    out_.push_back(statement(contiguous(atLane(target, Poly::variable(lanesName) - 1), false) +
                             " = " + width_.reverse() + "(" + result.text + ")"));
    return;
  }
  Line stores = forEachLane([&](const Poly &lane, const std::string &name) {
    Line line =
        statement(scalars_.print(atLane(target, lane)) + " = " + result.text + "[" + name + "]");
    return chosen ? branch(chosen->text + "[" + name + "]", {line}) : line;
  });
  if (chosen && width_.fillsRegister(type))
    stores = branch(width_.any() + "(" + chosen->text + ")", {stores});
  out_.push_back(std::move(stores));
}

void VectorPrinter::printInto(const Statement &assignment) {
  const Access &target = assignment.target;
  const ExprPtr &predicate = assignment.predicate;
  bool isWhole = target.type.hasVectors() && varies(makeLoad(target));
  std::optional<Text> chosen;
  if (isWhole && predicate) {
    chosen = mask(predicate, target.type.bytes);
    isWhole = isSafeAnyway(assignment.value);
  }
  if (!isWhole) {
    Lines lanes = {forEachLane([&](const Poly &lane, const std::string &) {
      return scalars_.print(atLane(assignment, lane));
    })};
    if (!chosen || !width_.fillsRegister(target.type)) {
      out_ = std::move(lanes);
      return;
    }
    // Only if every lane passes the test may the operands be loaded whole.
    const Text test = named(*chosen, Type::integer(target.type.bytes), "mask");
    Statement always = assignment;
    always.predicate = nullptr;
    Lines whole = VectorPrinter(scalars_, width_, lane_, first_).print(always);
    out_.push_back(branch("!" + width_.any() + "(~" + test.text + ")", std::move(whole),
                          {branch(width_.any() + "(" + test.text + ")", std::move(lanes))}));
    return;
  }
  const auto op = compoundOperatorOf(assignment);
  const bool isLocal = scalars_.vectorArrays.contains(target.array);
  if (op && !predicate && !isShift(*assignment.value) &&
      assignment.value->operands[1]->type == target.type &&
      (isLocal ? target.subscripts.empty() || strideOf(target) == 0 : strideOf(target) == 1)) {
    const Text term = operand(assignment.value->operands[1]);
    out_.push_back(
        statement((isLocal ? scalars_.print(target) : contiguous(atLane(target, 0), false)) + " " +
                  *op + "= " + term.text));
    return;
  }
  store(target, predicate ? speculated(assignment.value) : vector(assignment.value), chosen);
}

Lines VectorPrinter::print(const Statement &assignment) {
  out_.clear();
  loaded_.clear();
  gathered_.clear();
  const std::vector<ExprPtr> tests = conjunctsOf(assignment.predicate);
  const auto varying =
      std::ranges::find_if(tests, [&](const ExprPtr &test) { return varies(test); });
  Statement rest = assignment;
  rest.predicate = conjunction({varying, tests.end()});
  printInto(rest);
  if (varying == tests.begin())
    return std::move(out_);
  return {branch(scalars_.print(conjunction({tests.begin(), varying})).text, std::move(out_))};
}

} // namespace renest
