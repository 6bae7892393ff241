#include "frontend/pins.h"

#include "clang/Basic/IdentifierTable.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Lex/MacroInfo.h"

namespace renest::sites {
namespace {

using llvm::StringRef;

std::string conditionOf(const Directive &head, bool isTaken) {
  if (const auto [macro, asksDefined] = head.nameTest(); !macro.empty())
    return (isTaken == asksDefined ? "defined " : "!defined ") + macro.str();
  const llvm::ArrayRef<Word> words = head.operands();
  if (words.size() == 1 || (words.size() == 2 && words[0].text == "!"))
    return (isTaken == (words.size() == 1) ? "" : "!") + words.back().text.str();
  return (isTaken ? "(" : "!(") + spell(words) + ")";
}

} // namespace

Pins::Pins(Unit &unit, const Span &nest)
    : unit(unit), nest(nest), nestInclusions(unit.inclusionsOf(nest)) {}

void Pins::add(const std::string &condition) {
  if (!llvm::is_contained({"1", "!0"}, condition) && !llvm::is_contained(conditions, condition))
    conditions.push_back(condition);
}

void Pins::pinAround(const Span &code, const std::string &subject) {
  for (const Span &at : unit.inclusionsOf(code)) {
    if (!unit.isProject(at.file))
      continue;
    const SourceText &text = unit.textOf(at.file);
    for (const Conditional &conditional : text.conditionals)
      // A macro with a default of nothing looks like an include guard.
      if (conditional.contains(at.begin) &&
          (!text.isIncludeGuard(conditional) || at.begin < (conditional.heads[0] + 1)->end()))
        pin(at.file, conditional, subject);
  }
}

void Pins::pinInside(const Span &code, const std::string &subject) {
  const SourceText &text = unit.textOf(code.file);
  for (const Directive &line : text.directivesIn(code.begin, code.end)) {
    if (line.conditional < 0)
      continue;
    const Conditional &conditional = text.conditionals[line.conditional];
    const bool holdsCode = llvm::any_of(text.wordsIn(conditional.begin(), conditional.end()),
                                        [](const Word &word) { return word.directive < 0; });
    const bool isInSkippedCode = llvm::any_of(text.conditionals, [&](const Conditional &outer) {
      return outer.contains(conditional.begin()) &&
             unit.isSkipped(code.file, outer, outer.branchAt(conditional.begin()));
    });
    if (holdsCode && !isInSkippedCode)
      pin(code.file, conditional, subject);
  }
}

void Pins::pinSkippedDefinitions(StringRef name, clang::SourceLocation since,
                                 clang::SourceLocation use) {
  for (const MacroLine &line : unit.macroLinesOf(name)) {
    const clang::SourceLocation at = unit.startOf(line.span());
    if (!unit.isSkipped(line.span()) || !unit.sources.isBeforeInTranslationUnit(at, use) ||
        (since.isValid() && unit.sources.isBeforeInTranslationUnit(at, since)))
      continue;
    const SourceText &text = unit.textOf(line.file);
    // `#ifndef NAME` gives way to whatever definition there is.
    if (llvm::none_of(text.conditionals, [&](const Conditional &conditional) {
          return conditional.contains(line.directive->begin()) && since.isValid() &&
                 text.defaultedMacro(conditional) == name;
        }))
      pinSkipping(line.span(), "`" + name.str() + "`");
  }
}

void Pins::pinSkipping(const Span &code, const std::string &subject) {
  const SourceText &text = unit.textOf(code.file);
  for (const Conditional &conditional : text.conditionals)
    if (conditional.contains(code.begin) &&
        unit.isSkipped(code.file, conditional, conditional.branchAt(code.begin))) {
      if (!text.isIncludeGuard(conditional))
        pin(code.file, conditional, subject);
      return;
    }
}

void Pins::pin(clang::FileID file, const Conditional &conditional, const std::string &subject) {
  if (llvm::any_of(nestInclusions, [&](const Span &at) {
        return at.file == file && conditional.contains(at.begin);
      }))
    return; // the block is under it too
  for (size_t branch = 0; branch < conditional.branchCount(); ++branch) {
    const Directive &head = *conditional.heads[branch];
    if (head.name == "else")
      return;
    if (!holdsAtNest(file, head))
      throw Refusal(subject + " may be different in another build, and `" + spell(head.words) +
                        "` cannot be tested again at the loop",
                    {}, {{unit.placeOf({file, head.begin()}), "the choice is made here"}});
    const bool isTaken = !unit.isSkipped(file, conditional, branch);
    add(conditionOf(head, isTaken));
    if (isTaken)
      return;
  }
}

bool Pins::holdsAtNest(clang::FileID file, const Directive &head) {
  const Span there{file, head.begin()};
  bool isDefinedNext = !head.nameTest().macro.empty();
  for (const Word &word : head.operands()) {
    if (!word.isIdentifier)
      continue;
    std::set<StringRef> seen;
    if (word.text != "defined" &&
        !(isDefinedNext ? !unit.macroAt(word.text, there) == !unit.macroAt(word.text, nest)
                        : expandsAlike(word.text, there, seen)))
      return false;
    isDefinedNext = word.text == "defined";
  }
  return true;
}

bool Pins::expandsAlike(StringRef name, const Span &there, std::set<StringRef> &seen) {
  const clang::MacroInfo *macro = unit.macroAt(name, there);
  if (macro != unit.macroAt(name, nest))
    return false;
  if (!macro || !seen.insert(name).second)
    return true;
  // `__LINE__` moves, and `TEST(x)` is an error in an `#if` of a build that does not define it.
  if (macro->isBuiltinMacro() || macro->isFunctionLike())
    return false;
  return llvm::all_of(macro->tokens(), [&](const clang::Token &token) {
    return !token.getIdentifierInfo() ||
           expandsAlike(token.getIdentifierInfo()->getName(), there, seen);
  });
}

} // namespace renest::sites
