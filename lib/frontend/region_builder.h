// From statements of Clang's AST to a Region.
#pragma once

#include "model/region.h"

#include "clang/Basic/SourceLocation.h"

namespace clang {
class Decl;
class FunctionDecl;
class Sema;
class Stmt;
} // namespace clang

namespace renest {
namespace builder {
class FunctionUsage;
} // namespace builder

/// What a model was built from, and so what another build or a later edit could change.
struct Provenance {
  /// Variables, members, typedefs, enumerators and functions, in the order of first use.
  std::vector<const clang::Decl *> declarations;
  /// The functions whose bodies were seen through.
  std::vector<const clang::FunctionDecl *> inlined;
  /// Expressions that the model keeps as the user's text. Macros in them may change freely.
  std::vector<clang::SourceRange> keptAsText;
};

/// Models consecutive statements of `function`, which is an instantiation and never a dependent
/// template. Throws Refusal. The caller fills in `isNameTaken`, `isThreaded`, `dialect` and the
/// static tests on template arguments.
Region buildRegion(clang::Sema &sema, builder::FunctionUsage &function,
                   const std::vector<const clang::Stmt *> &statements, Provenance &provenance);

} // namespace renest
