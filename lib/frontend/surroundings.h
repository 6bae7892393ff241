// What a block must fit in with: the names in scope and the language.
#pragma once

#include "frontend/loops.h"
#include "frontend/region_builder.h"

#include "llvm/ADT/StringSet.h"

namespace renest::sites {

class TakenNames {
public:
  explicit TakenNames(Unit &unit) : unit(unit) {}

  /// Region's `isNameTaken`, which holds no part of the AST. `written` is the nest in its template,
  /// if it is in one.
  std::function<bool(const std::string &)> at(const Occurrence &written, const Span &nest,
                                              const Provenance &provenance);

private:
  using Names = std::shared_ptr<const llvm::StringSet<>>;

  Names macrosAndKeywords();
  Names membersOf(const clang::Decl &scope);

  Unit &unit;
  Names reserved;
  std::map<const clang::Decl *, Names> members;
};

/// All but `isDependent`.
Dialect dialectOf(const clang::FunctionDecl &function);

} // namespace renest::sites
