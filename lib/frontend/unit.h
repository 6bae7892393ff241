// What the preprocessor did in the project's own files of one translation unit.
#pragma once

#include "frontend/source_text.h"
#include "support/error.h"

#include "clang/Basic/FileEntry.h"
#include "llvm/ADT/StringMap.h"

#include <map>
#include <memory>
#include <optional>
#include <set>

namespace clang {
class MacroInfo;
class Preprocessor;
} // namespace clang

namespace renest::sites {

/// Bytes of one inclusion of a file.
struct Span {
  clang::FileID file;
  unsigned begin = 0;
  unsigned end = 0;

  bool contains(const Span &other) const {
    return file == other.file && begin <= other.begin && other.end <= end;
  }
};

struct MacroUse {
  llvm::StringRef name;
  const clang::MacroInfo *macro = nullptr;
  /// Of the name, which may itself come from a macro.
  clang::SourceLocation location;
  /// The use that is written in the file: this one, or the one whose expansion holds it.
  Span written;
};

/// A `#define` or `#undef`, which this build may skip.
struct MacroLine {
  clang::FileID file;
  const Directive *directive = nullptr;

  Span span() const { return {file, directive->begin(), directive->end()}; }
};

class Unit {
public:
  /// Starts to listen. The questions below may be asked once the unit is parsed.
  explicit Unit(clang::Preprocessor &preprocessor);
  Unit(const Unit &) = delete;
  Unit &operator=(const Unit &) = delete;

  clang::Preprocessor &preprocessor;
  const clang::SourceManager &sources;

  const SourceText &textOf(clang::FileID file);
  llvm::ArrayRef<Word> wordsIn(const Span &span);
  /// What is written in a file for these tokens. Empty if they end in another file.
  Span spanOf(clang::SourceRange range) const;
  clang::SourceLocation startOf(const Span &span) const;
  Location placeOf(const Span &span) const;

  /// Neither a system header nor the command line.
  bool isProject(clang::FileID file) const { return records.contains(file); }
  /// The span itself, then the `#include` that read its file, and so on up to the main file.
  std::vector<Span> inclusionsOf(const Span &span) const;
  /// Whether `outer` is one of the files whose `#include` led to `inner`.
  bool isIncluderOf(clang::FileID outer, clang::FileID inner) const;
  /// Whether `file` is `other` or asks for it, directly or not, whatever was read before.
  bool bringsIn(clang::FileID file, clang::FileID other);

  bool isSkipped(const Span &span) const;
  bool isSkipped(clang::FileID file, const Conditional &conditional, size_t branch) const;
  /// Leaves out the uses in directives.
  std::vector<MacroUse> macroUsesIn(const Span &span,
                                    bool (*isWanted)(const clang::MacroInfo &) = nullptr);
  /// Null if the name is no macro there.
  const clang::MacroInfo *macroAt(llvm::StringRef name, const Span &span) const;
  const llvm::StringMap<std::vector<MacroLine>> &macroLines();
  llvm::ArrayRef<MacroLine> macroLinesOf(llvm::StringRef name);
  /// Whether any directive in the project's files holds this word.
  bool hasDirectiveWith(llvm::StringRef word);

private:
  class Listener;
  struct FileRecord {
    std::vector<Span> skipped;
    std::multimap<unsigned, MacroUse> macroUses;
  };
  using Files = std::set<const clang::FileEntry *>;

  std::map<clang::FileID, FileRecord> records;
  std::map<const clang::FileEntry *, Files> included;
  std::map<const clang::FileEntry *, Files> reached;
  std::map<const clang::FileEntry *, std::unique_ptr<SourceText>> texts;
  std::optional<llvm::StringMap<std::vector<MacroLine>>> linesByMacro;
};

} // namespace renest::sites
