#include "frontend/references.h"

#include "clang/AST/ExprCXX.h"
#include "llvm/ADT/SetVector.h"

namespace renest::sites {
namespace {

using clang::Stmt;

void forEachPart(const Stmt &statement, llvm::function_ref<void(const Stmt &)> visit) {
  visit(statement);
  for (const Stmt *child : statement.children())
    if (child)
      forEachPart(*child, visit);
  if (const auto *argument = llvm::dyn_cast<clang::CXXDefaultArgExpr>(&statement))
    forEachPart(*argument->getExpr(), visit);
}

const clang::VarDecl *variableNamedBy(const Stmt *statement) {
  const auto *name = llvm::dyn_cast<clang::DeclRefExpr>(statement);
  return name ? llvm::dyn_cast<clang::VarDecl>(name->getDecl()) : nullptr;
}

/// The `x` of `x = ...`.
const clang::VarDecl *variableSetBy(const Stmt *statement) {
  const auto *binary = llvm::dyn_cast_or_null<clang::BinaryOperator>(statement);
  return binary && binary->getOpcode() == clang::BO_Assign ? variableNamedBy(binary->getLHS())
                                                           : nullptr;
}

/// The variable that is, or holds, the lvalue.
const clang::VarDecl *variableHolding(const clang::Expr &lvalue) {
  const clang::Expr *bare = lvalue.IgnoreParenImpCasts();
  if (const auto *element = llvm::dyn_cast<clang::ArraySubscriptExpr>(bare))
    return element->getBase()->IgnoreParenImpCasts()->getType()->isArrayType()
               ? variableHolding(*element->getBase())
               : nullptr;
  if (const auto *member = llvm::dyn_cast<clang::MemberExpr>(bare))
    return member->isArrow() ? nullptr : variableHolding(*member->getBase());
  return variableNamedBy(bare);
}

const clang::VarDecl *variableAssignedBy(const Stmt &statement) {
  if (const auto *binary = llvm::dyn_cast<clang::BinaryOperator>(&statement))
    return binary->isAssignmentOp() ? variableHolding(*binary->getLHS()) : nullptr;
  if (const auto *unary = llvm::dyn_cast<clang::UnaryOperator>(&statement))
    return unary->isIncrementDecrementOp() ? variableHolding(*unary->getSubExpr()) : nullptr;
  const auto *call = llvm::dyn_cast<clang::CXXOperatorCallExpr>(&statement);
  return call && call->isAssignmentOp() ? variableHolding(*call->getArg(0)) : nullptr;
}

/// `counters` are what the loops around the statement first set.
void countLooseUses(const Stmt *statement, std::vector<const clang::VarDecl *> &counters,
                    Counts &counts) {
  if (!statement)
    return;
  if (variableSetBy(statement))
    return countLooseUses(llvm::cast<clang::BinaryOperator>(statement)->getRHS(), counters, counts);
  if (const auto *used = variableNamedBy(statement); used && !llvm::is_contained(counters, used))
    ++counts[used];
  const auto *loop = llvm::dyn_cast<clang::ForStmt>(statement);
  const size_t outer = counters.size();
  for (const Stmt *child : statement->children()) {
    countLooseUses(child, counters, counts);
    if (loop && child && child == loop->getInit())
      counters.push_back(variableSetBy(child));
  }
  counters.resize(outer);
}

/// Every use counts, less those that only read or write the variable or an element.
void countEscapes(const Stmt &part, Counts &counts) {
  const auto add = [&](const clang::Decl *named, bool ifBase, int amount) {
    const auto *variable = llvm::dyn_cast_or_null<clang::VarDecl>(named);
    if (variable &&
        ifBase == (variable->getType()->isArrayType() || variable->getType().isRestrictQualified()))
      counts[variable] += amount;
  };
  if (const clang::VarDecl *used = variableNamedBy(&part))
    ++counts[used];
  add(variableAssignedBy(part), false, -1);
  if (const auto *cast = llvm::dyn_cast<clang::ImplicitCastExpr>(&part);
      cast && cast->getCastKind() == clang::CK_LValueToRValue)
    add(variableNamedBy(cast->getSubExpr()->IgnoreParens()), false, -1);
  if (const auto *element = llvm::dyn_cast<clang::ArraySubscriptExpr>(&part))
    add(variableNamedBy(element->getBase()->IgnoreParenImpCasts()), true, -1);
  if (const auto *unary = llvm::dyn_cast<clang::UnaryOperator>(&part);
      unary && unary->getOpcode() == clang::UO_AddrOf)
    for (const clang::ValueDecl *named : namedIn({unary}))
      add(named, true, 1);
}

} // namespace

std::vector<const clang::ValueDecl *> namedIn(const std::vector<const Stmt *> &statements) {
  llvm::SetVector<const clang::ValueDecl *> named;
  for (const Stmt *statement : statements)
    forEachPart(*statement, [&](const Stmt &part) {
      if (const auto *name = llvm::dyn_cast<clang::DeclRefExpr>(&part))
        named.insert(name->getDecl());
      else if (const auto *member = llvm::dyn_cast<clang::MemberExpr>(&part))
        named.insert(member->getMemberDecl());
      else if (const auto *construction = llvm::dyn_cast<clang::CXXConstructExpr>(&part))
        named.insert(construction->getConstructor());
    });
  return {named.begin(), named.end()};
}

std::vector<const clang::VarDecl *>
assignedOuterLocals(const std::vector<const Stmt *> &statements) {
  llvm::SetVector<const clang::VarDecl *> assigned;
  std::vector<const clang::Decl *> inner;
  for (const Stmt *statement : statements)
    forEachPart(*statement, [&](const Stmt &part) {
      if (const auto *declarations = llvm::dyn_cast<clang::DeclStmt>(&part))
        llvm::append_range(inner, declarations->decls());
      const clang::VarDecl *variable = variableAssignedBy(part);
      if (variable && variable->hasLocalStorage() && !llvm::is_contained(inner, variable))
        assigned.insert(variable);
    });
  return {assigned.begin(), assigned.end()};
}

UseCounts::UseCounts(const Stmt &statement) {
  std::vector<const clang::VarDecl *> counters;
  countLooseUses(&statement, counters, loose);
  forEachPart(statement, [&](const Stmt &part) { countEscapes(part, escapes); });
}

std::string typesIn(const std::vector<const Stmt *> &statements) {
  std::string types;
  for (const Stmt *statement : statements)
    forEachPart(*statement, [&](const Stmt &part) {
      const auto *expression = llvm::dyn_cast<clang::Expr>(&part);
      // Static tests are about the types of values, so they see neither sizes nor qualifiers.
      if (expression && !expression->getType().isNull() &&
          expression->getType()->isArithmeticType())
        types += expression->getType().getCanonicalType().getUnqualifiedType().getAsString() + ";";
    });
  return types;
}

} // namespace renest::sites
