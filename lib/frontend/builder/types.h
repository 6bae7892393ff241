// Clang's types as the model's, and the static tests that keep them so in other builds.
#pragma once

#include "frontend/builder/surroundings.h"

#include "clang/AST/TypeBase.h"

namespace clang {
class DeclaratorDecl;
class TypeLoc;
class TypeSourceInfo;
} // namespace clang

namespace renest::builder {

enum class Container : uint8_t { None, Vector, Array, Span };

Container containerOf(clang::QualType type);
/// Of a C array, a container, a pointer or an iterator; otherwise null.
clang::QualType elementOf(clang::QualType type);
/// Of a C array or a `std::array` whose length is a constant.
std::optional<int64_t> extentOf(clang::QualType type);
/// A pointer, or the iterator of a contiguous container.
bool isPointerLike(clang::QualType type);
bool isSmartPointer(clang::QualType type);
bool isStdComplex(clang::QualType type);
bool isNumber(clang::QualType type);

class Types {
public:
  explicit Types(Surroundings &around) : around_(around) {}

  /// Throws Refusal if it is not a number that the model has.
  Type modelOf(clang::QualType type) const;
  /// Without typedefs.
  std::string spell(clang::QualType type) const;
  /// Tests the typedefs and macros in a type that the nest, or a function that it calls, spells.
  void watch(const clang::TypeSourceInfo *written);
  void watch(clang::TypeLoc written);
  /// The same for `witness`, an expression whose type those declarations decide.
  /// Returns whether another build may give it another type.
  bool watch(const std::vector<const clang::DeclaratorDecl *> &declarations,
             const std::string &witness, clang::QualType type);
  /// The same for an object that the nest makes, whose lengths the model takes as they are.
  void watchLocal(const clang::DeclaratorDecl &declaration);
  /// Tests that the macros and named constants in a constant expression keep their values.
  void pin(const clang::Stmt *constant);
  void testTypeOf(const std::string &witness, clang::QualType type);
  /// Tests what targets may choose about plain `long` and `char`.
  void testTarget(clang::QualType type);
  void addTest(const std::string &test);

  const std::vector<std::string> &tests() const { return tests_; }

private:
  /// In the order of how much is left to do.
  enum Change : uint8_t { Never, Tested, Untested };

  Change inspect(clang::TypeLoc written);
  Change inspect(const clang::TypeSourceInfo *written);
  Change inspect(const clang::DeclaratorDecl &declaration);
  void watchLengths(clang::TypeLoc written);
  void testSame(const std::string &spelling, clang::QualType type);

  Surroundings &around_;
  std::vector<std::string> tests_;
};

} // namespace renest::builder
