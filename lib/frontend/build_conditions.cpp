#include "frontend/build_conditions.h"

#include "frontend/pins.h"
#include "frontend/pragmas.h"
#include "frontend/references.h"

#include "clang/AST/ASTContext.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Lex/Preprocessor.h"

namespace renest::sites {
namespace {

using clang::SourceLocation;
using llvm::StringRef;

std::string quoted(StringRef name) { return "`" + name.str() + "`"; }

/// With the `else` that another build adds to its last statement.
Span reachOf(Unit &unit, const Span &nest) {
  const SourceText &text = unit.textOf(nest.file);
  Span reach = nest;
  for (const Word &word : llvm::ArrayRef(text.words).drop_front(text.indexAt(nest.end))) {
    if (word.directive >= 0)
      continue;
    if (!unit.isSkipped({nest.file, word.begin, word.end}))
      break;
    if (word.text == "else" && (&word - 1)->directive >= 0)
      reach.end = word.end;
  }
  return reach;
}

bool dropsArgument(const clang::MacroInfo &macro) {
  return llvm::any_of(macro.params(), [&](const clang::IdentifierInfo *parameter) {
    return llvm::none_of(macro.tokens(), [&](const clang::Token &token) {
      return token.getIdentifierInfo() == parameter;
    });
  });
}

class ConditionFinder {
public:
  ConditionFinder(Unit &unit, const Occurrence &occurrence, const Span &nest,
                  const Provenance &provenance)
      : pins(unit, nest), unit(unit), occurrence(occurrence), nest(nest), provenance(provenance) {}

  void pinCode(const Span &code, const std::string &subject) {
    pins.pinInside(code, subject);
    // These are mostly chosen by compiler, so their conditions would hold for Clang alone.
    const std::vector<Span> hints = hintMacrosIn(unit, code);
    const auto isHint = [&](const Span &part) {
      return llvm::any_of(hints, [&](const Span &hint) {
        return hint.begin <= part.begin && part.begin < hint.end;
      });
    };
    for (const MacroUse &use : unit.macroUsesIn(code)) {
      if (code.contains(nest))
        requireMovable(use);
      if (isHint(use.written) || isKeptAsText(use) || spellsType(*use.macro, use.written, 0))
        continue;
      pinMacro(use);
      for (const clang::Token &token : use.macro->tokens())
        if (const clang::IdentifierInfo *identifier = token.getIdentifierInfo();
            identifier && use.macro->getParameterNum(identifier) < 0)
          pinPlainName(identifier->getName(), use.written);
    }
    for (const Word &word : unit.wordsIn(code))
      if (const Span name{code.file, word.begin, word.end};
          word.isIdentifier && word.directive < 0 && !isHint(name))
        pinPlainName(word.text, name);
  }

  void pinInlined(const clang::FunctionDecl &function) {
    const Span code = definitionOf(unit, function);
    if (!unit.isProject(code.file) || nest.contains(code))
      return;
    const std::string subject = quoted(function.getNameAsString());
    requireNotFromIncluder(code, subject);
    pins.pinAround(code, subject);
    pinCode(code, subject);
  }

  void pinDeclaration(const clang::Decl &declaration) {
    const auto *named = llvm::dyn_cast<clang::NamedDecl>(&declaration);
    const Span name = unit.spanOf(declaration.getLocation());
    if (!named || llvm::isa<clang::TypedefNameDecl>(named) || !unit.isProject(name.file))
      return;
    pins.pinAround(name, quoted(named->getNameAsString()));
  }

  /// The model may take a local to be dead after the nest, or out of reach of pointers. Code of the
  /// function that this build leaves out could show otherwise.
  void pinHiddenUses(const Region &region) {
    const Span body = unit.spanOf(occurrence.function->getBody()->getSourceRange());
    if (!unit.isProject(body.file))
      return;
    for (const clang::VarDecl *variable : assignedOuterLocals(occurrence.statements))
      if (const Array *array = region.findArray(variable->getNameAsString());
          !array || !array->isLiveAfter || array->origin == Array::Private)
        pinHiddenUses(variable->getName(), body);
  }

  Pins pins;

private:
  void pinHiddenUses(StringRef name, const Span &body) {
    for (const Conditional &conditional : unit.textOf(body.file).conditionals) {
      if (conditional.contains(body.begin) && conditional.contains(body.end - 1))
        continue;
      for (const Word &word : unit.wordsIn({body.file, std::max(body.begin, conditional.begin()),
                                            std::min(body.end, conditional.end())}))
        if (word.text == name && word.directive < 0)
          pins.pinSkipping({body.file, word.begin, word.end}, "the use of " + quoted(name));
    }
    for (const MacroUse &use : unit.macroUsesIn(body, dropsArgument))
      if (!nest.contains(use.written) && mentions(unit.wordsIn(use.written), name))
        pinMacro(use);
  }

  void pinMacro(const MacroUse &use) {
    const SourceLocation definition = use.macro->getDefinitionLoc();
    if (use.name == "assert" && dropsArgument(*use.macro) &&
        unit.sources.isInSystemHeader(definition)) {
      if (!unit.macroAt("NDEBUG", nest))
        throw Refusal("`assert` is off here, but `NDEBUG` is not defined at the loop",
                      unit.placeOf(use.written));
      pins.add("defined NDEBUG");
    }
    if (definition.isInvalid())
      return;
    if (unit.sources.isWrittenInCommandLineFile(definition))
      throw Refusal(quoted(use.name) + " comes from the command line, so it may be different in "
                                       "another build; define it in the source",
                    unit.placeOf(use.written));
    const Span line = unit.spanOf(definition);
    if (unit.isProject(line.file)) {
      requireNotFromIncluder(line, quoted(use.name));
      pins.pinAround(line, quoted(use.name));
    }
    pins.pinSkippedDefinitions(use.name, definition, unit.startOf(use.written));
  }

  /// Another build may make it a macro.
  void pinPlainName(StringRef name, const Span &use) {
    if (!unit.macroLinesOf(name).empty() && !unit.macroAt(name, use) &&
        !unit.preprocessor.getIdentifierInfo(name)->isKeyword(unit.preprocessor.getLangOpts()))
      pins.pinSkippedDefinitions(name, {}, unit.startOf(use));
  }

  void requireNotFromIncluder(const Span &definition, const std::string &subject) const {
    if (unit.isIncluderOf(definition.file, nest.file))
      throw Refusal(subject + " is defined by the file that includes this one, so it may be "
                              "different where another file does",
                    {}, {{unit.placeOf(definition), "it is defined here"}});
  }

  void requireMovable(const MacroUse &use) const {
    if (llvm::is_contained({"__LINE__", "__COUNTER__"}, use.name) &&
        !unit.sources.isInSystemMacro(use.location))
      throw Refusal("the loop uses " + quoted(use.name) + ", which inserted lines would change",
                    unit.placeOf(use.written));
  }

  /// Static tests cover those.
  bool spellsType(const clang::MacroInfo &macro, const Span &use, int depth) const {
    return macro.isObjectLike() && !macro.tokens_empty() && depth < 8 &&
           llvm::all_of(
               macro.tokens(),
               [&](const clang::Token &token) {
                 const clang::IdentifierInfo *identifier = token.getIdentifierInfo();
                 if (!identifier)
                   return false;
                 if (const clang::MacroInfo *inner = unit.macroAt(identifier->getName(), use))
                   return spellsType(*inner, use, depth + 1);
                 return token.isSimpleTypeSpecifier(unit.preprocessor.getLangOpts()) ||
                        token.isOneOf(clang::tok::kw_const, clang::tok::kw_restrict) ||
                        isTypedef(*identifier);
               });
  }

  bool isTypedef(const clang::IdentifierInfo &identifier) const {
    return llvm::any_of(occurrence.function->getTranslationUnitDecl()->lookup(&identifier),
                        llvm::IsaPred<clang::TypedefNameDecl>);
  }

  /// The uses of macros that expand to just these tokens, and the tokens in the file if they are
  /// all of something that is written there.
  bool keeps(clang::SourceRange kept, SourceLocation name) const {
    const clang::SourceManager &sources = unit.sources;
    SourceLocation begin = kept.getBegin();
    SourceLocation last = kept.getEnd();
    while (begin.isMacroID() && last.isMacroID()) {
      const unsigned length = clang::Lexer::MeasureTokenLength(
          sources.getSpellingLoc(last), sources, unit.preprocessor.getLangOpts());
      if (sources.isMacroArgExpansion(begin) && sources.isMacroArgExpansion(last)) {
        begin = sources.getImmediateSpellingLoc(begin);
        last = sources.getImmediateSpellingLoc(last);
      } else if (sources.getFileID(begin) != sources.getFileID(last) ||
                 !sources.isAtStartOfImmediateMacroExpansion(begin, &begin) ||
                 !sources.isAtEndOfImmediateMacroExpansion(
                     last.getLocWithOffset(static_cast<int>(length)), &last)) {
        break;
      } else if (begin == name) {
        return true;
      }
    }
    const clang::CharSourceRange written = clang::Lexer::makeFileCharRange(
        clang::CharSourceRange::getTokenRange(kept), sources, unit.preprocessor.getLangOpts());
    return written.isValid() && name.isFileID() && written.getBegin() <= name &&
           name < written.getEnd();
  }

  /// Whether the block uses the macro itself, or one that leads to it.
  bool isKeptAsText(const MacroUse &use) const {
    for (SourceLocation name = use.location;;
         name = unit.sources.getImmediateMacroCallerLoc(name)) {
      if (llvm::any_of(provenance.keptAsText,
                       [&](clang::SourceRange kept) { return keeps(kept, name); }))
        return true;
      if (name.isFileID())
        return false;
    }
  }

  Unit &unit;
  const Occurrence &occurrence;
  Span nest;
  const Provenance &provenance;
};

} // namespace

std::vector<std::string> conditionsInside(Unit &unit, const Span &nest) {
  Pins pins(unit, nest);
  pins.pinInside(reachOf(unit, nest), "the loop");
  return pins.conditions;
}

std::vector<std::string> buildConditionsOf(Unit &unit, const Occurrence &occurrence,
                                           const Span &nest, const Region &region,
                                           const Provenance &provenance) {
  ConditionFinder finder(unit, occurrence, nest, provenance);
  finder.pinCode(reachOf(unit, nest), "the loop");
  for (const clang::FunctionDecl *function : provenance.inlined)
    finder.pinInlined(*function);
  for (const clang::Decl *declaration : provenance.declarations)
    finder.pinDeclaration(*declaration);
  finder.pinHiddenUses(region);
  return finder.pins.conditions;
}

} // namespace renest::sites
