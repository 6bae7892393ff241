#include "rewrite/fingerprint.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

namespace renest {
namespace {

/// Spells statements with braces round every body. Dropping braces instead would confuse programs
/// that differ in where a body ends, or in which `if` has the `else`.
class CanonicalSpelling {
public:
  CanonicalSpelling(const Tokens &tokens, size_t index)
      : next(skipComments(tokens, index)), tokens(tokens) {}

  void all() {
    while (!atEnd())
      is("}") ? take() : statement();
  }

  void statement() {
    while (!atEnd() && tokens[next].opensDirective)
      directive();
    if (is("{")) {
      compound();
    } else if (is("if")) {
      headAndBody();
      if (is("else")) {
        take();
        body();
      }
    } else if (is("for") || is("while") || is("switch")) {
      headAndBody();
    } else if (is("do")) {
      take();
      body();
      simple();
    } else if (is("else")) { // parted from its `if` by a preprocessor line
      take();
      body();
    } else if (is("_Pragma")) {
      head();
      statement();
    } else {
      simple();
    }
  }

  std::string spelling;
  size_t next;
  size_t end = 0;

private:
  bool atEnd() const { return next >= tokens.size(); }
  bool is(std::string_view text) const { return !atEnd() && tokens[next].text == text; }

  void take() {
    spelling += is(">>") ? "> >" : tokens[next].text;
    spelling += ' ';
    end = next + 1;
    next = skipComments(tokens, end);
  }

  void takeUpTo(size_t limit) {
    while (next < limit)
      take();
  }

  void directive() {
    takeUpTo(endOfDirective(tokens, next));
    spelling += '\n';
  }

  void compound() {
    take();
    while (!atEnd() && !is("}"))
      statement();
    if (!atEnd())
      take();
  }

  void head() {
    take();
    if (is("constexpr"))
      take();
    if (is("("))
      takeUpTo(skipBrackets(tokens, next));
  }

  void headAndBody() {
    head();
    body();
  }

  void body() {
    const bool isBare = !is("{");
    spelling += isBare ? "{ " : "";
    statement();
    spelling += isBare ? "} " : "";
  }

  void simple() {
    for (int depth = 0; !atEnd() && !is("}");) {
      if (tokens[next].opensDirective) {
        directive();
      } else if (is("{")) {
        compound();
        if (depth <= 0 && !atEnd() && tokens[next].kind == Token::Word)
          return;
      } else if (depth <= 0 && (is("for") || is("if") || is("do") || is("switch"))) {
        return statement(); // after a label, or a macro that stands for a loop's head
      } else {
        const bool isLast = depth <= 0 && is(";");
        depth += is("(") - is(")");
        take();
        if (isLast)
          return;
      }
    }
  }

  const Tokens &tokens;
};

} // namespace

std::string fingerprint(const std::vector<std::string> &texts) {
  std::string all;
  for (const std::string &text : texts) {
    const Tokens tokens = tokenize(text);
    CanonicalSpelling canonical(tokens, 0);
    canonical.all();
    all += canonical.spelling + '\0';
  }
  return llvm::utohexstr(llvm::xxh3_64bits(llvm::arrayRefFromStringRef(all)) >> 32, true, 8);
}

size_t endOfStatement(const Tokens &tokens, size_t index) {
  CanonicalSpelling canonical(tokens, index);
  canonical.statement();
  return canonical.end;
}

} // namespace renest
