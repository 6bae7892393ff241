// A file as the user wrote it, and the blocks and `// renest:` directives that it holds.
#pragma once

#include "rewrite/edit.h"
#include "rewrite/tokens.h"
#include "support/error.h"
#include "support/permissions.h"

#include <optional>

namespace renest {

/// Lines that an earlier run inserted.
struct Block {
  /// Whole lines: those above the nest, and any that close the block below it.
  ByteRange opening;
  std::optional<ByteRange> closing;
  std::string sourceHash;
  std::string recipe;
  Permissions uses;
  /// Its code no longer matches its hash.
  bool isEdited = false;
  /// In a format that this release cannot check.
  bool isForeign = false;

  TextEdits removal() const;
};

/// `// renest: off` or `// renest: STEPS`.
struct LoopDirective {
  ByteRange span;
  std::string text;
  bool startsLine = true;

  bool isOff() const { return text == "off"; }
};

/// The second hash of a marker. It covers the recorded permissions, although they are in a comment.
std::string blockHash(const std::string &opening, const std::string &closing,
                      const Permissions &uses);

class SourceFile {
public:
  /// Throws UserError if a block is damaged, so that its extent cannot be told.
  SourceFile(std::string path, std::string text);

  const std::string path;
  const std::string text;
  const LineTable lines;
  std::vector<Block> blocks;
  std::vector<LoopDirective> directives;
  /// The text with every block blanked out. Offsets and lines are the same in both.
  std::string clean;
  /// Those of `clean`.
  Tokens tokens;

  bool hasForLoop() const;
  Location locate(size_t offset) const;
  /// Where the statement that follows `offset` starts, past comments and pragmas.
  size_t statementAfter(size_t offset) const;
  /// The token there, or nothing at the end of the file.
  std::string_view wordAt(size_t offset) const;
  /// Whether a `for` stands there, perhaps behind a macro that may be a pragma.
  bool isForLoopAt(size_t offset) const;
  /// The statement that starts there, as far as tokens alone can tell.
  ByteRange statementAt(size_t offset) const;
  /// Whether nothing but comments stands in the span.
  bool isBlank(ByteRange span) const;

private:
  void findBlocks(const Tokens &all);
  void findDirectives();
};

} // namespace renest
