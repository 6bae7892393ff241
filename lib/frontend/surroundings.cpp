#include "frontend/surroundings.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/ASTLambda.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/StmtCXX.h"
#include "clang/Lex/Preprocessor.h"

namespace renest::sites {
namespace {

using llvm::dyn_cast;
using llvm::StringSet;

void addName(const clang::Decl &declaration, StringSet<> &names) {
  if (const auto *named = dyn_cast<clang::NamedDecl>(&declaration); named && named->getIdentifier())
    names.insert(named->getName());
  if (const auto *bound = dyn_cast<clang::DecompositionDecl>(&declaration))
    for (const clang::BindingDecl *binding : bound->bindings())
      addName(*binding, names);
  // An unscoped enumeration, `extern "C"` and an unnamed namespace declare into the scope around.
  const auto *inner = dyn_cast<clang::DeclContext>(&declaration);
  const auto *space = dyn_cast<clang::NamespaceDecl>(&declaration);
  if (inner && (inner->isTransparentContext() ||
                (space && (space->isAnonymousNamespace() || space->isInline()))))
    for (const clang::Decl *member : inner->decls())
      addName(*member, names);
}

void addMembers(const clang::Decl &scope, StringSet<> &names) {
  for (const clang::Decl *member : llvm::cast<clang::DeclContext>(scope).decls())
    addName(*member, names);
  if (const auto *record = dyn_cast<clang::CXXRecordDecl>(&scope))
    for (const clang::CXXBaseSpecifier &base : record->bases())
      if (const clang::CXXRecordDecl *known = base.getType()->getAsCXXRecordDecl();
          known && known->hasDefinition())
        addMembers(*known->getDefinition(), names);
}

void addDeclaredBy(const clang::Stmt *statement, StringSet<> &names) {
  if (const auto *declarations = llvm::dyn_cast_or_null<clang::DeclStmt>(statement))
    for (const clang::Decl *declaration : declarations->decls())
      addName(*declaration, names);
  else if (const auto *label = llvm::dyn_cast_or_null<clang::LabelStmt>(statement))
    addDeclaredBy(label->getSubStmt(), names);
  else if (const auto *branch = llvm::dyn_cast_or_null<clang::SwitchCase>(statement))
    addDeclaredBy(branch->getSubStmt(), names);
}

void addLocals(const Occurrence &occurrence, StringSet<> &names) {
  const clang::Stmt *inner = occurrence.statements.front();
  for (const clang::Stmt *ancestor : llvm::reverse(occurrence.ancestors)) {
    addDeclaredBy(ancestor, names);
    for (const clang::Stmt *child : ancestor->children()) {
      if (child == inner)
        break;
      addDeclaredBy(child, names);
    }
    if (const auto *lambda = dyn_cast<clang::LambdaExpr>(ancestor))
      for (const clang::LambdaCapture &capture : lambda->explicit_captures())
        if (capture.capturesVariable())
          addName(*capture.getCapturedVar(), names);
    if (const auto *handler = dyn_cast<clang::CXXCatchStmt>(ancestor);
        handler && handler->getExceptionDecl())
      addName(*handler->getExceptionDecl(), names);
    inner = ancestor;
  }
}

void addParameters(const clang::Decl &scope, StringSet<> &names) {
  std::vector<const clang::TemplateParameterList *> lists = {scope.getDescribedTemplateParams()};
  if (const auto *function = dyn_cast<clang::FunctionDecl>(&scope)) {
    for (const clang::ParmVarDecl *parameter : function->parameters())
      addName(*parameter, names);
    for (unsigned i = 0; i < function->getNumTemplateParameterLists(); ++i)
      lists.push_back(function->getTemplateParameterList(i));
  }
  for (const clang::TemplateParameterList *list : lists)
    if (list)
      for (const clang::NamedDecl *parameter : *list)
        addName(*parameter, names);
}

int yearOf(const clang::LangOptions &language) {
  if (language.CPlusPlus)
    return language.CPlusPlus23   ? 2023
           : language.CPlusPlus20 ? 2020
           : language.CPlusPlus17 ? 2017
           : language.CPlusPlus14 ? 2014
           : language.CPlusPlus11 ? 2011
                                  : 1998;
  return language.C23   ? 2023
         : language.C17 ? 2017
         : language.C11 ? 2011
         : language.C99 ? 1999
                        : 1989;
}

/// From C++17, a lambda is `constexpr` without saying so. One that captures the variables of an
/// ordinary function still cannot run at compile time.
bool mayRunAtCompileTime(const clang::FunctionDecl &function) {
  if (!clang::isLambdaCallOperator(&function) || !function.isConstexpr())
    return function.isConstexpr();
  const auto *closure = llvm::cast<clang::CXXRecordDecl>(function.getParent());
  const auto *outer = dyn_cast<clang::FunctionDecl>(closure->getParent());
  if (!outer || closure->capture_size() == 0 || mayRunAtCompileTime(*outer))
    return true;
  return function.isConsteval() || llvm::all_of(closure->captures(), [&](const auto &capture) {
           return capture.capturesVariable() && capture.getCapturedVar()->isInitCapture();
         });
}

} // namespace

TakenNames::Names TakenNames::macrosAndKeywords() {
  if (reserved)
    return reserved;
  StringSet<> names;
  for (const auto &[name, identifier] : unit.preprocessor.getIdentifierTable())
    if (identifier->hadMacroDefinition() ||
        identifier->isKeyword(unit.preprocessor.getLangOpts()) ||
        identifier->isFutureCompatKeyword() || identifier->isCPlusPlusOperatorKeyword())
      names.insert(name);
  for (const auto &macro : unit.macroLines())
    names.insert(macro.getKey());
  return reserved = std::make_shared<StringSet<>>(std::move(names));
}

TakenNames::Names TakenNames::membersOf(const clang::Decl &scope) {
  Names &cached = members[scope.getCanonicalDecl()];
  if (cached)
    return cached;
  StringSet<> names;
  if (llvm::isa<clang::NamespaceDecl>(scope))
    for (const clang::Decl *part : scope.redecls())
      addMembers(*part, names);
  else
    addMembers(scope, names);
  return cached = std::make_shared<StringSet<>>(std::move(names));
}

std::function<bool(const std::string &)> TakenNames::at(const Occurrence &written, const Span &nest,
                                                        const Provenance &provenance) {
  std::vector<Names> sets = {macrosAndKeywords()};
  StringSet<> local;
  addLocals(written, local);
  for (const clang::DeclContext *scope = written.function; scope; scope = scope->getParent()) {
    const auto &declaration = llvm::cast<clang::Decl>(*scope);
    addParameters(declaration, local);
    if (scope->isFileContext() || scope->isRecord())
      sets.push_back(membersOf(declaration));
  }
  // These may be visible only through `using namespace`.
  for (const clang::Decl *used : provenance.declarations)
    if (used->getDeclContext()->getRedeclContext()->isFileContext() &&
        !nest.contains(unit.spanOf(used->getLocation())))
      addName(*used, local);
  sets.push_back(std::make_shared<StringSet<>>(std::move(local)));
  return [sets = std::move(sets)](const std::string &name) {
    return llvm::any_of(sets, [&](const Names &names) { return names->contains(name); });
  };
}

Dialect dialectOf(const clang::FunctionDecl &function) {
  const clang::LangOptions &language = function.getLangOpts();
  constexpr int c99 = 1999;
  const auto &warnings = function.getASTContext().getDiagnostics().getDiagnosticOptions().Warnings;
  const bool wantsDeclarationsFirst =
      llvm::is_contained(warnings, "declaration-after-statement") ||
      llvm::is_contained(warnings, "error=declaration-after-statement");
  return {.isCxx = static_cast<bool>(language.CPlusPlus),
          .year = yearOf(language),
          .declaresFirst =
              !language.CPlusPlus && (yearOf(language) < c99 || wantsDeclarationsFirst),
          .isConstexpr = mayRunAtCompileTime(function)};
}

} // namespace renest::sites
