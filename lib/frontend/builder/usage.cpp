#include "frontend/builder/usage.h"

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

bool isNameOf(const Stmt *statement, const VarDecl &variable) {
  const auto *reference = dyn_cast<DeclRefExpr>(statement);
  return reference && reference->getDecl() == &variable;
}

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

/// A backward walk over the function that asks whether one variable's value may still be read.
class Liveness {
public:
  Liveness(const VarDecl &variable, const Stmt *last) : variable_(variable), last_(last) {}

  bool isLiveAfterNest(const Stmt *body) {
    before(body, false, {});
    return !isFound_ || isLive_;
  }

private:
  /// Whether it is live where a jump lands.
  struct Targets {
    bool onBreak = true;
    bool onContinue = true;
    bool onThrow = false;
  };

  bool names(const Stmt *statement) const { return isNameOf(statement, variable_); }

  bool mentions(const Stmt *statement) const {
    return containsNode(statement, [&](const Stmt *node) {
      return names(node) || isa<GotoStmt, IndirectGotoStmt>(node);
    });
  }

  bool beforeLoop(const Stmt *test, const Stmt *body, const Stmt *step, bool after,
                  const Targets &targets) {
    const auto atHead = [&](bool next) {
      const bool atStep = before(step, next, targets);
      return before(test, before(body, atStep, {after, atStep, targets.onThrow}) || after, targets);
    };
    // One more round settles a single bit, and only the nest's own loops need it.
    const bool live = atHead(false);
    if (live && containsNode(body, [&](const Stmt *node) { return node == last_; }))
      atHead(true);
    return live;
  }

  bool beforeExpression(const clang::Expr *expr, bool after, const Targets &targets) {
    const auto *binary = dyn_cast<BinaryOperator>(expr->IgnoreParens());
    if (binary && binary->isCommaOp())
      return before(binary->getLHS(), before(binary->getRHS(), after, targets), targets);
    if (binary && binary->getOpcode() == BO_Assign && names(binary->getLHS()->IgnoreParens()))
      return mentions(binary->getRHS());
    // A statement expression may hold a jump.
    return after || mentions(expr) || containsNode<Stmt>(expr, [&](const Stmt *node) {
             return isa<BreakStmt, ContinueStmt>(node);
           });
  }

  bool before(const Stmt *statement, bool after, const Targets &targets) {
    if (!statement)
      return after;
    after |= targets.onThrow;
    if (statement == last_) {
      isFound_ = true;
      isLive_ |= after;
    }
    if (const auto *block = dyn_cast<CompoundStmt>(statement)) {
      for (const Stmt *child : llvm::reverse(block->body()))
        after = before(child, after, targets);
      return after;
    }
    if (const auto *expr = dyn_cast<clang::Expr>(statement))
      return beforeExpression(expr, after, targets);
    if (const auto *loop = dyn_cast<ForStmt>(statement)) {
      after |= mentions(loop->getConditionVariableDeclStmt());
      return before(loop->getInit(),
                    beforeLoop(loop->getCond(), loop->getBody(), loop->getInc(), after, targets),
                    targets);
    }
    if (const auto *branch = dyn_cast<IfStmt>(statement)) {
      const bool inThen = before(branch->getThen(), after, targets);
      const bool inElse = before(branch->getElse(), after, targets);
      return inThen || inElse || mentions(branch->getCond()) || mentions(branch->getInit()) ||
             mentions(branch->getConditionVariableDeclStmt());
    }
    if (const auto *loop = dyn_cast<WhileStmt>(statement); loop && !loop->hasVarStorage())
      return beforeLoop(loop->getCond(), loop->getBody(), nullptr, after, targets);
    if (const auto *attributed = dyn_cast<AttributedStmt>(statement))
      return before(attributed->getSubStmt(), after, targets);
    if (isa<BreakStmt, ContinueStmt>(statement))
      return cast<LoopControlStmt>(statement)->hasLabelTarget() ||
             (isa<BreakStmt>(statement) ? targets.onBreak : targets.onContinue);
    if (isa<ReturnStmt, GotoStmt, IndirectGotoStmt>(statement))
      return mentions(statement) || targets.onThrow;
    if (const auto *declaration = dyn_cast<DeclStmt>(statement))
      return mentions(statement) ||
             (after && !llvm::is_contained(declaration->decls(), &variable_));
    return beforeOther(statement, after, targets);
  }

  /// Its parts may run in any order and any number of times.
  bool beforeOther(const Stmt *statement, bool after, const Targets &targets) {
    const bool jumps = containsNode(
        statement, [](const Stmt *node) { return isa<BreakStmt, ContinueStmt>(node); });
    const bool leaves = after || (jumps && (targets.onBreak || targets.onContinue));
    const auto round = [&](bool next) {
      const Targets inner{next, next, targets.onThrow || (isa<CXXTryStmt>(statement) && next)};
      bool live = next;
      for (const Stmt *child : statement->children())
        live |= before(child, next, inner);
      return live;
    };
    // A `case` enters a block in its middle.
    const bool live = isa<SwitchStmt>(statement) ? leaves || mentions(statement) : round(leaves);
    if (containsNode(statement, [&](const Stmt *node) { return node == last_; }))
      round(live);
    return live;
  }

  const VarDecl &variable_;
  const Stmt *last_;
  bool isFound_ = false;
  bool isLive_ = false;
};

} // namespace

const Stmt *assignedBy(const Stmt &statement) {
  if (const auto *binary = dyn_cast<BinaryOperator>(&statement); binary && binary->isAssignmentOp())
    return binary->getLHS()->IgnoreParens();
  const auto *unary = dyn_cast<UnaryOperator>(&statement);
  return unary && unary->isIncrementDecrementOp() ? unary->getSubExpr()->IgnoreParens() : nullptr;
}

Usage::Usage(const FunctionDecl &function, const Statements &nest)
    : function_(function), nest_(nest) {
  Statements stack;
  if (const auto *constructor = dyn_cast<CXXConstructorDecl>(&function))
    for (const CXXCtorInitializer *initializer : constructor->inits())
      visit(initializer->getInit(), stack, false);
  visit(function.getBody(), stack, false);
}

void Usage::visit(const Stmt *statement, Statements &stack, bool isInNest) {
  if (!statement)
    return;
  stack.push_back(statement);
  if (statement == nest_.front())
    ancestors_ = stack;
  isInNest |= llvm::is_contained(nest_, statement);
  if (const auto *reference = dyn_cast<DeclRefExpr>(statement)) {
    const Effect effect = effectOf(stack);
    Facts &facts = facts_[cast<ValueDecl>(reference->getDecl()->getCanonicalDecl())];
    facts.isExposed |= effect.exposes || stack.size() == 1;
    facts.isChanged |= effect.changes;
    facts.isChangedInNest |= effect.changes && isInNest;
    facts.isNamed = true;
    facts.isNamedOutsideNest |= !isInNest;
  }
  for (const Stmt *child : statement->children())
    visit(child, stack, isInNest);
  stack.pop_back();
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
  const auto found = facts_.find(variable.getCanonicalDecl());
  Facts facts = found == facts_.end() ? Facts{} : found->second;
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
  for (const Stmt *statement : block->body()) {
    if (statement == nest_.front())
      break;
    const auto *declaration = dyn_cast<DeclStmt>(statement);
    const auto *assignment = dyn_cast<BinaryOperator>(statement);
    if (assignment && assignment->getOpcode() == BO_Assign && names(assignment->getLHS()))
      value = assignment->getRHS();
    else if (containsNode(statement, names))
      value = nullptr;
    else if (declaration && llvm::is_contained(declaration->decls(), &variable))
      value = variable.getInit();
  }
  const auto *literal = value ? dyn_cast<IntegerLiteral>(value->IgnoreParenImpCasts()) : nullptr;
  if (!literal || literal->getLocation().isMacroID() || literal->getValue().getActiveBits() > 7)
    return {};
  return literal->getValue().getZExtValue();
}

bool Usage::isLiveAfter(const VarDecl &variable) const {
  return of(variable).isExposed ||
         Liveness(variable, nest_.back()).isLiveAfterNest(function_.getBody());
}

} // namespace renest::builder
