#include "frontend/builder/usage.h"

#include "frontend/builder/liveness.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/StmtCXX.h"
#include "clang/Basic/SourceManager.h"

namespace renest::builder {
using namespace clang;
namespace {

struct Effect {
  bool changes = false;
  bool exposes = false;
};

/// Whether the variable has a value whenever the next statement is reached.
bool alwaysSets(const Stmt *statement, const VarDecl &variable) {
  const auto sets = [&](const Stmt *part) { return part && alwaysSets(part, variable); };
  if (const auto *branch = dyn_cast<IfStmt>(statement))
    return sets(branch->getThen()) && sets(branch->getElse());
  if (const auto *loop = dyn_cast<ForStmt>(statement))
    return sets(loop->getInit());
  const Stmt *target = assignedBy(*statement);
  const auto *binary = dyn_cast<BinaryOperator>(statement);
  const bool runsAllParts =
      isa<CompoundStmt, ParenExpr, CastExpr>(statement) || (binary && !binary->isLogicalOp());
  return (target && isNameOf(target, variable)) || isa<ReturnStmt>(statement) ||
         (runsAllParts && llvm::any_of(statement->children(), sets));
}

bool callsStd(const Stmt *statement, std::initializer_list<llvm::StringRef> names) {
  const auto *call = dyn_cast<CallExpr>(statement);
  const FunctionDecl *callee = call ? call->getDirectCallee() : nullptr;
  return callee && callee->isInStdNamespace() && callee->getIdentifier() &&
         llvm::is_contained(names, callee->getName());
}

/// Whether the parent names the same object as its child does, or a part of it.
bool passesOn(const Stmt *parent, const Stmt *child, const Stmt *grandparent) {
  if (const auto *cast = dyn_cast<ImplicitCastExpr>(parent))
    return cast->getCastKind() == CK_NoOp || (cast->getCastKind() == CK_ArrayToPointerDecay &&
                                              isa_and_nonnull<ArraySubscriptExpr>(grandparent));
  if (const auto *member = dyn_cast<MemberExpr>(parent))
    return isa<FieldDecl>(member->getMemberDecl());
  if (const auto *subscript = dyn_cast<ArraySubscriptExpr>(parent))
    return subscript->getBase() == child;
  return isa<ParenExpr, ConditionalOperator, ExprWithCleanups>(parent) ||
         callsStd(parent, {"min", "max", "clamp"});
}

/// Whether all that the code does with `this` is to read the values of its fields.
bool onlyReadsFields(const Stmt *statement) {
  if (!statement)
    return true;
  const auto *cast = dyn_cast<ImplicitCastExpr>(statement);
  const auto *member = cast && cast->getCastKind() == CK_LValueToRValue
                           ? dyn_cast<MemberExpr>(cast->getSubExpr())
                           : nullptr;
  if (member && isa<CXXThisExpr>(member->getBase()->IgnoreImpCasts()))
    return true;
  return !isa<CXXThisExpr, LambdaExpr>(statement) &&
         llvm::all_of(statement->children(), onlyReadsFields);
}

/// Whether the parent calls a method of the child that cannot let its address out.
bool callsGetter(const Stmt *parent, const Stmt *child) {
  const Decl *callee = nullptr;
  if (const auto *member = dyn_cast<MemberExpr>(parent))
    callee = member->getMemberDecl();
  else if (const auto *call = dyn_cast<CXXOperatorCallExpr>(parent);
           call && call->getArg(0) == child)
    callee = call->getDirectCallee();
  const auto *method = dyn_cast_or_null<CXXMethodDecl>(callee);
  return method && method->isConst() && !method->isVirtual() && method->getBody() &&
         onlyReadsFields(method->getBody());
}

/// What is done with the variable that the last node of the stack names.
Effect effectOf(const Statements &stack) {
  Effect effect;
  for (size_t at = stack.size() - 1; at > 0; --at) {
    const Stmt *parent = stack[at - 1];
    if (passesOn(parent, stack[at], at > 1 ? stack[at - 2] : nullptr))
      continue;
    const auto *binary = dyn_cast<BinaryOperator>(parent);

    const auto *call = dyn_cast<CXXOperatorCallExpr>(parent);
    const auto *cast = dyn_cast<CastExpr>(parent);
    const auto *construction = dyn_cast<CXXConstructExpr>(parent);
    const bool assigns = assignedBy(*parent) || callsStd(parent, {"swap"}) ||
                         (call && call->getDirectCallee() && call->getDirectCallee()->isTrivial());
    effect.changes |= assigns;
    if (assigns || (binary && binary->isCommaOp())) {
      if (llvm::cast<clang::Expr>(parent)->isGLValue())
        continue;
      return effect;
    }
    const bool onlyReads =
        (cast && (cast->getCastKind() == CK_LValueToRValue || cast->getCastKind() == CK_ToVoid)) ||
        (construction && construction->getConstructor()->isTrivial()) ||
        callsGetter(parent, stack[at]) ||
        isa<UnaryExprOrTypeTraitExpr, CompoundStmt, ForStmt, WhileStmt, IfStmt, DoStmt, SwitchCase,
            CXXForRangeStmt>(parent);
    effect.exposes = !onlyReads;
    break;
  }
  return effect;
}

void forEachPath(const Stmt *statement, Statements &stack,
                 llvm::function_ref<void(const Statements &)> visit) {
  if (!statement)
    return;
  stack.push_back(statement);
  visit(stack);
  for (const Stmt *child : statement->children())
    forEachPath(child, stack, visit);
  stack.pop_back();
}

void countUse(const Statements &stack, FunctionUsage::Variables &variables) {
  const auto *reference = dyn_cast<DeclRefExpr>(stack.back());
  if (!reference)
    return;
  const Effect effect = effectOf(stack);
  FunctionUsage::Uses &uses = variables[cast<ValueDecl>(reference->getDecl()->getCanonicalDecl())];
  ++uses.names;
  uses.changes += effect.changes;
  uses.isExposed |= effect.exposes || stack.size() == 1;
}

} // namespace

bool isNameOf(const Stmt *statement, const VarDecl &variable) {
  const auto *reference = dyn_cast<DeclRefExpr>(statement);
  return reference && reference->getDecl() == &variable;
}

const Stmt *assignedBy(const Stmt &statement) {
  if (const auto *binary = dyn_cast<BinaryOperator>(&statement); binary && binary->isAssignmentOp())
    return binary->getLHS()->IgnoreParens();
  const auto *unary = dyn_cast<UnaryOperator>(&statement);
  return unary && unary->isIncrementDecrementOp() ? unary->getSubExpr()->IgnoreParens() : nullptr;
}

FunctionUsage::FunctionUsage(const FunctionDecl &function) : function(function) {
  Statements stack;
  const auto note = [&](const Statements &path) {
    parents_[path.back()] = path.size() > 1 ? path.end()[-2] : nullptr;
    countUse(path, variables);
    if (const auto *declarations = dyn_cast<DeclStmt>(path.back()))
      for (const Decl *declaration : declarations->decls())
        if (const Stmt *parent = parents_[path.back()];
            isa_and_nonnull<CompoundStmt, ForStmt>(parent))
          scopes_[declaration] = parent;
  };
  if (const auto *constructor = dyn_cast<CXXConstructorDecl>(&function))
    for (const CXXCtorInitializer *initializer : constructor->inits())
      forEachPath(initializer->getInit(), stack, note);
  forEachPath(function.getBody(), stack, note);
}

Statements FunctionUsage::pathTo(const Stmt *statement) const {
  Statements path;
  for (; parents_.contains(statement); statement = parents_.at(statement))
    path.push_back(statement);
  std::ranges::reverse(path);
  return path;
}

bool FunctionUsage::isDeadAfter(const VarDecl &variable, const Stmt *statement) {
  const auto [found, isNew] = deadAfter_.try_emplace(&variable);
  if (isNew)
    found->second = statementsThatLeaveDead(
        variable, scopes_.contains(&variable) ? scopes_.at(&variable) : function.getBody());
  return std::ranges::binary_search(found->second, statement);
}

Usage::Usage(FunctionUsage &whole, const Statements &nest)
    : whole_(whole), function_(whole.function), nest_(nest),
      ancestors_(whole.pathTo(nest.front())) {
  Statements stack;
  for (const Stmt *statement : nest)
    forEachPath(statement, stack, [&](const Statements &path) { countUse(path, inNest_); });
}

bool Usage::outlivesFile(const VarDecl &variable) const {
  const SourceManager &sources = function_.getASTContext().getSourceManager();
  const auto fileOf = [&](SourceLocation at) {
    return sources.getFileID(sources.getExpansionLoc(at));
  };
  const auto block = llvm::find_if(ancestors_, [&](const Stmt *ancestor) {
    return fileOf(ancestor->getEndLoc()) == fileOf(nest_.front()->getEndLoc());
  });
  return block != ancestors_.begin() &&
         (block == ancestors_.end() ||
          sources.isBeforeInTranslationUnit(variable.getLocation(), (*block)->getBeginLoc()));
}

Usage::Facts Usage::of(const VarDecl &variable) const {
  const auto usesIn = [&](const FunctionUsage::Variables &variables) {
    const auto found = variables.find(variable.getCanonicalDecl());
    return found == variables.end() ? FunctionUsage::Uses{} : found->second;
  };
  const FunctionUsage::Uses all = usesIn(whole_.variables);
  const FunctionUsage::Uses inNest = usesIn(inNest_);
  Facts facts{.isExposed = all.isExposed,
              .isChanged = all.changes > 0,
              .isChangedInNest = inNest.changes > 0,
              .isNamed = all.names > 0,
              .isNamedOutsideNest = all.names > inNest.names};
  facts.isExposed |= (facts.isChangedInNest && outlivesFile(variable)) ||
                     !variable.hasLocalStorage() || variable.getDeclContext() != &function_ ||
                     variable.getType()->isReferenceType() || variable.hasAttr<CleanupAttr>() ||
                     variable.isNRVOVariable() ||
                     variable.getType().isDestructedType() != QualType::DK_none;
  return facts;
}

bool Usage::mayBeUnset(const VarDecl &variable) const {
  if (isa<ParmVarDecl>(variable) || variable.hasInit() || of(variable).isExposed)
    return false;
  for (size_t at = 0; at + 1 < ancestors_.size(); ++at) {
    const auto *loop = dyn_cast<ForStmt>(ancestors_[at]);
    if (loop && loop->getInit() && alwaysSets(loop->getInit(), variable))
      return false;
    if (const auto *block = dyn_cast<CompoundStmt>(ancestors_[at]))
      for (const Stmt *earlier :
           llvm::make_range(block->body_begin(), llvm::find(block->body(), ancestors_[at + 1])))
        if (alwaysSets(earlier, variable))
          return false;
  }
  return true;
}

std::optional<int64_t> Usage::likelyStart(const VarDecl &variable) const {
  const auto names = [&](const Stmt *node) { return isNameOf(node, variable); };
  const auto *block =
      ancestors_.size() < 2 ? nullptr : dyn_cast<CompoundStmt>(ancestors_.end()[-2]);
  if (!block || !variable.getType()->isIntegerType())
    return {};
  const clang::Expr *value = nullptr;
  for (const auto *at = llvm::find(block->body(), nest_.front()); at != block->body_begin();) {
    const Stmt *statement = *--at;
    const auto *declaration = dyn_cast<DeclStmt>(statement);
    const auto *assignment = dyn_cast<BinaryOperator>(statement);
    if (assignment && assignment->getOpcode() == BO_Assign && names(assignment->getLHS()))
      value = assignment->getRHS();
    else if (containsNode(statement, names))
      return {};
    else if (declaration && llvm::is_contained(declaration->decls(), &variable))
      value = variable.getInit();
    else
      continue;
    break;
  }
  const auto *literal = value ? dyn_cast<IntegerLiteral>(value->IgnoreParenImpCasts()) : nullptr;
  if (!literal || literal->getLocation().isMacroID() || literal->getValue().getActiveBits() > 7)
    return {};
  return literal->getValue().getZExtValue();
}

bool Usage::isLiveAfter(const VarDecl &variable) const {
  return of(variable).isExposed || !whole_.isDeadAfter(variable, nest_.back());
}

} // namespace renest::builder
