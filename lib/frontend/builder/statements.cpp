#include "frontend/builder/executor.h"

#include "clang/AST/Attr.h"

namespace renest::builder {
using namespace clang;
namespace {

/// Whether the statement always ends by throwing or by a call that does not return.
bool endsProgram(const Stmt *statement) {
  if (const auto *block = dyn_cast<CompoundStmt>(statement))
    return !block->body_empty() && endsProgram(block->body_back()) &&
           !containsNode(statement, [](const Stmt *node) {
             return isa<ReturnStmt, BreakStmt, ContinueStmt, GotoStmt>(node);
           });
  const auto *expr = dyn_cast<clang::Expr>(statement);
  if (!expr)
    return false;
  expr = expr->IgnoreImplicit()->IgnoreParens();
  const auto *call = dyn_cast<CallExpr>(expr);
  return isa<CXXThrowExpr>(expr) ||
         (call && call->getDirectCallee() && call->getDirectCallee()->isNoReturn());
}

/// In C, an array whose length is a `const int` has a variable length, but only in name.
QualType withFixedLengths(QualType type, const ASTContext &ast) {
  const ArrayType *array = ast.getAsArrayType(type);
  if (!array || !type->isVariablyModifiedType())
    return type;
  const auto *variable = dyn_cast<VariableArrayType>(array);
  clang::Expr::EvalResult length;
  if (variable && !variable->getSizeExpr()->EvaluateAsInt(length, ast))
    return type;
  return ast.getConstantArrayType(withFixedLengths(array->getElementType(), ast),
                                  variable ? length.Val.getInt()
                                           : cast<ConstantArrayType>(array)->getSize(),
                                  nullptr, ArraySizeModifier::Normal, 0);
}

bool isAllZeros(const clang::Expr *initializer) {
  initializer = initializer->IgnoreParenImpCasts();
  if (const auto *list = dyn_cast<InitListExpr>(initializer))
    return llvm::all_of(list->inits(), isAllZeros);
  if (initializer->getBeginLoc().isMacroID())
    return false;
  const auto *integer = dyn_cast<IntegerLiteral>(initializer);
  const auto *real = dyn_cast<FloatingLiteral>(initializer);
  return isa<ImplicitValueInitExpr>(initializer) || (integer && integer->getValue().isZero()) ||
         (real && real->getValue().isPosZero());
}

} // namespace

void Executor::execute(const Stmt *statement) {
  if (!statement || state_.flow != State::Running)
    return;
  visiting(*statement, [&] {
    dispatch(*statement);
    return Value{};
  });
}

void Executor::dispatch(const Stmt &statement) {
  if (endsProgram(&statement)) {
    if (const auto *block = dyn_cast<CompoundStmt>(&statement))
      return execute(block->body_back());
    return excludePath();
  }
  if (const auto *expr = dyn_cast<clang::Expr>(&statement))
    return discard(expr);
  switch (statement.getStmtClass()) {
  case Stmt::NullStmtClass:
    return;
  case Stmt::CompoundStmtClass:
  case Stmt::AttributedStmtClass:
    for (const Stmt *child : statement.children())
      execute(child);
    return;
  case Stmt::DeclStmtClass:
    for (const Decl *declaration : cast<DeclStmt>(statement).decls())
      if (const auto *variable = dyn_cast<VarDecl>(declaration)) {
        declare(*variable);
        if (const auto *parts = dyn_cast<DecompositionDecl>(variable))
          for (const BindingDecl *binding : parts->flat_bindings())
            if (const VarDecl *holder = binding->getHoldingVar())
              declare(*holder);
      }
    return;
  case Stmt::IfStmtClass:
    return executeIf(cast<IfStmt>(statement));
  case Stmt::ForStmtClass: {
    const auto &loop = cast<ForStmt>(statement);
    if (loop.getConditionVariable())
      break;
    execute(loop.getInit());
    return executeLoop({&loop, loop.getCond(), {loop.getBody()}, loop.getInc()});
  }
  case Stmt::WhileStmtClass: {
    const auto &loop = cast<WhileStmt>(statement);
    if (loop.getConditionVariable())
      break;
    return executeLoop({&loop, loop.getCond(), {loop.getBody()}});
  }
  case Stmt::CXXForRangeStmtClass:
    return executeRangeLoop(cast<CXXForRangeStmt>(statement));
  case Stmt::DoStmtClass: {
    const auto &loop = cast<DoStmt>(statement);
    const clang::Expr *test = loop.getCond()->IgnoreParenImpCasts();
    if (!isa<IntegerLiteral, CXXBoolLiteralExpr>(test) ||
        !test->EvaluateKnownConstInt(around_.ast).isZero() ||
        containsNode(loop.getBody(),
                     [](const Stmt *node) { return isa<BreakStmt, ContinueStmt>(node); }))
      throw Refusal("renest does not count `do` loops; write it with `for`");
    return execute(loop.getBody());
  }
  case Stmt::ContinueStmtClass:
    innermostLoop().continued.push_back(state_);
    state_.flow = State::Jumped;
    return;
  case Stmt::BreakStmtClass:
    return executeBreak();
  case Stmt::ReturnStmtClass:
    return executeReturn(cast<ReturnStmt>(statement));
  case Stmt::GotoStmtClass:
    throw Refusal(quoted() + " leaves the loop midway");
  case Stmt::SwitchStmtClass:
    throw Refusal("renest does not follow `switch`; write it with `if`, or move it above the nest");
  default:
    break;
  }
  refuseConstruct();
}

void Executor::executeIf(const IfStmt &statement) {
  if (statement.isConsteval())
    return execute(statement.isNegatedConsteval() ? statement.getThen() : statement.getElse());
  execute(statement.getInit());
  execute(statement.getConditionVariableDeclStmt());
  if (statement.isConstexpr()) {
    const bool holds = statement.getCond()->EvaluateKnownConstInt(around_.ast).getBoolValue();
    return execute(holds ? statement.getThen() : statement.getElse());
  }
  const auto arm = [&](const Stmt *body) {
    return [this, body] {
      execute(body);
      return Value{};
    };
  };
  branch(decidedByBuild(truth(statement.getCond())), arm(statement.getThen()),
         arm(statement.getElse()));
}

void Executor::executeReturn(const ReturnStmt &statement) {
  if (frames_.size() == 1 || open_.size() > frames_.back().openLoops)
    throw Refusal("`return` leaves the loop midway");
  const bool givesPlace = frames_.back().function->getReturnType()->isReferenceType();
  const clang::Expr *expr = statement.getRetValue();
  const Value result = !expr ? Value{} : givesPlace ? Value::at(locate(expr)) : rvalue(expr);
  if (state_.flow != State::Running)
    return;
  frames_.back().returned.push_back(state_);
  frames_.back().returned.back().result = result;
  state_.flow = State::Jumped;
}

Executor::OpenLoop &Executor::innermostLoop() {
  if (open_.size() == frames_.back().openLoops || open_.size() != loops_.size() ||
      cast<LoopControlStmt>(current_)->hasLabelTarget())
    refuseConstruct();
  return open_.back();
}

void Executor::executeBreak() {
  OpenLoop &loop = innermostLoop();
  if (!llvm::all_of(llvm::drop_begin(state_.path, loop.pathLength),
                    [](const Branch &branch) { return isIndexLike(branch.test); }))
    throw Refusal("`break` depends on data, so the number of iterations is not known");
  if (state_.path.size() != loop.pathLength + 1 || !loop.continued.empty() ||
      draft_.statements.size() != loop.firstStatement ||
      draft_.assumptions.size() != loop.firstAssumption)
    throw Refusal("`break` ends the loop midway through an iteration; test for it first in the "
                  "body, with one `if`");
  loop.iteration.breaks.push_back(state_.path.back().test);
  loop.leaving.push_back(state_);
  state_.flow = State::Excluded;
}

void Executor::fillWithZeros(const Place &place) {
  const auto extent = extentOf(place.type());
  if (!extent)
    return store(place, zeroOf(place.type()));
  forEachElement(
      slots_.at(place.local).name + "_index", integerLiteral(*extent, offsetType()),
      [&](const ExprPtr &at) { fillWithZeros(moved(place.first(Step::Inner), "+", at)); });
}

void Executor::declare(const VarDecl &variable) {
  const std::string name = variable.getIdentifier() ? variable.getNameAsString() : "parts";
  const QualType type = withFixedLengths(variable.getType(), around_.ast);
  if (!variable.hasLocalStorage()) {
    // A constant is folded or named where it is used.
    if (variable.hasExternalStorage() || (type.isConstQualified() && variable.hasInit() &&
                                          variable.getInit()->isEvaluatable(around_.ast)))
      return;
    throw Refusal("`" + name +
                  "` is static, so all iterations share it; declare it above the nest");
  }
  if (variable.hasAttr<CleanupAttr>())
    refuseConstruct();
  if (!extentOf(type) && allocate(variable))
    return;
  types_.watchLocal(variable);
  const clang::Expr *initializer = variable.getInit();
  if (type->isReferenceType()) {
    const Place target = locate(initializer);
    frames_.back().bindings.variables[&variable] = target;
    return;
  }
  const bool isUsers = around_.isInNest(variable.getLocation()) && !variable.isImplicit();
  const Place place = newObject(lessons_.id(frames_.back().id, &variable), name, type, isUsers);
  frames_.back().bindings.variables[&variable] = place;
  if (initializer && extentOf(type) && isAllZeros(initializer))
    fillWithZeros(place);
  else if (initializer)
    store(place, rvalue(initializer));
}

} // namespace renest::builder
