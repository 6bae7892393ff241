#include "frontend/builder/types.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/TypeLoc.h"
#include "llvm/ADT/StringExtras.h"

namespace renest::builder {
using namespace clang;
namespace {

const ClassTemplateSpecializationDecl *specializationOf(QualType type) {
  return dyn_cast_or_null<ClassTemplateSpecializationDecl>(type->getAsCXXRecordDecl());
}

bool isStd(QualType type, StringRef name) {
  const auto *record = specializationOf(type);
  return record && record->isInStdNamespace() && record->getName() == name;
}

QualType firstArgument(QualType type) {
  return specializationOf(type)->getTemplateArgs()[0].getAsType();
}

bool isIterator(QualType type) {
  const auto *record = specializationOf(type);
  return record &&
         (record->getName() == "__normal_iterator" || record->getName() == "__wrap_iter") &&
         firstArgument(type)->isPointerType();
}

} // namespace

Container containerOf(QualType type) {
  if (isStd(type, "vector"))
    return firstArgument(type)->isBooleanType() ? Container::None : Container::Vector;
  if (isStd(type, "array"))
    return Container::Array;
  return isStd(type, "span") ? Container::Span : Container::None;
}

QualType elementOf(QualType type) {
  if (const ArrayType *array = type->getAsArrayTypeUnsafe())
    return array->getElementType().withCVRQualifiers(type.getCVRQualifiers());
  if (containerOf(type) != Container::None)
    return firstArgument(type);
  return (isIterator(type) ? firstArgument(type) : type)->getPointeeType();
}

std::optional<int64_t> extentOf(QualType type) {
  if (const auto *array = dyn_cast_or_null<ConstantArrayType>(type->getAsArrayTypeUnsafe()))
    return array->getSExtSize();
  if (containerOf(type) == Container::Array)
    return specializationOf(type)->getTemplateArgs()[1].getAsIntegral().getExtValue();
  return {};
}

bool isPointerLike(QualType type) {
  return type->isPointerType() || type->isNullPtrType() || isIterator(type);
}

bool isSmartPointer(QualType type) {
  return isStd(type, "unique_ptr") || isStd(type, "shared_ptr");
}

bool isStdComplex(QualType type) {
  return isStd(type, "complex") && firstArgument(type)->isRealFloatingType();
}

bool isNumber(QualType type) {
  return type->isArithmeticType() || type->isEnumeralType() || isStdComplex(type);
}

std::string Types::spell(QualType type) const {
  PrintingPolicy policy = around_.ast.getPrintingPolicy();
  policy.SuppressUnwrittenScope = true;
  return type.getCanonicalType().getAsString(policy);
}

Type Types::modelOf(QualType type) const {
  if (type.isVolatileQualified())
    throw Refusal("a `volatile` object must be accessed exactly as written");
  if (type->isAtomicType())
    throw Refusal("an atomic object must be accessed exactly as written");
  if (type->isBooleanType())
    return Type::boolean();
  if (isNumber(type) && !type->isIncompleteType()) {
    const auto bytes = static_cast<int>(around_.ast.getTypeSizeInChars(type).getQuantity());
    if (type->isIntegralOrEnumerationType() && !type->isBitIntType() && bytes <= 8)
      return Type::integer(bytes, type->isSignedIntegerOrEnumerationType());
    if (type->isSpecificBuiltinType(BuiltinType::Float) ||
        type->isSpecificBuiltinType(BuiltinType::Double))
      return Type::floating(bytes);
    if (type->isSpecificBuiltinType(BuiltinType::LongDouble) || type->isComplexType() ||
        isStdComplex(type))
      return {Type::Opaque, bytes, spell(type.getCanonicalType().getUnqualifiedType())};
  }
  throw Refusal("renest does not compute with values of type `" +
                type.getUnqualifiedType().getAsString(around_.ast.getPrintingPolicy()) + "`");
}

void Types::addTest(const std::string &test) {
  if (!llvm::is_contained(tests_, test))
    tests_.push_back(test);
}

void Types::testSame(const std::string &spelling, QualType type) {
  if (!type->isEnumeralType())
    addTest((around_.isCxx() ? "__is_same(" : "__builtin_types_compatible_p(") + spelling + ", " +
            spell(type) + ")");
}

void Types::testTypeOf(const std::string &witness, QualType type) {
  // C's test ignores qualifiers. In C++, adding one to both sides has that effect.
  const QualType plain = type.getCanonicalType().getUnqualifiedType();
  testSame((around_.isCxx() ? "const __typeof__(" : "__typeof__(") + witness + ")",
           around_.isCxx() ? plain.withConst() : plain);
}

void Types::testTarget(QualType type) {
  if (type->isSpecificBuiltinType(BuiltinType::Long) ||
      type->isSpecificBuiltinType(BuiltinType::ULong))
    addTest("sizeof(long) == " + std::to_string(modelOf(type.getUnqualifiedType()).bytes));
  if (type->isSpecificBuiltinType(BuiltinType::Char_S))
    addTest("'\\377' < 0");
  if (type->isSpecificBuiltinType(BuiltinType::Char_U))
    addTest("'\\377' > 0");
}

void Types::pin(const Stmt *constant) {
  const auto *expr = dyn_cast_or_null<clang::Expr>(constant);
  if (!expr || expr->isValueDependent())
    return;
  const auto macro = around_.macroAt(expr->getSourceRange());
  const auto *reference = dyn_cast<DeclRefExpr>(expr);
  if (reference)
    around_.noteUse(*reference->getDecl());
  const auto text = macro       ? "(" + macro->text + ")"
                    : reference ? around_.nameOf(*reference->getDecl())
                                : std::nullopt;
  clang::Expr::EvalResult result;
  if (text && (!macro || macro->name == macro->text) && expr->EvaluateAsInt(result, around_.ast)) {
    const bool isEnumerator = around_.isCxx() && expr->getType()->isEnumeralType();
    addTest((isEnumerator ? "static_cast<long long>(" + *text + ")" : *text) +
            " == " + llvm::toString(result.Val.getInt(), 10));
    around_.provenance.keptAsText.push_back(expr->getSourceRange());
    return;
  }
  if (const auto *variable = reference ? dyn_cast<VarDecl>(reference->getDecl()) : nullptr;
      variable && !isa<ParmVarDecl>(variable) && variable->getType().isConstQualified())
    pin(variable->getAnyInitializer());
  if (const auto *enumerator =
          reference ? dyn_cast<EnumConstantDecl>(reference->getDecl()) : nullptr)
    pin(enumerator->getInitExpr());
  for (const Stmt *child : expr->children())
    pin(child);
}

void Types::watchLengths(TypeLoc written) {
  if (!written || elementOf(written.getType()).isNull() || isPointerLike(written.getType()))
    return;
  if (const auto array = written.getAs<ArrayTypeLoc>())
    pin(array.getSizeExpr());
  const auto specialization = written.getAs<TemplateSpecializationTypeLoc>();
  const auto *alias = dyn_cast<TypedefType>(written.getType());
  for (unsigned at = 0; specialization && at < specialization.getNumArgs(); ++at) {
    const TemplateArgumentLoc argument = specialization.getArgLoc(at);
    if (argument.getArgument().getKind() == TemplateArgument::Expression)
      pin(argument.getSourceExpression());
    else if (const TypeSourceInfo *inner = argument.getTypeSourceInfo())
      watchLengths(inner->getTypeLoc());
  }
  const TypeSourceInfo *aliased = alias ? alias->getDecl()->getTypeSourceInfo() : nullptr;
  watchLengths(aliased && !written.getNextTypeLoc() ? aliased->getTypeLoc()
                                                    : written.getNextTypeLoc());
}

Types::Change Types::inspect(const TypeSourceInfo *written) {
  return written ? inspect(written->getTypeLoc()) : Never;
}

Types::Change Types::inspect(TypeLoc written) {
  if (written.getType()->isFunctionType())
    return Never;
  if (const TypeLoc inner = written.getNextTypeLoc())
    return inspect(inner);
  const QualType type = written.getType();
  if (const auto macro = around_.macroAt(written.getSourceRange()); macro && !macro->isFromSystem) {
    if (!isNumber(type) || macro->name != macro->text)
      return Untested;
    testSame(macro->name, type);
    return Tested;
  }
  // The caller of buildRegion tests the arguments of the nest's own template.
  if (isa<SubstTemplateTypeParmType>(type)) {
    if (!type->getAs<TypedefType>())
      testTarget(type);
    return Tested;
  }
  if (const auto specialization = written.getAs<TemplateSpecializationTypeLoc>()) {
    Change change = Never;
    for (unsigned at = 0; at < specialization.getNumArgs(); ++at) {
      const TemplateArgumentLoc argument = specialization.getArgLoc(at);
      change = std::max(change, inspect(argument.getTypeSourceInfo()));
      // Its member functions are seen through with this value in them.
      if (argument.getArgument().getKind() == TemplateArgument::Expression &&
          containerOf(type) == Container::None)
        pin(argument.getSourceExpression());
    }
    return change;
  }
  if (isa<AutoType, DecltypeType, TypeOfExprType, DeducedTemplateSpecializationType>(type))
    return Untested;
  const auto *alias = type->getAs<TypedefType>();
  if (!alias) {
    testTarget(type);
    return Never;
  }
  const TypedefNameDecl &declaration = *alias->getDecl();
  if (around_.isInSystemHeader(declaration))
    return Never;
  around_.noteUse(declaration);
  const auto name = isNumber(type) ? around_.nameOf(declaration) : std::nullopt;
  if (!name)
    return inspect(declaration.getTypeSourceInfo());
  testSame(*name, declaration.getUnderlyingType());
  if (!declaration.getUnderlyingType()->getAs<TypedefType>())
    testTarget(type);
  return Tested;
}

void Types::watch(const TypeSourceInfo *written) { inspect(written); }

void Types::watchLocal(const DeclaratorDecl &declaration) {
  const TypeSourceInfo *written = declaration.getTypeSourceInfo();
  inspect(written);
  if (written && !declaration.getType()->isPointerType())
    watchLengths(written->getTypeLoc());
}

Types::Change Types::inspect(const DeclaratorDecl &declaration) {
  const auto *variable = dyn_cast<VarDecl>(&declaration);
  // A deduced class takes its template arguments from whatever the initializer names.
  if (variable && variable->getType()->getContainedDeducedType() &&
      variable->getType().getNonReferenceType()->getPointeeOrArrayElementType()->isRecordType())
    containsNode<Stmt>(variable->getInit(), [&](const Stmt *node) {
      const auto *reference = dyn_cast<DeclRefExpr>(node);
      const auto *member = dyn_cast<MemberExpr>(node);
      const ValueDecl *named = reference ? reference->getDecl()
                               : member  ? member->getMemberDecl()
                                         : nullptr;
      if (const auto *function = dyn_cast_or_null<FunctionDecl>(named);
          function && function->getFunctionTypeLoc())
        inspect(function->getFunctionTypeLoc().getReturnLoc());
      else if (isa_and_nonnull<DeclaratorDecl>(named) && named != variable)
        inspect(*cast<DeclaratorDecl>(named));
      else if (const auto *temporary = dyn_cast<CXXTemporaryObjectExpr>(node))
        inspect(temporary->getTypeSourceInfo());
      return false;
    });
  const Change change = inspect(declaration.getTypeSourceInfo());
  return around_.isFromIncluder(declaration) ? Untested : change;
}
void Types::watch(TypeLoc written) { inspect(written); }

bool Types::watch(const std::vector<const DeclaratorDecl *> &declarations,
                  const std::string &witness, QualType type) {
  Change change = Never;
  for (const DeclaratorDecl *declaration : declarations)
    change = std::max(change, inspect(*declaration));
  if (change == Untested)
    testTypeOf(witness, type);
  return change != Never;
}

} // namespace renest::builder
