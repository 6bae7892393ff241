// What the function around a nest does with its variables.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <unordered_map>
#include <vector>

namespace clang {
class Decl;
class FunctionDecl;
class Stmt;
class ValueDecl;
class VarDecl;
} // namespace clang

namespace renest::builder {

using Statements = std::vector<const clang::Stmt *>;

/// What is the same for all the nests of a function, and so is found only once.
class FunctionUsage {
public:
  struct Uses {
    int names = 0;
    int changes = 0;
    bool isExposed = false;
  };
  using Variables = std::map<const clang::ValueDecl *, Uses>;

  explicit FunctionUsage(const clang::FunctionDecl &function);

  /// From the function's body down to the statement.
  Statements pathTo(const clang::Stmt *statement) const;
  /// Whether no way from the end of the statement reads the variable before it sets it.
  bool isDeadAfter(const clang::VarDecl &variable, const clang::Stmt *statement);

  const clang::FunctionDecl &function;
  Variables variables;

private:
  std::unordered_map<const clang::Stmt *, const clang::Stmt *> parents_;
  std::map<const clang::Decl *, const clang::Stmt *> scopes_;
  /// For each variable, the statements after which it is dead, in order of address.
  std::map<const clang::VarDecl *, Statements> deadAfter_;
};

class Usage {
public:
  struct Facts {
    /// A pointer or another function may reach it.
    bool isExposed = false;
    bool isChanged = false;
    bool isChangedInNest = false;
    bool isNamed = false;
    bool isNamedOutsideNest = false;
  };

  Usage(FunctionUsage &whole, const Statements &nest);

  Facts of(const clang::VarDecl &variable) const;
  /// False only if nothing can read the value that the nest leaves in it.
  bool isLiveAfter(const clang::VarDecl &variable) const;
  /// Whether some way to the nest may leave it without a value.
  bool mayBeUnset(const clang::VarDecl &variable) const;
  /// The literal that it is set to just above the nest. Only a guess, for a guard to test.
  std::optional<int64_t> likelyStart(const clang::VarDecl &variable) const;
  /// From the function's body down to the nest's first statement.
  const Statements &ancestors() const { return ancestors_; }

private:
  /// Whether its scope goes on after the nest's file ends, in any function that includes that file.
  bool outlivesFile(const clang::VarDecl &variable) const;

  FunctionUsage &whole_;
  const clang::FunctionDecl &function_;
  const Statements &nest_;
  Statements ancestors_;
  FunctionUsage::Variables inNest_;
};

bool isNameOf(const clang::Stmt *statement, const clang::VarDecl &variable);

/// What a built-in assignment or increment changes; null for any other statement.
const clang::Stmt *assignedBy(const clang::Stmt &statement);

/// Whether the statement or any part of it satisfies the test.
template <typename Node, typename Test>
bool containsNode(const Node *statement, const Test &test) {
  if (!statement)
    return false;
  if (test(statement))
    return true;
  for (const auto *child : statement->children())
    if (containsNode(child, test))
      return true;
  return false;
}

} // namespace renest::builder
