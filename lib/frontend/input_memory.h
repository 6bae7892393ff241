// From the types of a nest's variables to the memory that they stand for.
#pragma once

#include "frontend/inputs.h"

#include "clang/AST/Decl.h"

namespace renest::inputs {

/// What the nest, and the functions that it calls, do with records and pointers.
struct TypeUse {
  std::set<const clang::Decl *> namedFields;
  /// Those of which a pointer reaches more than one.
  std::set<const clang::Decl *> subscripted;
  /// For a variable or member that points to `void` or bytes, the pointer that it is cast to.
  std::map<const clang::Decl *, clang::QualType> castTypes;

  clang::QualType typeOf(const clang::ValueDecl &declaration) const;
};

/// One type for each variable. Throws Refusal.
Memory memoryOf(clang::ASTContext &ast, const std::vector<Variable> &variables,
                const std::vector<clang::QualType> &types, const TypeUse &use);

} // namespace renest::inputs
