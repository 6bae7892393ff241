#include "frontend/builder/surroundings.h"

#include "frontend/parse.h"

#include "clang/AST/DeclFriend.h"
#include "clang/Lex/Preprocessor.h"
#include "clang/Sema/Sema.h"

namespace renest::builder {
using namespace clang;
namespace {

std::string onOneLine(StringRef text) {
  llvm::SmallVector<StringRef> words;
  llvm::SplitString(text, words);
  return llvm::join(words, " ");
}

/// Whether the text after a macro's name is nothing, or one pair of parentheses.
bool isArgumentList(StringRef text) {
  int depth = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    depth += text[at] == '(' ? 1 : text[at] == ')' ? -1 : 0;
    if (depth == 0 && at + 1 < text.size())
      return false;
  }
  return text.empty() || text.starts_with("(");
}

void addDeclared(const Decl *declaration, std::vector<const NamedDecl *> &names) {
  if (const auto *enumeration = dyn_cast<EnumDecl>(declaration))
    llvm::append_range(names, enumeration->enumerators());
  if (const auto *decomposition = dyn_cast<DecompositionDecl>(declaration))
    llvm::append_range(names, decomposition->bindings());
  if (const auto *named = dyn_cast<NamedDecl>(declaration))
    names.push_back(named);
}

bool isOnly(const std::vector<const NamedDecl *> &found, const NamedDecl &wanted) {
  return !found.empty() && llvm::all_of(found, [&](const NamedDecl *each) {
    return each &&
           (each->getCanonicalDecl() == wanted.getCanonicalDecl() ||
            (isa<CXXMethodDecl>(wanted) && each->getDeclContext() == wanted.getDeclContext()));
  });
}

} // namespace

Surroundings::Surroundings(Sema &sema, FunctionUsage &whole, const Statements &nest,
                           Provenance &provenance)
    : ast(sema.getASTContext()), function(whole.function), nest(nest), usage(whole, nest),
      provenance(provenance), sources_(sema.getSourceManager()),
      preprocessor_(sema.getPreprocessor()) {
  llvm::append_range(locals_, function.parameters());
  const Statements &ancestors = usage.ancestors();
  for (size_t at = 0; at + 1 < ancestors.size(); ++at) {
    if (const auto *handler = dyn_cast<CXXCatchStmt>(ancestors[at]);
        handler && handler->getExceptionDecl())
      locals_.push_back(handler->getExceptionDecl());
    for (const Stmt *child : ancestors[at]->children()) {
      if (child == ancestors[at + 1])
        break;
      if (const auto *declarations = dyn_cast_or_null<DeclStmt>(child))
        for (const Decl *declaration : declarations->decls())
          addDeclared(declaration, locals_);
    }
  }
}

bool Surroundings::isCxx() const { return ast.getLangOpts().CPlusPlus; }

bool Surroundings::isInNest(SourceLocation location) const {
  return location.isValid() &&
         sources_.isPointWithin(sources_.getExpansionLoc(location),
                                sources_.getExpansionLoc(nest.front()->getBeginLoc()),
                                sources_.getExpansionRange(nest.back()->getEndLoc()).getEnd());
}

bool Surroundings::isInSystemHeader(const Decl &declaration) const {
  const SourceLocation location = declaration.getLocation();
  return location.isInvalid() || sources_.isInSystemHeader(location);
}

bool Surroundings::isFromIncluder(const Decl &declaration) const {
  const FileID own = sources_.getFileID(sources_.getExpansionLoc(declaration.getLocation()));
  SourceLocation at = sources_.getExpansionLoc(nest.front()->getBeginLoc());
  while ((at = sources_.getIncludeLoc(sources_.getFileID(at))).isValid())
    if (sources_.getFileID(at) == own)
      return true;
  return false;
}

Location Surroundings::placeOf(SourceLocation location) const {
  return renest::placeOf(sources_, location);
}

std::string Surroundings::quote(SourceRange range) const {
  StringRef text =
      Lexer::getSourceText(CharSourceRange::getTokenRange(range), sources_, ast.getLangOpts());
  if (text.empty())
    text = Lexer::getSourceText(sources_.getExpansionRange(range), sources_, ast.getLangOpts());
  std::string line = onOneLine(text);
  constexpr size_t longest = 48;
  const auto cut = llvm::find_if(llvm::drop_begin(line, std::min(longest, line.size())),
                                 [](char each) { return llvm::isASCII(each); });
  if (cut != line.end())
    line = std::string(line.begin(), cut) + "...";
  return "`" + line + "`";
}

std::optional<std::string> Surroundings::textOf(SourceRange range) const {
  const StringRef text =
      Lexer::getSourceText(CharSourceRange::getTokenRange(range), sources_, ast.getLangOpts());
  if (text.empty() || text.find_first_of("\\#\"'") != StringRef::npos || text.contains("//") ||
      text.contains("/*"))
    return {};
  return onOneLine(text);
}

std::optional<MacroUse> Surroundings::macroNamed(const std::string &text,
                                                 SourceLocation use) const {
  const StringRef name =
      StringRef(text).take_while([](char each) { return isAsciiIdentifierContinue(each); });
  if (name.empty() || !isArgumentList(StringRef(text).drop_front(name.size()).ltrim()))
    return {};
  const auto definitionAt = [&](SourceLocation location) {
    return preprocessor_
        .getMacroDefinitionAtLoc(preprocessor_.getIdentifierInfo(name),
                                 sources_.getExpansionLoc(location))
        .getMacroInfo();
  };
  const MacroInfo *macro = definitionAt(use);
  if (!macro || macro->isBuiltinMacro() || macro != definitionAt(nest.front()->getBeginLoc()) ||
      macro->isFunctionLike() == (name == text))
    return {};
  const SourceLocation defined = macro->getDefinitionLoc();
  return MacroUse{
      name.str(), text,
      !sources_.isWrittenInCommandLineFile(defined) &&
          (sources_.isInSystemHeader(defined) || sources_.isWrittenInBuiltinFile(defined))};
}

std::optional<MacroUse> Surroundings::macroAt(SourceRange range) const {
  if (!range.getBegin().isMacroID() || !range.getEnd().isMacroID())
    return {};
  if (const auto text = textOf(range))
    if (auto use = macroNamed(*text, range.getBegin()))
      return use;

  // Inside another macro's body, only a name without arguments can be copied.
  const auto expansionsAround = [&](SourceLocation location, bool isEnd) {
    std::vector<SourceLocation> uses;
    while (location.isMacroID()) {
      if (sources_.isMacroArgExpansion(location)) {
        location = sources_.getImmediateSpellingLoc(location);
        continue;
      }
      const auto length = static_cast<int>(Lexer::MeasureTokenLength(
          sources_.getSpellingLoc(location), sources_, ast.getLangOpts()));
      if (isEnd ? !sources_.isAtEndOfImmediateMacroExpansion(location.getLocWithOffset(length),
                                                             &location)
                : !sources_.isAtStartOfImmediateMacroExpansion(location, &location))
        break;
      uses.push_back(location);
    }
    return uses;
  };
  const std::vector<SourceLocation> ends = expansionsAround(range.getEnd(), true);
  const std::vector<SourceLocation> begins = expansionsAround(range.getBegin(), false);
  // `x + x` with `N` for `x` starts and ends in the same use of `N`, but in two copies of it.
  const auto copyOf = [&](SourceLocation location) {
    std::vector<SourceLocation> parameters;
    for (; sources_.isMacroArgExpansion(location);
         location = sources_.getImmediateSpellingLoc(location))
      parameters.push_back(sources_.getImmediateExpansionRange(location).getBegin());
    return parameters;
  };
  if (copyOf(range.getBegin()) != copyOf(range.getEnd()))
    return {};
  for (const SourceLocation use : llvm::reverse(begins))
    if (llvm::is_contained(ends, use))
      if (const auto text = textOf(sources_.getSpellingLoc(use)))
        if (auto macro = macroNamed(*text, use))
          return macro;
  return {};
}

std::vector<const NamedDecl *> Surroundings::findMembers(const CXXRecordDecl &record,
                                                         const NamedDecl &named) const {
  const DeclContext::lookup_result own = record.lookup(named.getDeclName());
  std::vector<const NamedDecl *> found;
  for (const NamedDecl *each : own) {
    const auto *indirect = dyn_cast<IndirectFieldDecl>(each);
    found.push_back(indirect ? indirect->getAnonField() : each->getUnderlyingDecl());
  }
  if (!found.empty() || !record.hasDefinition())
    return found;
  for (const CXXBaseSpecifier &base : record.bases())
    if (const CXXRecordDecl *parent = base.getType()->getAsCXXRecordDecl())
      for (const NamedDecl *member : findMembers(*parent, named)) {
        const bool isReachable = base.getAccessSpecifier() == AS_public || mayUsePrivatesOf(record);
        // The same member in two bases is ambiguous.
        found.push_back(isReachable && !llvm::is_contained(found, member) ? member : nullptr);
      }
  return found;
}

bool Surroundings::mayUsePrivatesOf(const CXXRecordDecl &record) const {
  for (const DeclContext *context = &function; context; context = context->getParent()) {
    const auto *declaration = Decl::castFromDeclContext(context);
    if (declaresSameEntity(declaration, &record))
      return true;
    for (const FriendDecl *each : record.friends()) {
      const TypeSourceInfo *type = each->getFriendType();
      if (declaresSameEntity(declaration, type ? type->getType()->getAsCXXRecordDecl()
                                               : static_cast<const Decl *>(each->getFriendDecl())))
        return true;
    }
  }
  return false;
}

bool Surroundings::canName(const CXXRecordDecl &object, const NamedDecl &member) const {
  const auto &owner = *cast<CXXRecordDecl>(member.getDeclContext());
  const bool isAllowed = member.getAccess() == AS_public || mayUsePrivatesOf(owner) ||
                         (member.getAccess() == AS_protected && mayUsePrivatesOf(object));
  return isAllowed && isOnly(findMembers(object, member), member);
}

bool Surroundings::isVisible(const NamedDecl &declaration) const {
  const auto hasItsName = [&](const Decl *other) {
    const auto *named = dyn_cast<NamedDecl>(other);
    return named && named->getDeclName() == declaration.getDeclName();
  };
  for (const NamedDecl *local : llvm::reverse(locals_))
    if (hasItsName(local))
      return isOnly({local}, declaration);
  if (!declaration.isCXXClassMember() &&
      !sources_.isBeforeInTranslationUnit(declaration.getCanonicalDecl()->getLocation(),
                                          nest.front()->getBeginLoc()))
    return false;
  for (const DeclContext *context = function.getParent(); context; context = context->getParent()) {
    std::vector<const NamedDecl *> found;
    if (const auto *record = dyn_cast<CXXRecordDecl>(context)) {
      found = findMembers(*record, declaration);
    } else if (context->isFunctionOrMethod()) {
      for (const Decl *other : context->decls())
        if (hasItsName(other))
          found.push_back(cast<NamedDecl>(other));
    } else if (context->isFileContext()) {
      // In C, the parser's tables are gone, and the file has one scope.
      if (!isCxx())
        return declaration.isDefinedOutsideFunctionOrMethod();
      llvm::append_range(found, context->lookup(declaration.getDeclName()));
    }
    if (!found.empty()) {
      // A lambda may name only the locals that it captures, and a template only its own members.
      const auto *variable = dyn_cast<VarDecl>(&declaration);
      const bool needsCapture = variable && variable->hasLocalStorage();
      return isOnly(found, declaration) && (!needsCapture || usage.of(*variable).isNamed) &&
             (!context->isRecord() || declaration.getDeclContext()->getRedeclContext() == context);
    }
  }
  return false;
}

std::optional<std::string> Surroundings::nameOf(const NamedDecl &declaration) const {
  if (const auto known = names_.find(declaration.getCanonicalDecl()); known != names_.end())
    return known->second;
  if (!declaration.getIdentifier())
    return {};
  if (isVisible(declaration))
    return declaration.getNameAsString();
  if (!isCxx() || !sources_.isBeforeInTranslationUnit(declaration.getCanonicalDecl()->getLocation(),
                                                      nest.front()->getBeginLoc()))
    return {};
  std::string name;
  for (const Decl *part = &declaration; !isa<TranslationUnitDecl>(part);
       part = Decl::castFromDeclContext(part->getDeclContext())) {
    const auto *named = dyn_cast<NamedDecl>(part);
    if (isa<FunctionDecl, ClassTemplateSpecializationDecl, VarTemplateSpecializationDecl>(part) ||
        part->getAccess() == AS_private || part->getAccess() == AS_protected ||
        (isa<RecordDecl>(part) && !named->getIdentifier()))
      return {};
    if (named && named->getIdentifier())
      name = "::" + named->getNameAsString() + name;
  }
  return name;
}

std::vector<std::string> Surroundings::outerVariables() const {
  std::vector<std::string> names;
  for (const Stmt *statement : nest)
    containsNode(statement, [&](const Stmt *node) {
      const auto *reference = dyn_cast<DeclRefExpr>(node);
      const auto *variable = reference ? dyn_cast<VarDecl>(reference->getDecl()) : nullptr;
      if (variable && variable->isLocalVarDeclOrParm() && variable->getIdentifier() &&
          !isInNest(variable->getLocation()) && !llvm::is_contained(names, variable->getName()))
        names.push_back(variable->getNameAsString());
      return false;
    });
  return names;
}

void Surroundings::noteName(const DeclRefExpr &reference) {
  const auto *binding = dyn_cast<BindingDecl>(reference.getDecl());
  const ValueDecl &declaration =
      binding && binding->getHoldingVar() ? *binding->getHoldingVar() : *reference.getDecl();
  if (!isInNest(reference.getLocation()) || isInNest(declaration.getLocation()))
    return;
  const bool isPlain = !reference.hasQualifier() && !reference.hasExplicitTemplateArgs();
  if (const auto text =
          isPlain ? declaration.getNameAsString() : textOf(reference.getSourceRange()))
    names_.try_emplace(declaration.getCanonicalDecl(), *text);
}

void Surroundings::noteUse(const Decl &declaration) {
  if (!llvm::is_contained(provenance.declarations, &declaration))
    provenance.declarations.push_back(&declaration);
}

void Surroundings::noteInlined(const FunctionDecl &definition) {
  noteUse(definition);
  if (!llvm::is_contained(provenance.inlined, &definition))
    provenance.inlined.push_back(&definition);
}

} // namespace renest::builder
