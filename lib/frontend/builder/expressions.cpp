#include "frontend/builder/executor.h"

namespace renest::builder {
using namespace clang;
namespace {

/// The expression that a wrapper stands for, or null.
const clang::Expr *unwrapped(const clang::Expr &expr) {
  if (const auto *parentheses = dyn_cast<ParenExpr>(&expr))
    return parentheses->getSubExpr();
  if (const auto *full = dyn_cast<FullExpr>(&expr))
    return full->getSubExpr();
  if (const auto *argument = dyn_cast<CXXDefaultArgExpr>(&expr))
    return argument->getExpr();
  if (const auto *initializer = dyn_cast<CXXDefaultInitExpr>(&expr))
    return initializer->getExpr();
  if (const auto *selection = dyn_cast<GenericSelectionExpr>(&expr))
    return selection->getResultExpr();
  if (const auto *choice = dyn_cast<ChooseExpr>(&expr))
    return choice->getChosenSubExpr();
  return nullptr;
}

} // namespace

Value Executor::evaluate(const clang::Expr *expr) {
  return visiting(*expr, [&] {
    const ExprPtr constant = constants_.valueOf(*expr);
    return constant ? Value::of(constant) : dispatch(*expr);
  });
}

Value Executor::rvalue(const clang::Expr *expr) {
  if (!expr->isGLValue())
    return evaluate(expr);
  return visiting(*expr, [&] { return load(locate(expr)); });
}

Place Executor::locate(const clang::Expr *expr) {
  const Value value = evaluate(expr);
  return visiting(*expr,
                  [&] {
                    return Value::at(expr->isGLValue() ? targetOf(value)
                                                       : materialize(value, expr->getType()));
                  })
      .place;
}

ExprPtr Executor::scalarOf(const Value &value) const {
  if (value.kind == Value::Unset)
    throw Refusal(quoted() + " uses a value that is never set");
  if (!value.scalar)
    refuseConstruct();
  return value.scalar;
}

Place Executor::targetOf(const Value &pointer) const {
  if (pointer.kind != Value::Pointer)
    throw Refusal("renest cannot tell where " + quoted() +
                  " points; compute the pointer from the counters, where it is used");
  return pointer.place;
}

ExprPtr Executor::truthOf(const Value &value) {
  if (value.kind == Value::Null)
    return truthLiteral(false);
  if (value.kind != Value::Pointer && value.kind != Value::Lost)
    return convert(Type::boolean(), scalarOf(value));
  const Place place = targetOf(value);
  if (place.test)
    return scalarOf(branch(
        place.test, [&] { return Value::of(truthOf(Value::at(place.choices[0]))); },
        [&] { return Value::of(truthOf(Value::at(place.choices[1]))); }));
  ExprPtr isSet = memory_.truthOf(place, context());
  if (literalValue(isSet) || isZero(place.offset()))
    return isSet;
  draft_.assume(context(), testForm(isSet)->test, "a pointer that is offset is not null",
                occasion().where);
  return truthLiteral(true);
}

ExprPtr Executor::truth(const clang::Expr *expr) {
  // As in `assert(i < n && "out of range")`.
  if (isa<clang::StringLiteral>(expr->IgnoreParenImpCasts()))
    return truthLiteral(true);
  return truthOf(rvalue(expr));
}

void Executor::discard(const clang::Expr *expr) {
  if (isa<UnaryExprOrTypeTraitExpr>(expr->IgnoreParens()) && !expr->HasSideEffects(around_.ast))
    return;
  if (expr->isGLValue() && expr->getType().isVolatileQualified())
    types_.modelOf(expr->getType());
  const std::function<void(const Value &)> keepErrno = [&](const Value &value) {
    if (value.scalar && setsErrno(value.scalar))
      saved("unused", value.scalar);
    llvm::for_each(value.parts, keepErrno);
  };
  keepErrno(evaluate(expr));
}

Value Executor::dispatch(const clang::Expr &expr) {
  if (const clang::Expr *inner = unwrapped(expr))
    return evaluate(inner);
  if (const auto *cast = dyn_cast<CastExpr>(&expr))
    return evaluateCast(*cast);
  if (const auto *binary = dyn_cast<BinaryOperator>(&expr))
    return evaluateBinary(*binary);
  if (const auto *call = dyn_cast<CallExpr>(&expr))
    return evaluateCall(*call);
  if (const auto *construction = dyn_cast<CXXConstructExpr>(&expr))
    return evaluateConstruction(*construction);
  switch (expr.getStmtClass()) {
  case Stmt::DeclRefExprClass: {
    const auto &reference = cast<DeclRefExpr>(expr);
    const auto *variable = dyn_cast<VarDecl>(reference.getDecl());
    const auto *binding = dyn_cast<BindingDecl>(reference.getDecl());
    around_.noteName(reference);
    if (variable)
      return Value::at(placeOf(*variable));
    if (binding && binding->getHoldingVar())
      return Value::at(placeOf(*binding->getHoldingVar()));
    if (binding && !reference.refersToEnclosingVariableOrCapture() &&
        frames_.back().bindings.variables.contains(binding->getDecomposedDecl()))
      return evaluate(binding->getBinding());
    throw Refusal(quoted() + " is a structured binding; copy it to a variable above the nest");
  }
  case Stmt::CXXThisExprClass:
    if (const auto &self = frames_.back().bindings.self)
      return Value::at(*self);
    break;
  case Stmt::MemberExprClass:
    return evaluateMember(cast<MemberExpr>(expr));
  case Stmt::ArraySubscriptExprClass: {
    const auto &subscript = cast<ArraySubscriptExpr>(expr);
    if (!subscript.getBase()->getType()->isPointerType())
      break;
    const Place base = targetOf(evaluate(subscript.getBase()));
    return Value::at(moved(base, "+", scalar(subscript.getIdx())));
  }
  case Stmt::UnaryOperatorClass:
    return evaluateUnary(cast<UnaryOperator>(expr));
  case Stmt::ConditionalOperatorClass: {
    const auto &choice = cast<ConditionalOperator>(expr);
    return branch(
        truth(choice.getCond()), [&] { return evaluate(choice.getTrueExpr()); },
        [&] { return evaluate(choice.getFalseExpr()); });
  }
  case Stmt::CXXRewrittenBinaryOperatorClass: {
    const auto &rewritten = cast<CXXRewrittenBinaryOperator>(expr);
    const auto form = rewritten.getDecomposedForm();
    if (!isPointerLike(form.LHS->getType()))
      return evaluate(rewritten.getSemanticForm());
    const Value left = rvalue(form.LHS);
    return applyOperator(rewritten.getOpcodeStr().str(), left, rvalue(form.RHS), expr.getType());
  }
  case Stmt::MaterializeTemporaryExprClass:
    return Value::at(locate(cast<MaterializeTemporaryExpr>(expr).getSubExpr()));
  case Stmt::CompoundLiteralExprClass: {
    const clang::Expr *list = cast<CompoundLiteralExpr>(expr).getInitializer();
    return expr.isGLValue() ? Value::at(locate(list)) : evaluate(list);
  }
  case Stmt::InitListExprClass: {
    const auto &list = cast<InitListExpr>(expr);
    if (list.getNumInits() == 1 &&
        (list.isTransparent() || containerOf(expr.getType()) == Container::Array))
      return expr.isGLValue() ? evaluate(list.getInit(0)) : rvalue(list.getInit(0));
    return evaluateList(expr.getType(), list.inits());
  }
  case Stmt::ImplicitValueInitExprClass:
  case Stmt::CXXScalarValueInitExprClass:
    return zeroOf(expr.getType());
  case Stmt::CXXNullPtrLiteralExprClass:
  case Stmt::GNUNullExprClass:
    return {Value::Null};
  case Stmt::LambdaExprClass:
    return evaluateLambda(cast<LambdaExpr>(expr));
  case Stmt::CXXThrowExprClass:
    excludePath();
    return {};
  case Stmt::StmtExprClass: {
    const CompoundStmt *block = cast<StmtExpr>(expr).getSubStmt();
    const bool hasValue = !expr.getType()->isVoidType();
    if (hasValue && !isa<clang::Expr>(block->body_back()))
      break;
    for (const Stmt *statement : llvm::drop_end(block->body(), hasValue ? 1 : 0))
      execute(statement);
    return hasValue ? rvalue(cast<clang::Expr>(block->body_back())) : Value{};
  }
  case Stmt::CXXBindTemporaryExprClass:
  case Stmt::CXXNewExprClass:
    throw Refusal(quoted() + " allocates or destroys an object in each iteration");
  default:
    break;
  }
  refuseConstruct();
}

Value Executor::evaluateMember(const MemberExpr &member) {
  const ValueDecl *declaration = member.getMemberDecl();
  if (const auto *variable = dyn_cast<VarDecl>(declaration)) {
    discard(member.getBase());
    return Value::at(placeOf(*variable));
  }
  const auto *field = dyn_cast<FieldDecl>(declaration);
  if (!field)
    refuseConstruct();
  const Place place = memberOf(
      member.isArrow() ? targetOf(evaluate(member.getBase())) : locate(member.getBase()), *field);
  return member.isGLValue() ? Value::at(place) : load(place);
}

Value Executor::castPointer(const Value &pointer, QualType type) {
  if (pointer.kind != Value::Pointer)
    return pointer;
  const Place &place = pointer.place;
  const QualType wanted = type->getPointeeType();
  if (wanted.isVolatileQualified())
    types_.modelOf(wanted);
  if (wanted->isVoidType() || around_.ast.hasSimilarType(wanted, place.type()))
    return pointer;
  if (place.test || place.local != 0 || !place.offset() ||
      place.steps.back().kind != Step::Through || !isZero(place.offset()) || !isNumber(wanted))
    throw Refusal(quoted() + " gives memory another type; cast the pointer above the nest");
  const QualType element = wanted.getCanonicalType().getUnqualifiedType();
  learn(lessons_.reinterpreted, place.prefix(0).key());
  types_.testTarget(element);
  const QualType cast =
      around_.ast.getPointerType(place.type().isConstQualified() ? element.withConst() : element);
  return Value::at(
      place.prefix(place.steps.size() - 1).then({Step::Reinterpret, cast}).first(Step::Through));
}

Value Executor::evaluateCast(const CastExpr &cast) {
  const clang::Expr *operand = cast.getSubExpr();
  if (const auto *written = dyn_cast<ExplicitCastExpr>(&cast))
    types_.watch(written->getTypeInfoAsWritten());
  switch (cast.getCastKind()) {
  case CK_LValueToRValue:
    return load(locate(operand));
  case CK_NoOp:
    if (cast.isGLValue() && cast.getType().isVolatileQualified())
      types_.modelOf(cast.getType());
    if (cast.getType()->isPointerType() && cast.getType()->getPointeeType().isVolatileQualified())
      types_.modelOf(cast.getType()->getPointeeType());
    [[fallthrough]];
  case CK_ConstructorConversion:
  case CK_UserDefinedConversion:
  case CK_DerivedToBase:
  case CK_UncheckedDerivedToBase:
    return evaluate(operand);
  case CK_BaseToDerived: {
    // A place keeps the class that it was first seen with.
    Value object = evaluate(operand);
    const QualType wanted = cast.isGLValue() ? cast.getType() : cast.getType()->getPointeeType();
    if (!around_.ast.hasSameUnqualifiedType(targetOf(object).type(), wanted))
      break;
    return object;
  }
  case CK_ArrayToPointerDecay:
    return Value::at(locate(operand).first(Step::Inner));
  case CK_NullToPointer:
    return {Value::Null};
  case CK_ToVoid:
    discard(operand);
    return {};
  case CK_BitCast:
    if (!cast.getType()->isPointerType())
      break;
    return castPointer(evaluate(operand), cast.getType());
  case CK_PointerToBoolean:
  case CK_IntegralToBoolean:
  case CK_FloatingToBoolean:
    return Value::of(truth(operand));
  case CK_IntegralCast:
  case CK_IntegralToFloating:
  case CK_FloatingToIntegral:
  case CK_FloatingCast:
  case CK_FloatingRealToComplex:
  case CK_FloatingComplexCast:
    return Value::of(convert(types_.modelOf(cast.getType()), scalar(operand)));
  case CK_AtomicToNonAtomic:
    types_.modelOf(operand->getType());
    break;
  default:
    break;
  }
  refuseConstruct();
}

Value Executor::evaluateList(QualType type, Arguments elements) {
  Value whole = zeroOf(type);
  if (elements.empty())
    return whole;
  const CXXRecordDecl *record = type->getAsCXXRecordDecl();
  if (elements.size() > whole.parts.size() || (record && record->getNumBases() > 0))
    refuseConstruct();
  for (auto [element, part] : llvm::zip(elements, whole.parts)) {
    const auto *fallback = dyn_cast<CXXDefaultInitExpr>(element);
    if (fallback && containsNode<Stmt>(fallback->getExpr(),
                                       [](const Stmt *node) { return isa<CXXThisExpr>(node); }))
      refuseConstruct();
    part = rvalue(element);
  }
  // The rest would run constructors.
  if (elements.size() < whole.parts.size() && extentOf(type) && !isNumber(elementOf(type)) &&
      around_.isCxx())
    refuseConstruct();
  return whole;
}

Value Executor::zeroOf(QualType type) {
  if (type->isVoidType())
    return {};
  if (isPointerLike(type))
    return {Value::Null};
  if (!type->isArrayType() && (!type->isRecordType() || isNumber(type)))
    return Value::of(constants_.zero(type));
  Value whole{Value::Aggregate};
  for (const Place &part : partsOf({.local = site(), .rootType = type}))
    whole.parts.push_back(zeroOf(part.type()));
  return whole;
}

} // namespace renest::builder
