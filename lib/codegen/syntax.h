// Generated statements, and their layout as lines.
#pragma once

#include "support/code.h"

namespace renest {

struct Line;
using Lines = std::vector<Line>;

struct Line {
  enum Kind : unsigned char { Statement, Declaration, Directive, Comment, Block, If, For };
  Kind kind = Statement;
  /// A whole line; the test of an If; what stands between a For's parentheses, less its type.
  /// A line break continues it on the next line.
  std::string text;
  /// What a Declaration declares, so that it can go if nothing uses it; a For's own counter.
  std::string name;
  /// The type of a For's own counter.
  std::string type;
  /// The directives that bind a For.
  std::vector<std::string> pragmas;
  Lines body;
  Lines otherwise;
};

inline Line statement(const std::string &text) { return {.text = text + ";"}; }
inline Line directive(const std::string &text) { return {.kind = Line::Directive, .text = text}; }
inline Line comment(const std::string &text) { return {.kind = Line::Comment, .text = text}; }
inline Line declaration(const std::string &name, const std::string &text) {
  return {.kind = Line::Declaration, .text = text + ";", .name = name};
}
inline Line block(Lines body) { return {.kind = Line::Block, .body = std::move(body)}; }
inline Line branch(const std::string &test, Lines body, Lines otherwise = {}) {
  return {
      .kind = Line::If, .text = test, .body = std::move(body), .otherwise = std::move(otherwise)};
}

/// Breaks a long line after its commas.
std::string wrapped(std::string text);

void append(Lines &lines, Lines more);
/// Appends, in braces if it declares something.
void appendScoped(Lines &lines, Lines more);
bool mentionsName(const Lines &lines, const std::string &name);
void dropUnusedDeclarations(Lines &lines);
/// Puts short neighbouring declarations that start with `type` on one line.
void mergeDeclarations(Lines &lines, const std::string &type);
/// Merges `T x;` with the `x = ...;` that is its first use.
void initializeWhereFirstSet(Lines &lines);

struct Style {
  /// No `//` comments, and no declarations in a `for`.
  bool isC89 = false;
  /// A declaration after a statement opens braces of its own.
  bool declaresFirst = false;
};

void layOut(const Lines &lines, int depth, Style style, std::vector<CodeLine> &out);

} // namespace renest
