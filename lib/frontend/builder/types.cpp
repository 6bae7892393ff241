#include "frontend/builder/types.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/TypeLoc.h"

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
    for (unsigned at = 0; at < specialization.getNumArgs(); ++at)
      change = std::max(change, inspect(specialization.getArgLoc(at).getTypeSourceInfo()));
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
void Types::watch(TypeLoc written) { inspect(written); }

bool Types::watch(const std::vector<const DeclaratorDecl *> &declarations,
                  const std::string &witness, QualType type) {
  Change change = Never;
  for (const DeclaratorDecl *declaration : declarations)
    change = std::max({change, inspect(declaration->getTypeSourceInfo()),
                       around_.isFromIncluder(*declaration) ? Untested : Never});
  if (change == Untested)
    testTypeOf(witness, type);
  return change != Never;
}

} // namespace renest::builder
