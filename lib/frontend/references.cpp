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

bool isUseOf(const Stmt &statement, const clang::VarDecl &variable) {
  const auto *name = llvm::dyn_cast<clang::DeclRefExpr>(&statement);
  return name && name->getDecl() == &variable;
}

const clang::BinaryOperator *asPlainAssignment(const Stmt *statement,
                                               const clang::VarDecl &variable) {
  const auto *binary = llvm::dyn_cast_or_null<clang::BinaryOperator>(statement);
  return binary && binary->getOpcode() == clang::BO_Assign && isUseOf(*binary->getLHS(), variable)
             ? binary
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
  const auto *name = llvm::dyn_cast<clang::DeclRefExpr>(bare);
  return name ? llvm::dyn_cast<clang::VarDecl>(name->getDecl()) : nullptr;
}

const clang::VarDecl *variableAssignedBy(const Stmt &statement) {
  if (const auto *binary = llvm::dyn_cast<clang::BinaryOperator>(&statement))
    return binary->isAssignmentOp() ? variableHolding(*binary->getLHS()) : nullptr;
  if (const auto *unary = llvm::dyn_cast<clang::UnaryOperator>(&statement))
    return unary->isIncrementDecrementOp() ? variableHolding(*unary->getSubExpr()) : nullptr;
  const auto *call = llvm::dyn_cast<clang::CXXOperatorCallExpr>(&statement);
  return call && call->isAssignmentOp() ? variableHolding(*call->getArg(0)) : nullptr;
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

int countLooseUses(const Stmt &statement, const clang::VarDecl &variable) {
  if (const clang::BinaryOperator *assignment = asPlainAssignment(&statement, variable))
    return countLooseUses(*assignment->getRHS(), variable);
  if (const auto *loop = llvm::dyn_cast<clang::ForStmt>(&statement))
    if (asPlainAssignment(loop->getInit(), variable))
      return countLooseUses(*loop->getInit(), variable);
  int count = isUseOf(statement, variable);
  for (const Stmt *child : statement.children())
    if (child)
      count += countLooseUses(*child, variable);
  return count;
}

int countEscapes(const Stmt &statement, const clang::VarDecl &variable) {
  const bool isBase = variable.getType()->isArrayType() || variable.getType().isRestrictQualified();
  // Every use counts, less those that only read or write the variable or an element.
  int count = 0;
  forEachPart(statement, [&](const Stmt &part) {
    count += isUseOf(part, variable);
    const auto *element = llvm::dyn_cast<clang::ArraySubscriptExpr>(&part);
    const auto *unary = llvm::dyn_cast<clang::UnaryOperator>(&part);
    const auto *cast = llvm::dyn_cast<clang::ImplicitCastExpr>(&part);
    if (!isBase)
      count -= variableAssignedBy(part) == &variable ||
               (cast && cast->getCastKind() == clang::CK_LValueToRValue &&
                isUseOf(*cast->getSubExpr()->IgnoreParens(), variable));
    else if (element)
      count -= isUseOf(*element->getBase()->IgnoreParenImpCasts(), variable);
    else if (unary && unary->getOpcode() == clang::UO_AddrOf)
      count += llvm::is_contained(namedIn({unary}), &variable);
  });
  return count;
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
