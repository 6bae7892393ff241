// The one inliner: functions, methods, operators, constructors and lambdas.
#include "frontend/builder/executor.h"

#include "clang/AST/ASTLambda.h"
#include "clang/AST/TypeLoc.h"

namespace renest::builder {
using namespace clang;
namespace {

constexpr size_t deepestCall = 64;

/// The struct that an argument is a plain copy of, or null.
const clang::Expr *copiedObject(const clang::Expr *argument) {
  if (!argument->getType()->isRecordType() || isNumber(argument->getType()) ||
      !elementOf(argument->getType()).isNull() ||
      argument->getType()->getAsRecordDecl()->isLambda())
    return nullptr;
  if (const auto *cast = dyn_cast<ImplicitCastExpr>(argument))
    return cast->getCastKind() == CK_LValueToRValue ? cast->getSubExpr() : nullptr;
  const auto *copy = dyn_cast<CXXConstructExpr>(argument);
  const bool isPlain =
      copy && copy->getConstructor()->isCopyConstructor() && copy->getConstructor()->isTrivial();
  return isPlain ? copy->getArg(0) : nullptr;
}

bool isOverridable(const CXXMethodDecl &method, const clang::Expr *object) {
  return method.isVirtual() &&
         const_cast<CXXMethodDecl &>(method).getDevirtualizedMethod(object, false) != &method;
}

} // namespace

Value Executor::evaluateCall(const CallExpr &call) {
  const FunctionDecl *callee = call.getDirectCallee();
  if (!callee)
    throw Refusal(quoted() + " calls through a pointer, so it may write any memory");
  if (callee->isNoReturn()) {
    excludePath();
    return {};
  }
  Arguments arguments(call.getArgs(), call.getNumArgs());
  const auto *method = dyn_cast<CXXMethodDecl>(callee);
  const clang::Expr *object = nullptr;
  if (const auto *memberCall = dyn_cast<CXXMemberCallExpr>(&call)) {
    object = memberCall->getImplicitObjectArgument();
  } else if (method && isa<CXXOperatorCallExpr>(call) &&
             !method->isExplicitObjectMemberFunction()) {
    object = arguments.front();
    arguments = arguments.drop_front();
  }
  if (const auto value = callLibrary(call, *callee, object, arguments))
    return *value;

  const auto locateObject = [&] {
    return object->getType()->isPointerType() ? targetOf(evaluate(object)) : locate(object);
  };
  if (object && method->isTrivial() && method->getOverloadedOperator() == OO_Equal) {
    const Value value = rvalue(arguments[0]);
    const Place target = locateObject();
    store(target, value);
    return Value::at(target);
  }
  if (object && isOverridable(*method, object))
    throw Refusal("`" + method->getNameAsString() +
                  "()` is virtual, so it may do anything; mark it `final`");
  Bindings bindings;
  if (object && isLambdaCallOperator(method)) {
    if (!method->isConst() && !method->isStatic())
      throw Refusal(quoted() + " calls a mutable lambda");
    const Value closure = load(locateObject());
    if (!closure.captures)
      refuseConstruct();
    bindings = *closure.captures;
  } else if (object) {
    bindings.self = locateObject();
  }
  return inlineCall(*callee, bindings, arguments);
}

bool Executor::standsForCopy(const Place &source, const FunctionDecl &callee,
                             const VarDecl &parameter) {
  const Statements body = {callee.getBody()};
  if (source.local != 0 || source.test || !source.steps.empty() ||
      lessons_.written.contains(writtenInside(source)))
    return false;
  FunctionUsage whole(callee);
  const Usage::Facts facts = Usage(whole, body).of(parameter);
  return !facts.isChanged && !facts.isExposed;
}

Value Executor::inlineCall(const FunctionDecl &callee, Bindings bindings, Arguments arguments) {
  const std::string name = "`" + callee.getNameAsString() + "()`";
  const FunctionDecl *definition = nullptr;
  const Stmt *body = callee.getBody(definition);
  around_.noteUse(callee);
  if (!body || callee.isWeak() || callee.isVariadic())
    throw Refusal(name + " may write memory, so these iterations cannot be reordered" +
                  (around_.isInSystemHeader(callee) || body
                       ? ""
                       : "; define it where this file can see its body"));
  if (frames_.size() == deepestCall || definition == &around_.function)
    throw Refusal(name + " is recursive, or its calls nest too deeply");
  around_.noteInlined(*definition);

  constexpr int64_t frameSite = -3;
  const int id = site(frameSite);
  std::vector<int> copies;
  for (auto [parameter, argument] : llvm::zip(definition->parameters(), arguments)) {
    types_.watchLocal(*parameter);
    if (parameter->getType()->isReferenceType()) {
      bindings.variables[parameter] = locate(argument);
      continue;
    }
    const clang::Expr *copied = copiedObject(argument);
    const std::optional<Place> source = copied ? std::optional(locate(copied)) : std::nullopt;
    if (source && standsForCopy(*source, *definition, *parameter)) {
      bindings.variables[parameter] = *source;
      continue;
    }
    const Value value = source ? load(*source) : rvalue(argument);
    const Place place = newObject(lessons_.id(id, parameter), parameter->getNameAsString(),
                                  parameter->getType(), false);
    store(place, value);
    copies.push_back(place.local);
    bindings.variables[parameter] = place;
  }
  if (const auto written = definition->getFunctionTypeLoc())
    types_.watch(written.getReturnLoc());

  // The parameters end with this call, and not with the calls among its arguments.
  for (const int copy : copies)
    ++slots_.at(copy).frames;
  const std::vector<Branch> path = state_.path;
  const Value outerResult = std::exchange(state_.result, {});
  frames_.push_back({id, definition, std::move(bindings), open_.size()});
  if (const auto *constructor = dyn_cast<CXXConstructorDecl>(definition))
    initializeMembers(*constructor);
  execute(body);
  land(frames_.back().returned);
  frames_.pop_back();
  std::erase_if(state_.values,
                [&](const auto &entry) { return slots_.at(entry.first).frames > frames_.size(); });
  if (state_.flow == State::Running)
    state_.path = path;
  return std::exchange(state_.result, outerResult);
}

void Executor::initializeMembers(const CXXConstructorDecl &constructor) {
  const Place self = *frames_.back().bindings.self;
  for (const CXXCtorInitializer *initializer : constructor.inits()) {
    const clang::Expr *value = initializer->getInit();
    if (initializer->isMemberInitializer())
      store(memberOf(self, *initializer->getMember()), rvalue(value));
    else if (initializer->isDelegatingInitializer())
      store(self, rvalue(value));
    else if (!initializer->isBaseInitializer() ||
             !initializer->getBaseClass()->getAsCXXRecordDecl()->isEmpty())
      refuseConstruct();
    else
      discard(value);
  }
}

Value Executor::evaluateConstruction(const CXXConstructExpr &construction) {
  const CXXConstructorDecl &constructor = *construction.getConstructor();
  const QualType type = construction.getType();
  const Arguments arguments(construction.getArgs(), construction.getNumArgs());
  const bool copiesIterator =
      isPointerLike(type) && arguments.size() == 1 && isPointerLike(arguments[0]->getType());
  if ((constructor.isCopyOrMoveConstructor() && constructor.isTrivial()) || copiesIterator)
    return rvalue(arguments[0]);
  if (constructor.isTrivial())
    return construction.requiresZeroInitialization() ? zeroOf(type) : Value{};
  if (isStdComplex(type)) {
    std::vector<ExprPtr> parts;
    for (const clang::Expr *argument : arguments)
      parts.push_back(scalar(argument));
    const Type model = types_.modelOf(type);
    return Value::of(makeCall(model.opaqueName, model, parts, Expr::NoErrno));
  }
  if (containerOf(type) == Container::Span)
    throw Refusal(quoted() + " makes a span inside the nest; use a pointer or an offset");
  if (type->isArrayType() || type.isDestructedType() != QualType::DK_none)
    throw Refusal(quoted() + " constructs or destroys objects in each iteration");
  const Place object =
      materialize(construction.requiresZeroInitialization() ? zeroOf(type) : Value{}, type);
  inlineCall(constructor, {.self = object}, arguments);
  return load(object);
}

Value Executor::evaluateLambda(const LambdaExpr &lambda) {
  Bindings captures = frames_.back().bindings;
  for (auto [capture, initializer] : llvm::zip(lambda.captures(), lambda.capture_inits())) {
    if (capture.getCaptureKind() == LCK_This)
      continue;
    if (!capture.capturesVariable())
      refuseConstruct();
    const ValueDecl *variable = capture.getCapturedVar();
    if (capture.getCaptureKind() == LCK_ByRef) {
      captures.variables[variable] = locate(initializer);
      continue;
    }
    const Value value = rvalue(initializer);
    const Place copy = newObject(lessons_.id(site(), variable), variable->getNameAsString(),
                                 variable->getType().getNonReferenceType(), false);
    // The closure may be returned.
    slots_.at(copy.local).frames = 0;
    store(copy, value);
    captures.variables[variable] = copy;
  }
  return {.kind = Value::Closure, .captures = std::make_shared<Bindings>(captures)};
}

Bindings Executor::capturesOf(const Place &closure) {
  const CXXRecordDecl &record = *closure.type()->getAsCXXRecordDecl();
  const VarDecl *holder = closure.steps.empty() ? closure.variable : nullptr;
  const bool isMadeHere = holder && holder->isLocalVarDecl() && holder->hasLocalStorage() &&
                          holder->getDeclContext() == record.getDeclContext();
  Bindings bindings;
  for (const LambdaCapture &capture : record.captures()) {
    if (!isMadeHere)
      throw Refusal(memory_.speller().quote(closure) +
                    " was made elsewhere, so what it captured cannot be named here");
    if (capture.getCaptureKind() == LCK_This && holder->getDeclContext() == &around_.function) {
      bindings.self = frames_.front().bindings.self;
      continue;
    }
    const auto *variable =
        capture.capturesVariable() ? dyn_cast<VarDecl>(capture.getCapturedVar()) : nullptr;
    if (!variable || variable->isInitCapture())
      throw Refusal(memory_.speller().quote(closure) + " holds a value that has no name here");
    const Usage::Facts facts = around_.usage.of(*variable);
    const bool isSame =
        variable->getType().isConstQualified() ||
        (variable->getType()->isScalarType() && !facts.isChanged && !facts.isExposed);
    if (capture.getCaptureKind() != LCK_ByRef && !isSame)
      throw Refusal(memory_.speller().quote(closure) + " holds a copy of `" +
                    variable->getNameAsString() +
                    "`, which may have changed since; capture it by reference");
  }
  return bindings;
}

} // namespace renest::builder
