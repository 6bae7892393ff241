// The library functions whose meaning is known without their bodies.
#include "frontend/builder/executor.h"

#include <cmath>

namespace renest::builder {
using namespace clang;
namespace {

/// What the function may set errno to, if it is one of libm's that change nothing else.
std::optional<unsigned> errnoOf(StringRef name) {
  static const std::map<unsigned, std::set<StringRef>> groups = {
      {Expr::NoErrno,
       {"abs",     "labs",     "llabs",      "fabs",      "fmin",  "fmax",     "floor",
        "ceil",    "trunc",    "round",      "rint",      "cbrt",  "copysign", "nearbyint",
        "isnan",   "isinf",    "isinf_sign", "fma",       "creal", "cimag",    "conj",
        "signbit", "isfinite", "popcount",   "popcountll"}},
      {Expr::Domain,
       {"sqrt", "sin", "cos", "tan", "asin", "acos", "acosh", "fmod", "remainder", "lround",
        "lrint", "llround", "llrint"}},
      {Expr::Range,
       {"exp", "exp2", "expm1", "sinh", "cosh", "tanh", "asinh", "atan", "erf", "erfc", "hypot",
        "fdim", "ldexp", "scalbn", "cabs"}},
      {Expr::Domain | Expr::Range,
       {"atan2", "atanh", "log", "log2", "log10", "log1p", "pow", "tgamma", "carg", "cexp", "csqrt",
        "clog", "cpow"}}};
  for (const StringRef stem :
       {name, name.ends_with("f") || name.ends_with("l") ? name.drop_back() : name})
    for (const auto &[values, names] : groups)
      if (names.contains(stem))
        return values;
  return {};
}

} // namespace

std::optional<Value> Executor::callBuiltin(const CallExpr &call, const FunctionDecl &callee) {
  const FunctionDecl *definition = nullptr;
  if (callee.getBuiltinID() == 0 ||
      (callee.isDefined(definition) && !around_.isInSystemHeader(*definition)))
    return {};
  StringRef name = callee.getName();
  name.consume_front("__builtin_");
  if (name == "expect") {
    discard(call.getArg(1));
    return rvalue(call.getArg(0));
  }
  if (name == "is_constant_evaluated")
    return Value::of(truthLiteral(false));
  if (name == "move" || name == "forward" || name == "as_const" || name.ends_with("addressof"))
    return evaluate(call.getArg(0));
  if (name.starts_with("huge_val") || name == "inf" || name == "inff")
    return Value::of(floatLiteral(HUGE_VAL, types_.modelOf(call.getType())));
  const auto errnoValues = errnoOf(name);
  if (!errnoValues)
    return callCopy(name.str(), {call.getArgs(), call.getNumArgs()});
  std::vector<ExprPtr> arguments;
  for (const clang::Expr *argument : call.arguments())
    arguments.push_back(scalar(argument));
  return Value::of(
      makeCall("__builtin_" + name.str(), types_.modelOf(call.getType()), arguments, *errnoValues));
}

std::optional<Value> Executor::callContainer(const std::string &name, const Place &container,
                                             Arguments arguments) {
  const Container kind = containerOf(container.type());
  if (kind == Container::None)
    return {};
  const Place first = container.first(kind == Container::Array ? Step::Inner : Step::Item);
  const auto length = [&] { return memory_.lengthOf(container, context()); };
  if (name == "data" || name == "begin" || name == "cbegin" || name == "front")
    return Value::at(first);
  if (name == "end" || name == "cend")
    return Value::at(moved(first, "+", length()));
  if (name == "back")
    return Value::at(moved(moved(first, "+", length()), "-", integerLiteral(1, offsetType())));
  if (name == "size")
    return Value::of(length());
  if (name == "empty")
    return Value::of(negation(convert(Type::boolean(), length())));
  if (name == "swap" && kind == Container::Vector) {
    swapArrays(container, locate(arguments[0]));
    swapTime_ = swapTime_.value_or(draft_.clock);
    return Value{};
  }
  if (StringRef(name).ends_with("begin") || StringRef(name).ends_with("end"))
    throw Refusal("renest does not follow reverse iterators; count down with an index");
  if (name != "operator[]" && name != "at")
    throw Refusal(quoted() + " may resize or rearrange " + memory_.speller().quote(container));
  const ExprPtr index = scalar(arguments[0]);
  if (name == "at")
    branch(
        makeBinary("<", index, length()), [] { return Value{}; },
        [&] {
          excludePath();
          return Value{};
        });
  return Value::at(moved(first, "+", index));
}

Value Executor::callSmartPointer(const std::string &name, const Place &owner, Arguments arguments,
                                 QualType result) {
  const bool givesPointer = (name == "get" || name == "operator->") && result->isPointerType();
  if (!givesPointer && name != "operator*" && name != "operator[]")
    throw Refusal(quoted() + " does more with a smart pointer than follow it");
  const Place first =
      owner.then({Step::Unwrap, givesPointer ? result : around_.ast.getPointerType(result)})
          .first(Step::Through);
  return Value::at(arguments.empty() ? first : moved(first, "+", scalar(arguments[0])));
}

/// The operators of iterators and of `std::complex`, which act as the built-in ones do.
std::optional<Value> Executor::callOperator(const CXXOperatorCallExpr &call) {
  const std::string op = getOperatorSpelling(call.getOperator());
  const clang::Expr *left = call.getArg(0);
  const QualType type = call.getType();
  if (op == "++" || op == "--")
    return increment(locate(left), op == "++", call.getNumArgs() == 2, true);
  if (call.getNumArgs() == 1) {
    if (op == "-")
      return Value::of(makeUnary("-", scalar(left)));
    return rvalue(left);
  }
  const Value right = rvalue(call.getArg(1));
  if (op == "[]")
    return Value::at(moved(targetOf(rvalue(left)), "+", scalarOf(right)));
  if (!call.isAssignmentOp())
    return applyOperator(op, rvalue(left), right, type);
  // Mixed precisions exist only as compound assignments.
  if (right.scalar && right.scalar->type.kind == Type::Opaque &&
      right.scalar->type != types_.modelOf(type))
    refuseConstruct();
  const Place target = locate(left);
  store(target,
        op == "=" ? right : applyOperator(op.substr(0, op.size() - 1), load(target), right, type));
  return Value::at(target);
}

std::optional<Value> Executor::callComplex(const CallExpr &call, const std::string &name,
                                           const clang::Expr *operand) {
  const auto errnoValues = name == "real" || name == "imag" || name == "norm"
                               ? Expr::NoErrno
                               : errnoOf(name == "conj" ? name : "c" + name);
  if (!errnoValues || !operand->getType()->isRecordType())
    return {};
  return Value::of(
      makeCall("std::" + name, types_.modelOf(call.getType()), {scalar(operand)}, *errnoValues));
}

Value Executor::extremeOf(const Value &list, bool isLeast) {
  ExprPtr best = scalarOf(list.parts.at(0));
  for (const Value &part : llvm::drop_begin(list.parts)) {
    constexpr int largest = 24;
    if (nodeCount(best) > largest && !isIndexLike(best))
      best = saved(isLeast ? "least" : "greatest", best);
    const ExprPtr next = scalarOf(part);
    best = choice(makeBinary("<", isLeast ? next : best, isLeast ? best : next), next, best);
  }
  return Value::of(best);
}

std::optional<Value> Executor::callLibrary(const CallExpr &call, const FunctionDecl &callee,
                                           const clang::Expr *object, Arguments arguments) {
  if (auto value = callBuiltin(call, callee))
    return value;
  if (!around_.isInSystemHeader(callee))
    return {};
  const std::string name = callee.getNameAsString();
  const auto actsAsBuiltIn = [](const clang::Expr *operand) {
    const QualType type = operand->getType();
    return isStdComplex(type) || (isPointerLike(type) && type->isRecordType());
  };
  if (const auto *op = dyn_cast<CXXOperatorCallExpr>(&call);
      op && llvm::any_of(call.arguments(), actsAsBuiltIn) &&
      llvm::all_of(call.arguments(), [&](const clang::Expr *operand) {
        return actsAsBuiltIn(operand) || isNumber(operand->getType());
      }))
    return callOperator(*op);
  const clang::Expr *subject = object ? object : arguments.empty() ? nullptr : arguments[0];
  const Arguments others = object || !subject ? arguments : arguments.drop_front();
  if (!subject || !(object || callee.isInStdNamespace()))
    return {};
  if (const auto *list = dyn_cast<CXXStdInitializerListExpr>(subject->IgnoreImplicit());
      list && others.empty() && types_.modelOf(call.getType()).bytes >= 4 &&
      (name == "min" || name == "max"))
    return extremeOf(rvalue(list->getSubExpr()->IgnoreImplicit()), name == "min");
  if (!object && isPointerLike(subject->getType()))
    if (auto value = callCopy(name, arguments))
      return value;
  const bool isArrow = object && object->getType()->isPointerType();
  const QualType type = isArrow ? object->getType()->getPointeeType() : subject->getType();
  if (object && !isArrow && isSmartPointer(object->IgnoreParenImpCasts()->getType()))
    return callSmartPointer(name, locate(object), others, call.getType());
  if (isStdComplex(type) && others.empty())
    return callComplex(call, name, subject);
  if (const auto *record = type->getAsCXXRecordDecl(); record && record->isInStdNamespace() &&
                                                       record->getName() == "vector" &&
                                                       containerOf(type) == Container::None)
    throw Refusal("a `std::vector<bool>` packs its elements into shared words; use "
                  "`std::vector<char>`");
  if (containerOf(type) != Container::None && (object || name == "swap")) {
    Place container = isArrow ? targetOf(evaluate(object)) : locate(subject);
    if (containerOf(type) == Container::Span)
      container = targetOf(load(container));
    if (auto value = callContainer(name, container, others))
      return value;
    refuseConstruct();
  }
  if (name != "swap" || object || !type->isPointerType())
    return {};
  const Place a = locate(subject);
  const Place b = locate(others[0]);
  if (slotAt(a) == 0 || slotAt(b) == 0) {
    if (slotAt(a) != slotAt(b))
      refuseConstruct();
    swapArrays(a, b);
    swapTime_ = swapTime_.value_or(draft_.clock);
    return Value{};
  }
  const Value first = load(a);
  store(a, load(b));
  store(b, first);
  return Value{};
}

} // namespace renest::builder
