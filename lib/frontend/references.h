// The declarations that a piece of code names.
#pragma once

#include <string>
#include <vector>

namespace clang {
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

/// How often the variable is read or its address taken, other than in loops that first set it.
int countLooseUses(const clang::Stmt &statement, const clang::VarDecl &variable);

/// How often a pointer to the variable is made or, if it is `restrict`, a copy of it.
int countEscapes(const clang::Stmt &statement, const clang::VarDecl &variable);

/// Equal for two copies of the same statements only if all their expressions have the same types.
std::string typesIn(const std::vector<const clang::Stmt *> &statements);

} // namespace renest::sites
