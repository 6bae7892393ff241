// What the function around a nest does with its variables.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

namespace clang {
class FunctionDecl;
class Stmt;
class ValueDecl;
class VarDecl;
} // namespace clang

namespace renest::builder {

using Statements = std::vector<const clang::Stmt *>;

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

  Usage(const clang::FunctionDecl &function, const Statements &nest);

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
  void visit(const clang::Stmt *statement, Statements &stack, bool isInNest);

  /// Whether its scope goes on after the nest's file ends, in any function that includes that file.
  bool outlivesFile(const clang::VarDecl &variable) const;

  const clang::FunctionDecl &function_;
  const Statements &nest_;
  Statements ancestors_;
  std::map<const clang::ValueDecl *, Facts> facts_;
};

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
