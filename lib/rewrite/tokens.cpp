#include "rewrite/tokens.h"

#include "clang/Basic/CharInfo.h"
#include "clang/Lex/Lexer.h"
#include "llvm/ADT/StringExtras.h"

#include <algorithm>

namespace renest {
namespace {

/// Lexes every dialect well enough to tell code from comments and literals.
const clang::LangOptions &anyDialect() {
  static const clang::LangOptions options = [] {
    clang::LangOptions all;
    all.CPlusPlus = all.CPlusPlus11 = all.CPlusPlus14 = all.CPlusPlus17 = true;
    all.LineComment = all.RawStringLiterals = all.DollarIdents = true;
    return all;
  }();
  return options;
}

std::string withoutSplices(const char *begin, const char *end) {
  std::string text;
  while (begin < end) {
    const auto [character, size] = clang::Lexer::getCharAndSizeNoWarn(begin, anyDialect());
    begin += size;
    if (begin <= end)
      text += character;
  }
  return text;
}

} // namespace

Tokens tokenize(const std::string &text) {
  const char *const data = text.c_str();
  clang::Lexer lexer({}, anyDialect(), data, data, data + text.size());
  lexer.SetCommentRetentionState(true);
  Tokens tokens;
  bool inDirective = false;
  bool lineHasCode = false;
  for (;;) {
    clang::Token raw;
    lexer.LexFromRawLexer(raw);
    if (raw.is(clang::tok::eof))
      return tokens;
    const size_t end = lexer.getBufferLocation() - data;
    Token &token = tokens.emplace_back();
    token.span = {end - raw.getLength(), end};
    token.kind = raw.is(clang::tok::comment)          ? Token::Comment
                 : raw.is(clang::tok::raw_identifier) ? Token::Word
                                                      : Token::Other;
    token.text = withoutSplices(data + token.span.begin, data + end);
    if (raw.isAtStartOfLine()) {
      const size_t start = lineStart(text, token.span.begin);
      const bool isJoined = clang::isVerticalWhitespace(data[start - (start > 0)]) && start > 0 &&
                            clang::Lexer::isNewLineEscaped(data, data + start - 1);
      token.startsLine = !isJoined;
      inDirective = lineHasCode = false;
    }
    token.opensDirective = raw.is(clang::tok::hash) && !lineHasCode;
    inDirective |= token.opensDirective;
    lineHasCode |= token.kind != Token::Comment;
    token.inDirective = inDirective;
  }
}

size_t tokenAt(const Tokens &tokens, size_t offset) {
  return std::ranges::lower_bound(tokens, offset, {},
                                  [](const Token &token) { return token.span.begin; }) -
         tokens.begin();
}

size_t endOfDirective(const Tokens &tokens, size_t index) {
  do
    ++index;
  while (index < tokens.size() && tokens[index].inDirective && !tokens[index].opensDirective);
  return index;
}

std::string_view directiveAt(const Tokens &tokens, size_t index) {
  if (index >= tokens.size() || !tokens[index].opensDirective)
    return {};
  const size_t name = skipComments(tokens, index + 1);
  return name < endOfDirective(tokens, index) ? tokens[name].text : std::string_view();
}

size_t skipComments(const Tokens &tokens, size_t index) {
  while (index < tokens.size() && tokens[index].kind == Token::Comment)
    ++index;
  return index;
}

size_t skipPragmas(const Tokens &tokens, size_t index) {
  size_t outside = index;
  for (int depth = 0;;) {
    index = skipComments(tokens, index);
    if (depth == 0)
      outside = index;
    const std::string_view name = directiveAt(tokens, index);
    const bool continuesConditional = depth > 0 && (name.starts_with("el") || name == "endif");
    depth += name.starts_with("if") - (name == "endif");
    if (name == "pragma" || name.starts_with("if") || continuesConditional)
      index = endOfDirective(tokens, index);
    else if (index + 1 < tokens.size() && tokens[index].text == "_Pragma")
      index = skipBrackets(tokens, index + 1);
    else
      return outside;
  }
}

size_t skipBrackets(const Tokens &tokens, size_t index) {
  int depth = 0;
  do {
    const std::string &text = tokens[index++].text;
    depth +=
        (text == "(" || text == "[" || text == "{") - (text == ")" || text == "]" || text == "}");
  } while (depth > 0 && index < tokens.size());
  return index;
}

std::string wordsOf(const Token &comment) {
  const std::string text = withPlainSpaces(comment.text);
  llvm::StringRef body = llvm::StringRef(text).drop_front(2);
  const bool isDelimited = comment.text.starts_with("/*");
  if (isDelimited)
    body.consume_back("*/");
  llvm::SmallVector<llvm::StringRef> lines;
  llvm::SmallVector<llvm::StringRef> words;
  llvm::SplitString(body, lines, "\r\n");
  for (const llvm::StringRef line : lines)
    llvm::SplitString(isDelimited ? line.ltrim().ltrim('*') : line.ltrim('/'), words);
  return llvm::join(words, " ");
}

} // namespace renest
