#include "frontend/unit.h"

#include "frontend/parse.h"

#include "clang/Basic/SourceManager.h"
#include "clang/Lex/Preprocessor.h"

namespace renest::sites {

using clang::FileID;
using clang::SourceLocation;
using llvm::StringRef;

class Unit::Listener : public clang::PPCallbacks {
public:
  explicit Listener(Unit &unit) : unit(unit) {}

  void LexedFileChanged(FileID file, LexedFileChangeReason reason,
                        clang::SrcMgr::CharacteristicKind kind, FileID, SourceLocation) override {
    if (reason == LexedFileChangeReason::EnterFile && kind == clang::SrcMgr::C_User &&
        unit.sources.getFileEntryForID(file))
      unit.records.try_emplace(file);
  }

  void InclusionDirective(SourceLocation hash, const clang::Token &, StringRef, bool,
                          clang::CharSourceRange, clang::OptionalFileEntryRef file, StringRef,
                          StringRef, const clang::Module *, bool,
                          clang::SrcMgr::CharacteristicKind) override {
    if (file)
      unit.included[unit.sources.getFileEntryForID(unit.sources.getFileID(hash))].insert(*file);
  }

  void SourceRangeSkipped(clang::SourceRange range, SourceLocation) override {
    const auto [file, begin] = unit.sources.getDecomposedLoc(range.getBegin());
    if (unit.isProject(file))
      unit.records[file].skipped.push_back(
          {file, begin, unit.sources.getFileOffset(range.getEnd())});
  }

  void MacroExpands(const clang::Token &name, const clang::MacroDefinition &definition,
                    clang::SourceRange range, const clang::MacroArgs *) override {
    const auto [file, begin] = unit.sources.getDecomposedExpansionLoc(name.getLocation());
    if (unit.isProject(file))
      unit.records[file].macroUses.emplace(begin, MacroUse{name.getIdentifierInfo()->getName(),
                                                           definition.getMacroInfo(),
                                                           name.getLocation(), unit.spanOf(range)});
  }

private:
  Unit &unit;
};

Unit::Unit(clang::Preprocessor &preprocessor)
    : preprocessor(preprocessor), sources(preprocessor.getSourceManager()) {
  preprocessor.addPPCallbacks(std::make_unique<Listener>(*this));
}

const SourceText &Unit::textOf(FileID file) {
  std::unique_ptr<SourceText> &text = texts[sources.getFileEntryForID(file)];
  if (!text)
    text = std::make_unique<SourceText>(
        sources, file, preprocessor.getLangOpts(),
        [&](unsigned begin, unsigned end) { return isSkipped({file, begin, end}); });
  return *text;
}

llvm::ArrayRef<Word> Unit::wordsIn(const Span &span) {
  return textOf(span.file).wordsIn(span.begin, span.end);
}

Span Unit::spanOf(clang::SourceRange range) const {
  if (range.isInvalid())
    return {};
  const clang::CharSourceRange written = sources.getExpansionRange(range);
  const auto [file, begin] = sources.getDecomposedLoc(written.getBegin());
  const auto [lastFile, last] = sources.getDecomposedLoc(written.getEnd());
  if (lastFile != file || last < begin)
    return {file, begin, begin};
  return {file, begin,
          last + clang::Lexer::MeasureTokenLength(written.getEnd(), sources,
                                                  preprocessor.getLangOpts())};
}

SourceLocation Unit::startOf(const Span &span) const {
  return sources.getComposedLoc(span.file, span.begin);
}

Location Unit::placeOf(const Span &span) const { return renest::placeOf(sources, startOf(span)); }

std::vector<Span> Unit::inclusionsOf(const Span &span) const {
  std::vector<Span> spans = {span};
  for (SourceLocation at = sources.getIncludeLoc(span.file); at.isValid();
       at = sources.getIncludeLoc(spans.back().file))
    spans.push_back(spanOf(at));
  return spans;
}

bool Unit::isIncluderOf(FileID outer, FileID inner) const {
  return outer != inner &&
         llvm::any_of(inclusionsOf({inner}), [&](const Span &at) { return at.file == outer; });
}

bool Unit::bringsIn(FileID file, FileID other) {
  const clang::FileEntry *start = sources.getFileEntryForID(file);
  Files &files = reached[start];
  for (std::vector pending = {start}; !pending.empty();) {
    const clang::FileEntry *next = pending.back();
    pending.pop_back();
    if (files.insert(next).second)
      llvm::append_range(pending, included[next]);
  }
  return files.contains(sources.getFileEntryForID(other));
}

bool Unit::isSkipped(const Span &span) const {
  const auto record = records.find(span.file);
  return record != records.end() && llvm::any_of(record->second.skipped, [&](const Span &skipped) {
           return skipped.contains(span);
         });
}

bool Unit::isSkipped(FileID file, const Conditional &conditional, size_t branch) const {
  // What Clang skips starts at the branch's own `#`, and takes in the directive that ends it.
  return isSkipped(
      {file, conditional.heads[branch]->begin(), conditional.heads[branch + 1]->begin() + 1});
}

std::vector<MacroUse> Unit::macroUsesIn(const Span &span,
                                        bool (*isWanted)(const clang::MacroInfo &)) {
  std::vector<MacroUse> found;
  if (!isProject(span.file))
    return found;
  const SourceText &text = textOf(span.file);
  const auto &uses = records[span.file].macroUses;
  for (auto use = uses.lower_bound(span.begin); use != uses.end() && use->first < span.end; ++use) {
    if (isWanted && !isWanted(*use->second.macro))
      continue;
    if (const auto words = text.wordsIn(use->first, use->first + 1);
        !words.empty() && words[0].directive < 0)
      found.push_back(use->second);
  }
  return found;
}

const clang::MacroInfo *Unit::macroAt(StringRef name, const Span &span) const {
  const clang::IdentifierTable &identifiers = preprocessor.getIdentifierTable();
  const auto identifier = identifiers.find(name);
  if (identifier == identifiers.end())
    return nullptr;
  return preprocessor.getMacroDefinitionAtLoc(identifier->second, startOf(span)).getMacroInfo();
}

const llvm::StringMap<std::vector<MacroLine>> &Unit::macroLines() {
  if (!linesByMacro) {
    linesByMacro.emplace();
    for (const auto &[file, record] : records)
      for (const Directive &line : textOf(file).directives)
        if ((line.name == "define" || line.name == "undef") && !line.operands().empty())
          (*linesByMacro)[line.operands()[0].text].push_back({file, &line});
  }
  return *linesByMacro;
}

llvm::ArrayRef<MacroLine> Unit::macroLinesOf(StringRef name) {
  const auto lines = macroLines().find(name);
  if (lines == macroLines().end())
    return {};
  return lines->second;
}

bool Unit::hasDirectiveWith(StringRef word) {
  return llvm::any_of(records, [&](const auto &record) {
    return llvm::any_of(textOf(record.first).directives,
                        [&](const Directive &line) { return mentions(line.words, word); });
  });
}

} // namespace renest::sites
