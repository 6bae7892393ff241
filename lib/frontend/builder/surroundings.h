// The source around a nest: its text, and what names and macros mean just above it.
#pragma once

#include "frontend/builder/usage.h"
#include "frontend/region_builder.h"

namespace clang {
class ASTContext;
class CXXRecordDecl;
class DeclRefExpr;
class NamedDecl;
class Preprocessor;
class SourceManager;
} // namespace clang

namespace renest::builder {

struct MacroUse {
  std::string name;
  /// With the arguments, if it takes any.
  std::string text;
  bool isFromSystem = false;
};

class Surroundings {
public:
  Surroundings(clang::Sema &sema, FunctionUsage &whole, const Statements &nest,
               Provenance &provenance);

  clang::ASTContext &ast;
  const clang::FunctionDecl &function;
  const Statements &nest;
  const Usage usage;
  Provenance &provenance;

  bool isCxx() const;
  bool isInNest(clang::SourceLocation location) const;
  bool isInSystemHeader(const clang::Decl &declaration) const;
  /// Whether it stands in a file that includes the nest's. Other such files declare it otherwise.
  bool isFromIncluder(const clang::Decl &declaration) const;
  Location placeOf(clang::SourceLocation location) const;
  /// For a message: the start of the text, in backquotes.
  std::string quote(clang::SourceRange range) const;
  /// The text on one line, if it can be copied.
  std::optional<std::string> textOf(clang::SourceRange range) const;
  /// The macro whose whole expansion this is, if it means the same above the nest.
  std::optional<MacroUse> macroAt(clang::SourceRange range) const;

  /// Whether its plain name means it above the nest.
  bool isVisible(const clang::NamedDecl &declaration) const;
  /// A name that means it above the nest.
  std::optional<std::string> nameOf(const clang::NamedDecl &declaration) const;
  /// The local variables and parameters from outside the nest that it names.
  std::vector<std::string> outerVariables() const;
  /// Remembers how the nest itself names something.
  void noteName(const clang::DeclRefExpr &reference);
  void noteUse(const clang::Decl &declaration);
  void noteInlined(const clang::FunctionDecl &definition);
  /// Whether `object.member` compiles above the nest and means this member.
  bool canName(const clang::CXXRecordDecl &object, const clang::NamedDecl &member) const;

private:
  std::optional<MacroUse> macroNamed(const std::string &text, clang::SourceLocation use) const;
  bool mayUsePrivatesOf(const clang::CXXRecordDecl &record) const;
  /// The members of that name. Null stands for one in a base class that is out of reach.
  std::vector<const clang::NamedDecl *> findMembers(const clang::CXXRecordDecl &record,
                                                    const clang::NamedDecl &named) const;

  const clang::SourceManager &sources_;
  clang::Preprocessor &preprocessor_;
  /// The function's own declarations that are in scope, innermost last.
  std::vector<const clang::NamedDecl *> locals_;
  std::map<const clang::Decl *, std::string> names_;
};

} // namespace renest::builder
