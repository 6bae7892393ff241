#include "frontend/builder/executor.h"

namespace renest::builder {
using namespace clang;
namespace {

bool isAddress(const Value &value) {
  return value.kind == Value::Pointer || value.kind == Value::Null || value.kind == Value::Lost;
}

} // namespace

ExprPtr Executor::arithmetic(const std::string &op, const ExprPtr &a, const ExprPtr &b,
                             const Type &type) {
  const bool mayOverflow = type.kind == Type::Signed && (op == "+" || op == "-" || op == "*");
  if (!mayOverflow || !around_.ast.getLangOpts().isSignedOverflowDefined())
    return makeBinary(op, a, b, type);
  const Type modular = Type::integer(type.bytes, false);
  return convert(type, makeBinary(op, convert(modular, a), convert(modular, b)));
}

ExprPtr Executor::comparePointers(const std::string &op, const Value &a, const Value &b) {
  const bool isEquality = op == "==" || op == "!=";
  if (isEquality && (a.kind == Value::Null || b.kind == Value::Null)) {
    const ExprPtr isSet = truthOf(a.kind == Value::Null ? b : a);
    return op == "!=" ? isSet : negation(isSet);
  }
  const Place left = targetOf(a);
  const Place right = targetOf(b);
  if (left.offset() && left.baseKey() == right.baseKey())
    return makeBinary(op, left.offset(), right.offset());
  // A loop that runs until two pointers meet shows that they are in one array.
  if (isEquality && !isInLoopTest_)
    throw Refusal(quoted() + " compares pointers into different arrays; test it above the nest");
  const ExprPtr gap = makeUnary("-", memory_.distanceBetween(right, left, context()));
  return op == "-" ? gap : makeBinary(op, gap, integerLiteral(0, offsetType()));
}

Value Executor::applyOperator(const std::string &op, const Value &a, const Value &b,
                              QualType type) {
  if (a.kind == Value::Unset || b.kind == Value::Unset)
    throw Refusal(quoted() + " uses a value that is never set");
  if (isAddress(a) && isAddress(b))
    return Value::of(convert(types_.modelOf(type), comparePointers(op, a, b)));
  if (isAddress(a) || isAddress(b)) {
    const Place place = targetOf(isAddress(a) ? a : b);
    // Arithmetic counts in the pointer's own type, which a cast may have changed.
    if (!isPointerLike(type) || (!around_.ast.hasSimilarType(place.type(), elementOf(type)) &&
                                 !(place.type()->isArrayType() && elementOf(type)->isArrayType())))
      refuseConstruct();
    return Value::at(acrossRows(moved(place, op, scalarOf(isAddress(a) ? b : a))));
  }
  const Type model = types_.modelOf(type);
  const bool compares =
      op == "<" || op == ">" || op == "<=" || op == ">=" || op == "==" || op == "!=";
  return Value::of(compares ? convert(model, makeBinary(op, scalarOf(a), scalarOf(b)))
                            : arithmetic(op, scalarOf(a), scalarOf(b), model));
}

Value Executor::increment(const Place &place, bool isUp, bool isPostfix, bool givesPlace) {
  const Value old = load(place);
  QualType type = place.type().getUnqualifiedType();
  Value operand = old;
  ExprPtr one = integerLiteral(1, Type::integer());
  if (!isPointerLike(type)) {
    if (around_.ast.isPromotableIntegerType(type))
      type = around_.ast.getPromotedIntegerType(type);
    operand = Value::of(convert(types_.modelOf(type), scalarOf(old)));
    one = convert(types_.modelOf(type), one);
  }
  store(place, applyOperator(isUp ? "+" : "-", operand, Value::of(one), type));
  return isPostfix ? old : givesPlace ? Value::at(place) : load(place);
}

Value Executor::evaluateUnary(const UnaryOperator &unary) {
  const clang::Expr *operand = unary.getSubExpr();
  if (unary.isIncrementDecrementOp())
    return increment(locate(operand), unary.isIncrementOp(), unary.isPostfix(), unary.isGLValue());
  switch (unary.getOpcode()) {
  case UO_AddrOf:
    return Value::at(acrossRows(locate(operand)));
  case UO_Deref:
    return Value::at(targetOf(evaluate(operand)));
  case UO_Plus:
  case UO_Extension:
    return evaluate(operand);
  case UO_LNot:
    return Value::of(convert(types_.modelOf(unary.getType()), negation(truth(operand))));
  case UO_Minus: {
    const ExprPtr value = scalar(operand);
    if (const auto known = literalValue(value))
      return Value::of(integerLiteral(-*known, value->type));
    if (value->type.isInteger() && around_.ast.getLangOpts().isSignedOverflowDefined())
      return Value::of(arithmetic("-", integerLiteral(0, value->type), value, value->type));
    return Value::of(makeUnary("-", value));
  }
  case UO_Not:
    return Value::of(makeUnary("~", scalar(operand)));
  default:
    refuseConstruct();
  }
}

Value Executor::evaluateBinary(const BinaryOperator &binary) {
  const clang::Expr *left = binary.getLHS();
  const clang::Expr *right = binary.getRHS();
  if (binary.isCommaOp()) {
    discard(left);
    return evaluate(right);
  }
  if (binary.isLogicalOp()) {
    const bool isAnd = binary.getOpcode() == BO_LAnd;
    const Action second = [&] { return Value::of(truth(right)); };
    const Action decided = [&] { return Value::of(truthLiteral(!isAnd)); };
    const Value result = branch(truth(left), isAnd ? second : decided, isAnd ? decided : second);
    return Value::of(convert(types_.modelOf(binary.getType()), scalarOf(result)));
  }
  if (binary.isPtrMemOp() || binary.getOpcode() == BO_Cmp)
    refuseConstruct();
  if (!binary.isAssignmentOp()) {
    const Value first = rvalue(left);
    return applyOperator(binary.getOpcodeStr().str(), first, rvalue(right), binary.getType());
  }
  Value value = rvalue(right);
  const Place target = locate(left);
  if (const auto *compound = dyn_cast<CompoundAssignOperator>(&binary)) {
    Value old = load(target);
    if (old.scalar)
      old.scalar = convert(types_.modelOf(compound->getComputationLHSType()), old.scalar);
    value = applyOperator(binary.getOpcodeStr().drop_back().str(), old, value,
                          compound->getComputationResultType());
  }
  store(target, isNumber(target.type()) ? Value::of(scalarOf(value)) : value);
  return binary.isGLValue() ? Value::at(target) : load(target);
}

} // namespace renest::builder
