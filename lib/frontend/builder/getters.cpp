// The bodies are matched by their syntax, since a template's unused members have no other.
#include "frontend/builder/getters.h"

#include "frontend/builder/types.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/ExprCXX.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

namespace renest::builder {
using namespace clang;
namespace {

/// The object of `object.name`, or null.
const clang::Expr *objectOf(const clang::Expr *expr, StringRef name) {
  expr = expr->IgnoreParenImpCasts();
  if (const auto *member = dyn_cast<MemberExpr>(expr))
    return member->getMemberDecl()->getNameAsString() == name ? member->getBase() : nullptr;
  const auto *member = dyn_cast<CXXDependentScopeMemberExpr>(expr);
  const bool matches =
      member && !member->isImplicitAccess() && member->getMember().getAsString() == name;
  return matches ? member->getBase() : nullptr;
}

bool namesField(const clang::Expr *expr, const FieldDecl &field) {
  const clang::Expr *object = expr ? objectOf(expr, field.getName()) : nullptr;
  return object && isa<CXXThisExpr>(object->IgnoreParenImpCasts());
}

bool callsOnField(const clang::Expr *expr, StringRef name, const FieldDecl &field) {
  const auto *call = dyn_cast<CallExpr>(expr);
  return call && call->getNumArgs() == 0 && namesField(objectOf(call->getCallee(), name), field);
}

bool isZeroWithZeroArguments(const clang::Expr *expr) {
  expr = expr->IgnoreParenCasts();
  if (const auto *binary = dyn_cast<BinaryOperator>(expr)) {
    const bool left = isZeroWithZeroArguments(binary->getLHS());
    const bool right = isZeroWithZeroArguments(binary->getRHS());
    return binary->getOpcode() == BO_Mul ? left || right : binary->isAdditiveOp() && left && right;
  }
  if (const auto *literal = dyn_cast<IntegerLiteral>(expr))
    return literal->getValue().isZero();
  const auto *reference = dyn_cast<DeclRefExpr>(expr);
  return reference && isa<ParmVarDecl>(reference->getDecl());
}

bool isFirstElement(const clang::Expr *expr, const FieldDecl &field) {
  expr = expr->IgnoreParenImpCasts();
  if (const auto *subscript = dyn_cast<ArraySubscriptExpr>(expr))
    return namesField(subscript->getLHS(), field) && isZeroWithZeroArguments(subscript->getRHS());
  const auto *call = dyn_cast<CXXOperatorCallExpr>(expr);
  return call && call->getOperator() == OO_Subscript && call->getNumArgs() == 2 &&
         namesField(call->getArg(0), field) && isZeroWithZeroArguments(call->getArg(1));
}

/// A pointer to the first element, when all arguments are zero.
bool isData(const clang::Expr *expr, const FieldDecl &field) {
  expr = expr->IgnoreParenImpCasts();
  if (const auto *sum = dyn_cast<BinaryOperator>(expr))
    return sum->getOpcode() == BO_Add && isData(sum->getLHS(), field) &&
           isZeroWithZeroArguments(sum->getRHS());
  if (const auto *address = dyn_cast<UnaryOperator>(expr))
    return address->getOpcode() == UO_AddrOf && isFirstElement(address->getSubExpr(), field);
  return namesField(expr, field) || callsOnField(expr, "data", field);
}

/// An assertion that holds for zero arguments if it holds for any that are in range.
bool assertsUpperBounds(const Surroundings &around, const Stmt *statement) {
  const auto macro = around.macroAt(statement->getSourceRange());
  if (!macro || macro->name != "assert")
    return false;
  static const llvm::Regex bounds(
      R"(^assert ?\(( ?(&&)? ?([A-Za-z_0-9]+ ?(< ?[A-Za-z_0-9]+(\(\))?|>= ?0)|0 ?<= ?[A-Za-z_0-9]+))+\)$)");
  return bounds.match(macro->text);
}

const clang::Expr *returnedBy(const Surroundings &around, const CXXMethodDecl &method) {
  const FunctionDecl *pattern = method.getTemplateInstantiationPattern();
  const auto *body = dyn_cast_or_null<CompoundStmt>((pattern ? pattern : &method)->getBody());
  if (!body || body->body_empty() || method.isVirtual() || method.isStatic() ||
      method.getRefQualifier() == RQ_RValue)
    return nullptr;
  for (const Stmt *statement : llvm::drop_end(body->body()))
    if (method.param_empty() || !assertsUpperBounds(around, statement))
      return nullptr;
  const auto *result = dyn_cast<ReturnStmt>(body->body_back());
  const bool changes =
      containsNode<Stmt>(result, [](const Stmt *node) { return assignedBy(*node); });
  if (!result || !result->getRetValue() || changes)
    return nullptr;
  return result->getRetValue()->IgnoreParenImpCasts();
}

std::optional<Getter> asGetter(const Surroundings &around, const CXXMethodDecl &method,
                               const FieldDecl &field) {
  const clang::Expr *returned = returnedBy(around, method);
  if (!returned || isa<CXXConversionDecl>(method) ||
      !llvm::all_of(method.parameters(),
                    [](const ParmVarDecl *each) { return each->getType()->isIntegerType(); }))
    return {};
  const std::vector<std::string> zeros(method.getNumParams(), "0");
  const std::string call = method.getNameAsString() + "(" + llvm::join(zeros, ", ") + ")";
  const QualType result = method.getReturnType().getNonReferenceType();
  const bool isReference = method.getReturnType()->isLValueReferenceType();
  const QualType member = field.getType().getNonReferenceType();
  const QualType element = elementOf(member);
  const auto isSame = [&](QualType a, QualType b) {
    return !b.isNull() && around.ast.hasSameUnqualifiedType(a, b);
  };
  if (zeros.empty() && namesField(returned, field) && isSame(result, member) &&
      (isReference || member->isScalarType()))
    return Getter{call};
  if (zeros.empty() && callsOnField(returned, "size", field) &&
      isSame(result, around.ast.getSizeType()))
    return Getter{call, Aspect::Size};
  if (result->isPointerType() && isSame(result->getPointeeType(), element) &&
      isData(returned, field))
    return Getter{call, Aspect::Data};
  if (isReference && isSame(result, element) && isFirstElement(returned, field))
    return Getter{call, Aspect::Data, true};
  return {};
}

} // namespace

std::optional<Getter> findGetter(Surroundings &around, const CXXRecordDecl &object, bool isConst,
                                 const FieldDecl &field, Aspect wanted) {
  const auto methods = cast<CXXRecordDecl>(field.getParent())->methods();
  const auto rank = [](const Getter &getter) {
    return getter.gives == Aspect::Whole ? 0 : getter.isProbe ? 2 : 1;
  };
  std::optional<Getter> best;
  std::vector<const FunctionDecl *> bestOverloads;
  for (const CXXMethodDecl *method : methods) {
    const auto getter = asGetter(around, *method, field);
    if (!getter || (getter->gives != Aspect::Whole && getter->gives != wanted) ||
        (isConst && !method->isConst()) || (best && rank(*best) <= rank(*getter)))
      continue;
    // Whichever overload the call picks must do the same.
    std::vector<const FunctionDecl *> overloads;
    const bool agree = llvm::all_of(methods, [&](const CXXMethodDecl *other) {
      if (other->getDeclName() != method->getDeclName() ||
          other->getNumParams() != method->getNumParams() || (isConst && !other->isConst()) ||
          (!isConst && other->isConst() && !method->isConst()))
        return true;
      overloads.push_back(other);
      const auto same = asGetter(around, *other, field);
      return same && rank(*same) == rank(*getter) && around.canName(object, *other);
    });
    if (agree) {
      best = getter;
      bestOverloads = overloads;
    }
  }
  for (const FunctionDecl *overload : bestOverloads) {
    const FunctionDecl *pattern = overload->getTemplateInstantiationPattern();
    around.noteInlined(*(pattern ? pattern : overload)->getDefinition());
  }
  return best;
}

} // namespace renest::builder
