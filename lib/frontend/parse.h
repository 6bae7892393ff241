// Runs Clang's parser on one translation unit.
#pragma once

#include "frontend/nest.h"

#include "clang/Basic/SourceLocation.h"

namespace clang {
class Decl;
class Preprocessor;
class Sema;
} // namespace clang

namespace renest {

struct ParseHooks {
  /// Called before anything is read, and again if the file is retried in another language.
  std::function<void(clang::Preprocessor &)> start;
  /// Whether the body of a function in a system header is needed. Must not throw.
  std::function<bool(const clang::Decl &)> needsSystemBody;
  /// Called once, if the unit compiles. May throw, but not from inside a call into Clang.
  std::function<void(clang::Sema &)> finish;
};

ParseResult parse(const ParseRequest &request, const ParseHooks &hooks);

/// Empty for text that is in no file, such as the definitions on the command line.
std::string realPathOf(const clang::SourceManager &sources, clang::FileID file);

/// Where the user sees it: for a token from a macro, where that is used.
Location placeOf(const clang::SourceManager &sources, clang::SourceLocation location);

} // namespace renest
