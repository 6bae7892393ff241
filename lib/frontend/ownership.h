// What one use of a local array, or of the pointer or container that owns one, does with it.
#pragma once

#include "llvm/ADT/ArrayRef.h"

namespace clang {
class Stmt;
class VarDecl;
} // namespace clang

namespace renest::sites {

/// Whether the variable starts as the only way to an array of numbers, or with no array yet.
bool ownsArray(const clang::VarDecl &variable);

enum class ArrayUse : uint8_t {
  Blind,   ///< stores, allocates, frees or measures
  Reads,   ///< loads elements, and keeps no way to them
  Escapes, ///< anything else
};

/// The last node of the stack names such a variable, and each other is the parent of the next.
ArrayUse arrayUseOf(llvm::ArrayRef<const clang::Stmt *> stack);

} // namespace renest::sites
