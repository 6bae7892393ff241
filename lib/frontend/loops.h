// The `for` loops that are written in the project's files, and every copy of them in the AST.
#pragma once

#include "frontend/unit.h"

#include <deque>

namespace clang {
class ASTContext;
class FunctionDecl;
class Stmt;
} // namespace clang

namespace renest::sites {

/// A loop, or consecutive loops, in one inclusion of their file and one instantiation.
struct Occurrence {
  std::vector<const clang::Stmt *> statements;
  /// The innermost function or lambda.
  const clang::FunctionDecl *function = nullptr;
  /// The statements and expressions around it, outermost first, also beyond a lambda.
  std::vector<const clang::Stmt *> ancestors;
};

struct WrittenLoop {
  /// Its first token, or the macro that it comes from, in the first inclusion.
  Span head;
  /// A template comes before its instantiations.
  std::vector<Occurrence> occurrences;
  /// The outermost loops inside it, in the order of the source.
  std::vector<const WrittenLoop *> inner;
};

struct LoopForest {
  std::deque<WrittenLoop> all;
  std::vector<const WrittenLoop *> outermost;
};

LoopForest findLoops(clang::ASTContext &context, const Unit &unit);

/// For a lambda, the function that it is written in.
const clang::FunctionDecl &namedFunction(const Occurrence &occurrence);

/// The text of a function with a body, or of the template that it instantiates.
Span definitionOf(const Unit &unit, const clang::FunctionDecl &function);

} // namespace renest::sites
