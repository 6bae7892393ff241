#include "frontend/ownership.h"

#include "frontend/builder/types.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/ExprCXX.h"
#include "clang/Basic/SourceManager.h"

namespace renest::sites {
namespace {

using namespace clang;
using builder::Container;
using builder::containerOf;
using Functions = std::initializer_list<StringRef>;

/// A macro of the project's may stand for something else in another build.
bool isWrittenOut(const Stmt &statement, const ASTContext &ast) {
  const SourceLocation begin = statement.getBeginLoc();
  return !begin.isMacroID() || ast.getSourceManager().isInSystemMacro(begin);
}

bool callsLibrary(const Stmt *statement, Functions names) {
  const auto *call = dyn_cast<CallExpr>(statement);
  const FunctionDecl *callee = call ? call->getDirectCallee() : nullptr;
  if (!callee || !callee->getIdentifier() || isa<CXXMethodDecl>(callee))
    return false;
  StringRef name = callee->getName();
  name.consume_front("__builtin_");
  const ASTContext &ast = callee->getASTContext();
  const FunctionDecl *definition = callee->getDefinition();
  return llvm::is_contained(names, name) && isWrittenOut(*call, ast) &&
         (callee->isInStdNamespace() || callee->isExternC()) &&
         (!definition || ast.getSourceManager().isInSystemHeader(definition->getLocation()));
}

bool isNewStorage(const clang::Expr *value, const ASTContext &ast) {
  value = value->IgnoreParenCasts();
  if (const auto *allocation = dyn_cast<CXXNewExpr>(value))
    return allocation->getOperatorNew()->isReplaceableGlobalAllocationFunction() &&
           isWrittenOut(*value, ast);
  return callsLibrary(value, {"malloc", "calloc", "aligned_alloc", "alloca", "make_unique",
                              "make_unique_for_overwrite"}) ||
         (isWrittenOut(*value, ast) &&
          (isa<CXXNullPtrLiteralExpr, GNUNullExpr>(value) ||
           (isa<IntegerLiteral>(value) && cast<IntegerLiteral>(value)->getValue().isZero())));
}

const TemplateArgumentList &argumentsOf(QualType type) {
  return cast<ClassTemplateSpecializationDecl>(type->getAsCXXRecordDecl())->getTemplateArgs();
}

/// Whether a vector or smart pointer gets and returns its memory in the usual way.
bool hasDefaultPolicy(QualType type) {
  const CXXRecordDecl *policy = argumentsOf(type).size() == 2
                                    ? argumentsOf(type)[1].getAsType()->getAsCXXRecordDecl()
                                    : nullptr;
  return policy && policy->isInStdNamespace() &&
         llvm::is_contained({"allocator", "default_delete"}, policy->getName());
}

bool holdsOnlyNumbers(QualType type) {
  if (type->isArithmeticType())
    return !type.isVolatileQualified();
  const Container container = containerOf(type);
  return (type->isArrayType() || container == Container::Array ||
          (container == Container::Vector && hasDefaultPolicy(type))) &&
         holdsOnlyNumbers(builder::elementOf(type));
}

bool isDiscardedBy(const Stmt *parent, const Stmt *grandparent) {
  return isa<IfStmt, ForStmt, WhileStmt, DoStmt, SwitchCase>(parent) ||
         (isa<CompoundStmt>(parent) && !isa_and_nonnull<StmtExpr>(grandparent));
}

/// Whether only the truth or the size of the child matters.
bool onlyTests(const Stmt *parent, const Stmt *child) {
  if (const auto *cast = dyn_cast<CastExpr>(parent))
    return cast->getCastKind() == CK_ToVoid || cast->getCastKind() == CK_PointerToBoolean;
  if (const auto *unary = dyn_cast<UnaryOperator>(parent))
    return unary->getOpcode() == UO_LNot;
  if (const auto *binary = dyn_cast<BinaryOperator>(parent))
    return binary->isComparisonOp() || binary->isLogicalOp();
  const auto *choice = dyn_cast<ConditionalOperator>(parent);
  return isa<UnaryExprOrTypeTraitExpr>(parent) || (choice && choice->getCond() == child);
}

StringRef methodNamedBy(const Stmt *statement) {
  const auto *member = dyn_cast<MemberExpr>(statement);
  if (!member || !isa<CXXMethodDecl>(member->getMemberDecl()))
    return "";
  if (isa<CXXConversionDecl>(member->getMemberDecl()))
    return "bool";
  return member->getMemberDecl()->getIdentifier() ? member->getMemberDecl()->getName() : "";
}

/// Whether the parent is the same storage as its child, a part of it, or a pointer into it.
bool leadsInto(const Stmt *parent, const clang::Expr *child) {
  if (const auto *cast = dyn_cast<CastExpr>(parent))
    return cast->getCastKind() == CK_NoOp || cast->getType()->isVoidPointerType() ||
           (cast->getType()->isPointerType() &&
            holdsOnlyNumbers(cast->getType()->getPointeeType()));
  if (const auto *unary = dyn_cast<UnaryOperator>(parent))
    return unary->getOpcode() == UO_Deref ||
           (unary->getOpcode() == UO_AddrOf && child->getType()->isArithmeticType());
  if (const auto *binary = dyn_cast<BinaryOperator>(parent))
    return binary->isAdditiveOp() && binary->getType()->isPointerType();
  if (const auto *call = dyn_cast<CXXOperatorCallExpr>(parent))
    return call->getOperator() == OO_Subscript && call->getArg(0) == child;
  if (const auto *call = dyn_cast<CXXMemberCallExpr>(parent))
    return call->getCallee() == child;
  if (const auto *construction = dyn_cast<CXXConstructExpr>(parent))
    return builder::isPointerLike(construction->getType());
  return isa<ParenExpr, ArraySubscriptExpr, ExprWithCleanups, MaterializeTemporaryExpr>(parent) ||
         llvm::is_contained({"data", "begin", "end", "get", "at", "front", "back"},
                            methodNamedBy(parent));
}

} // namespace

bool ownsArray(const VarDecl &variable) {
  const QualType type = variable.getType();
  if (!variable.hasLocalStorage() || isa<ParmVarDecl, DecompositionDecl>(variable) ||
      variable.hasAttr<CleanupAttr>() || variable.hasAttr<BlocksAttr>() ||
      variable.isExceptionVariable() || type->isDependentType())
    return false;
  const ASTContext &ast = variable.getASTContext();
  const clang::Expr *start = variable.getInit();
  if (type->isPointerType())
    return holdsOnlyNumbers(type->getPointeeType()) && (!start || isNewStorage(start, ast));
  const auto *construction = start ? dyn_cast<CXXConstructExpr>(start->IgnoreImplicit()) : nullptr;
  if (builder::isSmartPointer(type)) {
    if (construction && construction->getNumArgs() == 1)
      start = construction->getArg(0);
    return hasDefaultPolicy(type) && holdsOnlyNumbers(argumentsOf(type)[0].getAsType()) && start &&
           isNewStorage(start->IgnoreImplicit(), ast);
  }
  // Pointers into a vector outlast a move, and a function may note where it builds its result.
  const auto isMovedVector = [&](const clang::Expr *argument) {
    return argument->isXValue() && ast.hasSameUnqualifiedType(argument->getType(), type);
  };
  const bool isMadeHere = construction ? llvm::none_of(construction->arguments(), isMovedVector)
                                       : !start || isa<InitListExpr>(start->IgnoreImplicit());
  return !type->isArithmeticType() && holdsOnlyNumbers(type) && isMadeHere;
}

ArrayUse arrayUseOf(llvm::ArrayRef<const Stmt *> stack) {
  const ASTContext &ast = cast<DeclRefExpr>(stack.back())->getDecl()->getASTContext();
  ArrayUse use = ArrayUse::Blind;
  for (size_t at = stack.size() - 1; at > 0; --at) {
    const Stmt *parent = stack[at - 1];
    const auto *child = llvm::cast<clang::Expr>(stack[at]);
    const bool isNumber = child->getType()->isArithmeticType();
    const auto *cast = dyn_cast<CastExpr>(parent);
    if (isNumber && (!child->isGLValue() || (cast && cast->getCastKind() == CK_LValueToRValue)))
      return child->isGLValue() ? ArrayUse::Reads : use;
    if (isDiscardedBy(parent, at > 1 ? stack[at - 2] : nullptr) || onlyTests(parent, child) ||
        isa<CXXDeleteExpr>(parent) || callsLibrary(parent, {"free"}) ||
        llvm::is_contained({"size", "empty", "clear", "reserve", "resize", "bool"},
                           methodNamedBy(parent)))
      return use;
    const auto *binary = dyn_cast<BinaryOperator>(parent);
    const bool isAssigned = binary && binary->isAssignmentOp() && binary->getLHS() == child;
    if (isAssigned && isNumber && binary->isCompoundAssignmentOp())
      use = ArrayUse::Reads;
    const bool isFilled =
        (callsLibrary(parent, {"memset", "fill", "fill_n"}) && !isNumber) ||
        (callsLibrary(parent, {"memcpy"}) && llvm::cast<CallExpr>(parent)->getArg(0) == child) ||
        llvm::is_contained({"assign", "fill"}, methodNamedBy(parent));
    if (callsLibrary(parent, {"memcpy"}) && !isFilled)
      return ArrayUse::Reads;
    if (isAssigned ? !isNumber &&
                         (binary->isCompoundAssignmentOp() || !isNewStorage(binary->getRHS(), ast))
                   : !isFilled && !leadsInto(parent, child))
      break;
  }
  return ArrayUse::Escapes;
}

} // namespace renest::sites
