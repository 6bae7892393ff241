// Restates, above a nest, the outcomes of conditionals that stand elsewhere.
#pragma once

#include "frontend/unit.h"

namespace renest::sites {

/// In each function, `subject` names what depends on the conditional, for a refusal: "`AT`".
class Pins {
public:
  Pins(Unit &unit, const Span &nest);

  /// The conditionals under which this code was read.
  void pinAround(const Span &code, const std::string &subject);
  /// The conditionals that are in this code, or cut through it.
  void pinInside(const Span &code, const std::string &subject);
  /// The conditionals that keep the name from being defined anew after `since`, if that is valid.
  void pinSkippedDefinitions(llvm::StringRef name, clang::SourceLocation since,
                             clang::SourceLocation use);
  /// The conditional for which this build skips the code.
  void pinSkipping(const Span &code, const std::string &subject);
  void add(const std::string &condition);

  /// Expressions for `#if`. The opposite of `c` is spelled `!c`.
  std::vector<std::string> conditions;

private:
  void pin(clang::FileID file, const Conditional &conditional, const std::string &subject);
  bool holdsAtNest(clang::FileID file, const Directive &head);
  bool expandsAlike(llvm::StringRef name, const Span &there, std::set<llvm::StringRef> &seen);

  Unit &unit;
  Span nest;
  std::vector<Span> nestInclusions;
};

} // namespace renest::sites
