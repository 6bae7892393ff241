#include "frontend/builder/constants.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/ExprCXX.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Lex/Lexer.h"
#include "llvm/Support/Regex.h"

namespace renest::builder {
using namespace clang;
namespace {

APValue evaluated(const clang::Expr &expr, const ASTContext &ast) {
  clang::Expr::EvalResult result;
  const bool isKnown = expr.EvaluateAsRValue(result, ast) && !result.HasSideEffects;
  return isKnown ? result.Val : APValue();
}

bool isSameEverywhere(const MacroUse &macro) {
  static const llvm::Regex limits("^(U?INT[0-9]*_(MAX|MIN)|SIZE_MAX|true|false)$");
  return macro.isFromSystem && limits.match(macro.name);
}

} // namespace

ExprPtr Constants::literal(const APValue &value, QualType type) const {
  const Type model = types_.modelOf(type);
  if (value.isInt())
    return integerLiteral(value.getInt().isSigned() ? Wide(value.getInt().getSExtValue())
                                                    : Wide(value.getInt().getZExtValue()),
                          model);
  if (value.isFloat() && model.kind == Type::Float)
    return floatLiteral(value.getFloat().convertToDouble(), model);
  if (!value.isFloat() || !value.getFloat().isFinite())
    throw Refusal("renest cannot spell this constant; give it a variable above the nest");
  llvm::SmallString<48> digits;
  value.getFloat().toString(digits, 0, 0);
  return makeLiteral("(" + digits.str().str() + "L)", model);
}

ExprPtr Constants::zero(QualType type) const {
  return convert(types_.modelOf(type), integerLiteral(0, Type::integer()));
}

void Constants::refuseIfPositional(const Stmt &part) const {
  const SourceManager &sources = around_.ast.getSourceManager();
  SourceLocation location = part.getBeginLoc();
  if (!isa<IntegerLiteral>(part) || !location.isMacroID())
    return;
  while (sources.isMacroArgExpansion(location))
    location = sources.getImmediateSpellingLoc(location);
  if (!location.isMacroID())
    return;
  const auto name = around_.textOf(
      sources.getSpellingLoc(sources.getImmediateExpansionRange(location).getBegin()));
  if (name == "__LINE__" || name == "__COUNTER__")
    throw Refusal("`" + *name + "` would have another value once lines are inserted");
}

ExprPtr Constants::folded(const clang::Expr &expr) {
  refuseIfPositional(expr);
  if (isa<IntegerLiteral>(expr) && !expr.getBeginLoc().isMacroID())
    types_.testTarget(expr.getType());
  return literal(evaluated(expr, around_.ast), expr.getType());
}

ExprPtr Constants::kept(const std::string &name, std::string text, QualType type,
                        const APValue &value, bool isRetypable) {
  const Type model = types_.modelOf(type);
  if (type->isEnumeralType() && around_.isCxx())
    text = "static_cast<" + model.str() + ">(" + text + ")";
  return memory_.constant({.name = name,
                           .text = text,
                           .type = model,
                           .isRetypable = isRetypable,
                           .hint = value.isInt() ? value.getInt().tryExtValue() : std::nullopt});
}

ExprPtr Constants::keptExpression(const std::string &name, const std::string &text,
                                  const clang::Expr &expr, bool isRetypable) {
  around_.provenance.keptAsText.push_back(expr.getSourceRange());
  return kept(name, text, expr.getType(), evaluated(expr, around_.ast), isRetypable);
}

bool Constants::isCopyable(const Stmt &part, bool isEvaluated) const {
  refuseIfPositional(part);
  if (const auto *reference = dyn_cast<DeclRefExpr>(&part)) {
    const ValueDecl &declaration = *reference->getDecl();
    if (const auto *function = dyn_cast<FunctionDecl>(&declaration))
      return function->getBuiltinID() != 0;
    around_.noteUse(declaration);
    if (around_.isInNest(declaration.getLocation()) ||
        (!around_.isInNest(reference->getLocation()) &&
         (reference->hasQualifier() || !around_.isVisible(declaration))))
      return false;
    const auto *variable = dyn_cast<VarDecl>(&declaration);
    if (!variable || !isEvaluated)
      return true;
    const Usage::Facts facts = around_.usage.of(*variable);
    return isNumber(variable->getType()) && !variable->getType().isVolatileQualified() &&
           (variable->getType().isConstQualified() || (!facts.isExposed && !facts.isChangedInNest));
  }
  if (const auto *size = dyn_cast<UnaryExprOrTypeTraitExpr>(&part)) {
    const QualType type = size->getTypeOfArgument();
    if (type->isVariablyModifiedType())
      return false;
    if (!size->isArgumentType())
      return isCopyable(*size->getArgumentExpr(), false);
  }
  const auto *cast = dyn_cast<ExplicitCastExpr>(&part);
  const auto *size = dyn_cast<UnaryExprOrTypeTraitExpr>(&part);
  if (cast || size) {
    const QualType type = cast ? cast->getTypeAsWritten() : size->getArgumentType();
    const auto *alias = dyn_cast<TypedefType>(type);
    const bool isInNest = around_.isInNest(part.getBeginLoc());
    const bool isNameable =
        alias ? (isInNest ? !around_.isInNest(alias->getDecl()->getLocation())
                          : around_.isVisible(*alias->getDecl()))
              : isa<BuiltinType>(type) || (isInNest && isa<SubstTemplateTypeParmType>(type));
    // A C cast would draw a second warning in C++.
    if (!isNameable || (around_.isCxx() && isa<CStyleCastExpr>(part)))
      return false;
  } else if (isa<SubstNonTypeTemplateParmExpr>(part)) {
    return around_.isInNest(part.getBeginLoc());
  } else if (isEvaluated) {
    const auto *binary = dyn_cast<BinaryOperator>(&part);
    const auto *unary = dyn_cast<UnaryOperator>(&part);
    // What may trap or overflow stays where the original evaluates it, unless it is a constant.
    const bool computes =
        (binary && !binary->isAssignmentOp()) || isa<CallExpr>(part) ||
        (unary && (unary->isArithmeticOp() || unary->getOpcode() == UO_Extension));
    if (computes ? !evaluated(*llvm::cast<clang::Expr>(&part), around_.ast).hasValue()
                 : !isa<IntegerLiteral, FloatingLiteral, CharacterLiteral, ImaginaryLiteral,
                        clang::StringLiteral, CXXBoolLiteralExpr, ParenExpr, ImplicitCastExpr,
                        ConditionalOperator, ConstantExpr>(part))
      return false;
  }
  return llvm::all_of(part.children(),
                      [&](const Stmt *child) { return !child || isCopyable(*child, isEvaluated); });
}

ExprPtr Constants::macro(const clang::Expr &expr) {
  const auto *cast = dyn_cast<ImplicitCastExpr>(&expr);
  if (cast && cast->getCastKind() != CK_LValueToRValue)
    return nullptr;
  const auto use = around_.macroAt(expr.getSourceRange());
  if (!use || !isCopyable(expr, true))
    return nullptr;
  if (isSameEverywhere(*use))
    return literal(evaluated(expr, around_.ast), expr.getType());
  if (!use->isFromSystem || expr.getType()->isIntegerType())
    types_.testTypeOf(use->text, expr.getType());
  return keptExpression(use->name, "(" + use->text + ")", expr, !use->isFromSystem);
}

bool Constants::mayChange(const Stmt *part) {
  bool changes = false;
  // No early exit, so that every constant on the way is noted.
  containsNode(part, [&](const Stmt *node) {
    const auto *reference = dyn_cast<DeclRefExpr>(node);
    changes |= node->getBeginLoc().isMacroID() || node->getEndLoc().isMacroID() ||
               isa<SubstNonTypeTemplateParmExpr, UnaryExprOrTypeTraitExpr, CallExpr>(node) ||
               (reference && mayChange(*reference->getDecl()));
    return false;
  });
  return changes;
}

bool Constants::mayChange(const ValueDecl &constant) {
  around_.noteUse(constant);
  if (const auto *variable = dyn_cast<VarDecl>(&constant))
    return !variable->isUsableInConstantExpressions(around_.ast) ||
           variable->getTemplateInstantiationPattern() || mayChange(variable->getAnyInitializer());
  const auto *enumeration = dyn_cast<EnumDecl>(constant.getDeclContext());
  if (!enumeration)
    return true;
  const auto &enumerator = cast<EnumConstantDecl>(constant);
  // One without a value of its own counts on from those before it, which `#if` may choose.
  return enumeration->getTemplateInstantiationPattern() || !enumerator.getInitExpr() ||
         mayChange(enumerator.getInitExpr());
}

ExprPtr Constants::named(const ValueDecl &declaration, const APValue &value) {
  const bool keepsName = mayChange(declaration) || !value.isInt();
  const auto text = keepsName ? around_.nameOf(declaration) : std::nullopt;
  const auto *variable = dyn_cast<VarDecl>(&declaration);
  if (text)
    return kept(declaration.getNameAsString(), *text, declaration.getType(), value,
                variable && types_.watch({variable}, *text, variable->getType()));
  if (variable)
    types_.watch(variable->getTypeSourceInfo());
  return literal(value, declaration.getType());
}

ExprPtr Constants::valueOf(const VarDecl &variable) {
  const QualType type = variable.getType();
  const VarDecl *definition = nullptr;
  if (!type.isConstQualified() || type.isVolatileQualified() || isa<ParmVarDecl>(variable) ||
      !(type->isRealType() || type->isEnumeralType()) || variable.isWeak())
    return nullptr;
  const clang::Expr *initializer = variable.getAnyInitializer(definition);
  if (!initializer || initializer->isValueDependent())
    return nullptr;
  const APValue value = evaluated(*initializer, around_.ast);
  return value.isInt() || value.isFloat() ? named(variable, value) : nullptr;
}

ExprPtr Constants::valueOf(const clang::Expr &expr) {
  if (!expr.isPRValue() || !isNumber(expr.getType()))
    return nullptr;
  if (ExprPtr value = macro(expr))
    return value;
  if (isa<IntegerLiteral, FloatingLiteral, CharacterLiteral, CXXBoolLiteralExpr>(expr))
    return folded(expr);
  if (const auto *reference = dyn_cast<DeclRefExpr>(&expr)) {
    around_.noteName(*reference);
    return named(*reference->getDecl(), evaluated(expr, around_.ast));
  }
  const auto *size = dyn_cast<UnaryExprOrTypeTraitExpr>(&expr);
  if (!size && !isa<SubstNonTypeTemplateParmExpr>(expr))
    return nullptr;
  const auto text = around_.textOf(expr.getSourceRange());
  const bool canKeep = text && !expr.getBeginLoc().isMacroID() && isCopyable(expr, true);
  if (!size)
    return canKeep ? keptExpression(*text, *text, expr, false) : folded(expr);
  const QualType type = size->getTypeOfArgument();
  if (canKeep && !type->isRealType())
    return keptExpression("size", "(" + *text + ")", expr, false);
  // The types and lengths of what the nest declares have their own tests.
  const auto *reference = size->isArgumentType()
                              ? nullptr
                              : dyn_cast<DeclRefExpr>(size->getArgumentExpr()->IgnoreParens());
  if (!type->isRealType() && !(reference && type->isConstantArrayType() &&
                               around_.isInNest(reference->getDecl()->getLocation())))
    throw Refusal(around_.quote(expr.getSourceRange()) +
                  " may differ in another build; give it a variable above the nest");
  ExprPtr value = folded(expr);
  if (size->isArgumentType())
    types_.watch(size->getArgumentTypeInfo());
  else if (canKeep)
    types_.addTest(*text + " == " + value->text);
  return value;
}

} // namespace renest::builder
