#include "frontend/builder/liveness.h"

#include "clang/AST/Expr.h"
#include "clang/AST/StmtCXX.h"

namespace renest::builder {
using namespace clang;
namespace {

/// A backward walk over the function that asks whether one variable's value may still be read.
class Liveness {
public:
  explicit Liveness(const VarDecl &variable) : variable_(variable) {}

  Statements deadAfterIn(const Stmt *scope) {
    before(scope, false, {});
    Statements dead;
    for (const auto &[statement, isLive] : isLiveAfter_)
      if (!isLive)
        dead.push_back(statement);
    std::ranges::sort(dead);
    return dead;
  }

private:
  /// Whether it is live where a jump lands.
  struct Targets {
    bool onBreak = false;
    bool onContinue = false;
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
    // One more round settles a single bit.
    const bool live = atHead(false);
    if (live)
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
    isLiveAfter_[statement] |= after;
    // Without this, the second rounds of nested loops would multiply.
    const std::pair question(statement, after + 2 * targets.onBreak + 4 * targets.onContinue +
                                            8 * targets.onThrow);
    if (const auto known = answers_.find(question); known != answers_.end())
      return known->second;
    const bool live = beforeAnew(statement, after, targets);
    answers_[question] = live;
    return live;
  }

  bool beforeAnew(const Stmt *statement, bool after, const Targets &targets) {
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
    round(live);
    return live;
  }

  const VarDecl &variable_;
  llvm::DenseMap<const Stmt *, bool> isLiveAfter_;
  llvm::DenseMap<std::pair<const Stmt *, int>, bool> answers_;
};

} // namespace

Statements statementsThatLeaveDead(const VarDecl &variable, const Stmt *scope) {
  return Liveness(variable).deadAfterIn(scope);
}

} // namespace renest::builder
