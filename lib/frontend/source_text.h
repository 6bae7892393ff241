// A file as it is written: all its tokens and directives, also those that this build skips.
#pragma once

#include "clang/Basic/SourceLocation.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <deque>
#include <string>
#include <vector>

namespace clang {
class LangOptions;
} // namespace clang

namespace renest::sites {

/// A token. Offsets are bytes of the file.
struct Word {
  /// Without line continuations.
  llvm::StringRef text;
  unsigned begin = 0;
  unsigned end = 0;
  bool isIdentifier = false;
  /// The index of the directive that it is part of, or -1.
  int directive = -1;
};

/// `#ifdef X`, `#if !defined(X)` and the like.
struct NameTest {
  /// Empty for any other directive.
  llvm::StringRef macro;
  bool asksDefined = true;
};

struct Directive {
  /// `define`, `ifdef`, ...
  llvm::StringRef name;
  /// All its words, from the `#`.
  llvm::ArrayRef<Word> words;
  /// The index of the conditional that it opens, divides or closes, or -1.
  int conditional = -1;

  unsigned begin() const { return words.front().begin; }
  unsigned end() const { return words.back().end; }
  /// The words after the name.
  llvm::ArrayRef<Word> operands() const { return words.drop_front(name.empty() ? 1 : 2); }
  NameTest nameTest() const;
};

/// From `#if` to `#endif`.
struct Conditional {
  /// Each branch lies between two neighbours. The last is the `#endif`.
  std::vector<const Directive *> heads;

  unsigned begin() const { return heads.front()->begin(); }
  unsigned end() const { return heads.back()->end(); }
  size_t branchCount() const { return heads.size() - 1; }
  bool contains(unsigned offset) const { return begin() < offset && offset < end(); }
  size_t branchAt(unsigned offset) const;
};

/// Leaves out renest's own blocks, so that a file reads the same before and after a rewrite.
class SourceText {
public:
  /// Tells whether the preprocessor skipped all the bytes between two offsets.
  using IsSkipped = llvm::function_ref<bool(unsigned, unsigned)>;

  SourceText(const clang::SourceManager &sources, clang::FileID file,
             const clang::LangOptions &language, IsSkipped isSkipped);
  SourceText(const SourceText &) = delete;
  SourceText &operator=(const SourceText &) = delete;

  llvm::StringRef bytes;
  std::vector<Word> words;
  std::vector<Directive> directives;
  /// Ordered by their beginnings, so an outer one comes before those inside it.
  std::vector<Conditional> conditionals;

  /// The directives between the offset and the code before it.
  llvm::ArrayRef<Directive> directivesAbove(unsigned offset) const;
  /// The index of the first word that ends after the offset.
  size_t indexAt(unsigned offset) const;
  size_t indexOf(const Word &word) const { return &word - words.data(); }
  llvm::ArrayRef<Word> wordsIn(unsigned begin, unsigned end) const;
  llvm::ArrayRef<Directive> directivesIn(unsigned begin, unsigned end) const;
  /// The macro that the conditional tests and at once defines, as in `#ifndef N`, `#define N 8`.
  llvm::StringRef defaultedMacro(const Conditional &conditional) const;
  bool isIncludeGuard(const Conditional &conditional) const;

private:
  void keepWords(llvm::ArrayRef<std::vector<Word>> lines, IsSkipped isSkipped);
  void findDirectives();

  std::deque<std::string> joinedWords;
};

/// The words without comments: a space for each gap, and a line of its own for each directive.
std::string spell(llvm::ArrayRef<Word> words);

bool mentions(llvm::ArrayRef<Word> words, llvm::StringRef text);

} // namespace renest::sites
