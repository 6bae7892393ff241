// From the types of a nest's variables to the memory that they stand for.
#pragma once

#include "frontend/inputs.h"

#include "clang/AST/TypeBase.h"

namespace renest::inputs {

/// What the nest, and the functions that it calls, do with records.
struct RecordUse {
  std::set<const clang::Decl *> namedFields;
  /// Those of which a pointer reaches more than one.
  std::set<const clang::Decl *> subscripted;
};

/// One type for each variable. Throws Refusal.
Memory memoryOf(clang::ASTContext &ast, const std::vector<Variable> &variables,
                const std::vector<clang::QualType> &types, const RecordUse &use);

} // namespace renest::inputs
