// The declarations that a piece of code names.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace clang {
class Decl;
class Stmt;
class ValueDecl;
class VarDecl;
} // namespace clang

namespace renest::sites {

/// Variables, members, enumerators, functions and constructors, each once.
std::vector<const clang::ValueDecl *> namedIn(const std::vector<const clang::Stmt *> &statements);

/// The locals that are declared before the statements, and that they assign in whole or in part.
std::vector<const clang::VarDecl *>
assignedOuterLocals(const std::vector<const clang::Stmt *> &statements);

using Counts = std::map<const clang::Decl *, int>;

/// For each variable in a statement.
struct UseCounts {
  explicit UseCounts(const clang::Stmt &statement);

  /// How often it is read or its address taken, other than in loops that first set it.
  Counts loose;
  /// How often a pointer to it is made or, if it is `restrict`, a copy of it.
  Counts escapes;
};

/// Equal for two copies of the same statements only if all their expressions have the same types.
std::string typesIn(const std::vector<const clang::Stmt *> &statements);

} // namespace renest::sites
