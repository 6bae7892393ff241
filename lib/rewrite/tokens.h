// Source text as unexpanded tokens, from Clang's raw lexer.
#pragma once

#include "rewrite/text.h"

#include <cstdint>
#include <string>

namespace renest {

struct Token {
  enum Kind : uint8_t { Word, Comment, Other };

  Kind kind = Other;
  /// Without backslash-newlines.
  std::string text;
  ByteRange span;
  /// Nothing but blanks stands before it on its line, and no backslash joins that to the last.
  bool startsLine = false;
  /// On a preprocessor line, comments included.
  bool inDirective = false;
  /// The `#` of such a line.
  bool opensDirective = false;
};

using Tokens = std::vector<Token>;

Tokens tokenize(const std::string &text);

/// The index of the first token that starts at or after `offset`.
size_t tokenAt(const Tokens &tokens, size_t offset);
/// The index just past the preprocessor line that starts at `index`.
size_t endOfDirective(const Tokens &tokens, size_t index);
/// The directive's name, such as `if`, if one starts at `index`. Otherwise empty.
std::string_view directiveAt(const Tokens &tokens, size_t index);
/// The first index from `index` on that is no comment.
size_t skipComments(const Tokens &tokens, size_t index);
/// The same, also past pragmas and conditionals that hold nothing else.
size_t skipPragmas(const Tokens &tokens, size_t index);
/// The index just past the bracket that matches the one at `index`.
size_t skipBrackets(const Tokens &tokens, size_t index);

/// What a comment says, without its delimiters and the stars that start its lines, and with one
/// space between words.
std::string wordsOf(const Token &comment);

} // namespace renest
