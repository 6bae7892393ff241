#include "frontend/input_memory.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/RecordLayout.h"
#include "clang/Basic/SourceManager.h"

namespace renest::inputs {
namespace {

using clang::QualType;

constexpr int64_t mostRows = 1 << 18;
/// For tables of tables of pointers.
constexpr int64_t nestedFanOut = 512;
constexpr int64_t usableRowBytes = 7 << 15;
constexpr int mostIndirections = 4;
/// Up to this many integers or pointers in an array are taken for a shape or for planes.
constexpr int64_t fewElements = 8;
constexpr int64_t flexibleElements = 1 << 22;

/// A part of an element.
struct Part {
  Slot slot;
  /// What stands before the name of a member: `layer->`.
  std::string prefix;
  bool isData = false;
  /// The code may use it. Other parts are only copied.
  bool isNamed = true;
  bool isInLibraryClass = false;
  int indirections = 0;

  void rename(const std::string &name) {
    slot.name = name;
    prefix = name + ".";
  }
};

class MemoryBuilder {
public:
  MemoryBuilder(clang::ASTContext &ast, const TypeUse &use) : ast(ast), use(use) {}

  Memory build(const std::vector<Variable> &variables, const std::vector<QualType> &types) {
    memory.areas.resize(variables.size());
    for (const auto &[index, variable, declared] : llvm::enumerate(variables, types)) {
      QualType type = declared.getNonReferenceType();
      const bool isArray = type->isArrayType() && !type->isConstantSizeType();
      if (isArray)
        type = ast.getBaseElementType(type);
      const bool mayMove = declared->isReferenceType() && !declared.isRestrictQualified();
      memory.areas[index] = {.name = variable.name,
                             .elementBytes = sizeOf(type),
                             .isVariable = true,
                             .isArray = isArray,
                             .kinship = mayMove ? kinshipOf(type, 1) : 0,
                             .mayMove = mayMove,
                             .root = variable.name};
      Part part{.slot = {.area = static_cast<int>(index)},
                .isData = isArray || (variable.isChanged && type->isIntegerType())};
      part.rename(variable.name + (isArray ? "[]" : ""));
      add(type, part);
    }
    llvm::sort(memory.slots, [](const Slot &a, const Slot &b) {
      return std::pair(a.area, a.offset) < std::pair(b.area, b.offset);
    });
    return std::move(memory);
  }

private:
  int64_t sizeOf(QualType type) const {
    return type->isIncompleteType()
               ? 1
               : std::max<int64_t>(ast.getTypeSizeInChars(type).getQuantity(), 1);
  }

  int kinshipOf(QualType type, int64_t rows) {
    const auto key = std::pair(type.getCanonicalType().getTypePtr(), rows);
    return kinships.try_emplace(key, kinships.size() + 1).first->second;
  }

  void add(QualType type, const Part &part) {
    type = type.getCanonicalType();
    if (const clang::ArrayType *array = ast.getAsArrayType(type)) {
      const auto *fixed = llvm::dyn_cast<clang::ConstantArrayType>(array);
      const int64_t count = fixed && !fixed->isZeroSize() ? fixed->getSExtSize() : 0;
      addArray(array->getElementType(), count, part);
    } else if (const auto *complex = type->getAs<clang::ComplexType>()) {
      addArray(complex->getElementType(), 2, part);
    } else if (const auto *vector = type->getAs<clang::VectorType>()) {
      addArray(vector->getElementType(), vector->getNumElements(), part);
    } else if (const QualType element = elementOfVector(type); !element.isNull()) {
      addPointer(Slot::Vector, element, type, part);
    } else if (const clang::RecordDecl *record = type->getAsRecordDecl()) {
      addRecord(*record, part);
    } else if (type->isPointerType() || type->isReferenceType()) {
      if (!type->isFunctionPointerType())
        addPointer(Slot::Pointer, type->getPointeeType(), type, part);
    } else if (type->isIntegralOrEnumerationType() || type->isRealFloatingType()) {
      addNumber(type, part);
    }
  }

  /// A count of 0 is for a flexible array member.
  void addArray(QualType element, int64_t count, Part part) {
    const int64_t bytes = sizeOf(element);
    Area &area = memory.areas[part.slot.area];
    if (count == 0) {
      if (area.isArray || area.rows > 1 || !part.isNamed)
        return;
      count = flexibleElements;
      area.elementBytes = std::max(area.elementBytes, part.slot.offset + count * bytes);
    }
    if (part.isNamed && count >= 2 * fewElements)
      memory.sizeLimit = std::min(memory.sizeLimit, count);
    const bool isShape =
        count <= fewElements && !part.isData && part.isNamed &&
        (element->isIntegerType() || element->isPointerType() || element->isRecordType());
    const std::string name = part.slot.name;
    if (!isShape && (part.slot.count == 1 || part.slot.stride == count * bytes)) {
      if (part.slot.count == 1)
        part.rename(name + (count == 1 ? "[0]" : "[]"));
      part.slot.count *= count;
      part.slot.stride = bytes;
      part.isData = true;
      return add(element, part);
    }
    for (int64_t index = 0; index < count; ++index, part.slot.offset += bytes) {
      part.rename(name + "[" + std::to_string(index) + "]");
      add(element, part);
    }
  }

  /// libstdc++ and libc++ both make it of three pointers.
  QualType elementOfVector(QualType type) const {
    const auto *record =
        llvm::dyn_cast_or_null<clang::ClassTemplateSpecializationDecl>(type->getAsRecordDecl());
    if (!record || !record->isInStdNamespace() || record->getName() != "vector" ||
        sizeOf(type) != 3 * sizeOf(ast.VoidPtrTy))
      return {};
    const QualType element = record->getTemplateArgs()[0].getAsType();
    return element->isBooleanType() ? QualType() : element;
  }

  void addRecord(const clang::RecordDecl &declared, const Part &whole) {
    const clang::RecordDecl *record = declared.getDefinition();
    if (!record)
      return;
    const clang::ASTRecordLayout &layout = ast.getASTRecordLayout(record);
    const auto *asClass = llvm::dyn_cast<clang::CXXRecordDecl>(record);
    if (asClass)
      for (const clang::CXXBaseSpecifier &base : asClass->bases()) {
        const clang::CXXRecordDecl *baseClass = base.getType()->getAsCXXRecordDecl();
        Part part = whole;
        part.slot.offset += (base.isVirtual() ? layout.getVBaseClassOffset(baseClass)
                                              : layout.getBaseClassOffset(baseClass))
                                .getQuantity();
        add(base.getType(), part);
      }
    const bool isLibrary = ast.getSourceManager().isInSystemHeader(record->getLocation());
    const bool isClosure = asClass && asClass->isLambda();
    const auto isNamed = [&](const clang::FieldDecl *field) {
      return use.namedFields.contains(field) || isClosure ||
             (isLibrary && record->isInStdNamespace());
    };
    const bool hasNamedField = llvm::any_of(record->fields(), isNamed);
    for (const clang::FieldDecl *field : record->fields()) {
      if (field->isBitField() || (record->isUnion() && hasNamedField && !isNamed(field)))
        continue;
      Part part = whole;
      part.slot.offset +=
          ast.toCharUnitsFromBits(layout.getFieldOffset(field->getFieldIndex())).getQuantity();
      part.isNamed &= isNamed(field);
      part.isInLibraryClass = isLibrary && record->isInStdNamespace();
      // The user never sees the member that holds the elements of a `std::array`.
      if (field->getIdentifier() && !(part.isInLibraryClass && field->getType()->isArrayType()))
        part.rename(whole.prefix + field->getName().str());
      add(use.typeOf(*field), part);
      if (record->isUnion())
        break;
    }
  }

  void addNumber(QualType type, Part part) {
    Slot &slot = part.slot;
    slot.bytes = sizeOf(type);
    const clang::CanQualType plain = type->getCanonicalTypeUnqualified();
    const bool isFloat = plain == ast.FloatTy || plain == ast.DoubleTy || plain == ast.LongDoubleTy;
    if (!isFloat && slot.bytes > 8)
      return addArray(ast.UnsignedLongLongTy, slot.bytes / 8, part);
    slot.kind = isFloat                                    ? Slot::Float
                : type->isBooleanType()                    ? Slot::Bool
                : type->isSignedIntegerOrEnumerationType() ? Slot::Signed
                                                           : Slot::Unsigned;
    // Bytes in an array are never sizes.
    if (!type->isRealFloatingType() && part.isNamed && !(part.isData && slot.bytes <= 2)) {
      const bool isSigned = slot.kind == Slot::Signed;
      const int64_t most =
          slot.kind == Slot::Bool
              ? 1
              : std::min<uint64_t>(llvm::maxUIntN(8 * slot.bytes - isSigned), INT32_MAX);
      slot.knob = addKnob({slot.name, part.isData, isSigned ? -most : 0, most});
    }
    addSlot(slot);
  }

  void addPointer(Slot::Kind kind, QualType pointee, QualType type, const Part &pointer) {
    if (!pointer.isNamed || pointer.indirections == mostIndirections)
      return;
    const bool isVector = kind == Slot::Vector;
    QualType element = isVector ? pointee : ast.getBaseElementType(pointee);
    if (element->isIncompleteType())
      element = ast.UnsignedCharTy;
    for (QualType row = pointee; const clang::ArrayType *array = ast.getAsArrayType(row);
         row = array->getElementType())
      if (const auto *fixed = llvm::dyn_cast<clang::ConstantArrayType>(array);
          fixed && fixed->getSExtSize() >= 2 * fewElements)
        memory.sizeLimit = std::min(memory.sizeLimit, fixed->getSExtSize());
    const clang::RecordDecl *record = element->getAsRecordDecl();
    const Area &from = memory.areas[pointer.slot.area];
    const int64_t fanOut =
        !from.isArray ? pointer.slot.count
        : from.rows > 1 || element->isPointerType() || !elementOfVector(element).isNull()
            ? nestedFanOut
            : mostRows;
    Area area{.name = pointer.slot.name,
              .elementBytes = sizeOf(element),
              .fanOut = fanOut,
              .rows = std::min(from.rows * fanOut, mostRows),
              .isArray = isVector || pointee->isArrayType() ||
                         (!type->isReferenceType() &&
                          (!record || use.subscripted.contains(record->getCanonicalDecl()))),
              .mayMove = !isVector && !pointer.isInLibraryClass && !type.isRestrictQualified(),
              .root = from.root};
    area.kinship = type.isRestrictQualified() ? 0 : kinshipOf(element, area.rows);
    Slot slot = pointer.slot;
    slot.kind = kind;
    slot.bytes = isVector ? sizeOf(type) : sizeOf(ast.VoidPtrTy);
    slot.target = static_cast<int>(memory.areas.size());
    if (isVector) {
      const bool holdsRows = !elementOfVector(element).isNull();
      const int64_t most = area.rows > 1 ? usableRowBytes / area.elementBytes
                           : holdsRows   ? mostRows
                                         : INT32_MAX;
      area.lengthKnob = slot.knob = addKnob({slot.name + ".size()", false, 0, most});
    }
    memory.areas.push_back(area);
    addSlot(slot);

    Part part{.slot = {.area = slot.target},
              .isData = area.isArray || pointer.isData,
              .indirections = pointer.indirections + 1};
    part.rename(slot.name + (area.isArray ? "[]" : ""));
    if (!area.isArray && type->isPointerType())
      part.prefix = slot.name == "this" ? "" : slot.name + "->";
    add(element, part);
  }

  int addKnob(const Knob &knob) {
    memory.knobs.push_back(knob);
    return static_cast<int>(memory.knobs.size()) - 1;
  }

  void addSlot(Slot slot) {
    constexpr size_t farTooMany = 100'000;
    if (memory.slots.size() == farTooMany)
      throw Refusal("its data have too many parts");
    if (slot.count == 1)
      slot.stride = slot.bytes;
    memory.slots.push_back(std::move(slot));
  }

  clang::ASTContext &ast;
  const TypeUse &use;
  Memory memory;
  std::map<std::pair<const clang::Type *, int64_t>, int> kinships;
};

} // namespace

QualType TypeUse::typeOf(const clang::ValueDecl &declaration) const {
  const QualType own = declaration.getType();
  const auto cast = castTypes.find(&declaration);
  return cast == castTypes.end() || own->isReferenceType()
             ? own
             : cast->second.withCVRQualifiers(own.getCVRQualifiers());
}

Memory memoryOf(clang::ASTContext &ast, const std::vector<Variable> &variables,
                const std::vector<QualType> &types, const TypeUse &use) {
  return MemoryBuilder(ast, use).build(variables, types);
}

} // namespace renest::inputs
