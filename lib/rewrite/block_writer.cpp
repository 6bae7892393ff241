#include "rewrite/block_writer.h"

#include "rewrite/marker.h"
#include "rewrite/permission_flags.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace renest {
namespace {

/// The start of the line below the nest, past any comments that trail it.
std::optional<size_t> lineBelow(const SourceFile &file, ByteRange nest) {
  size_t end = nest.end;
  for (size_t index = tokenAt(file.tokens, end);
       index < file.tokens.size() && !file.tokens[index].startsLine; ++index) {
    if (file.tokens[index].kind != Token::Comment)
      return std::nullopt;
    end = file.tokens[index].span.end;
  }
  if (lineEnd(file.text, end) == file.text.size() ||
      !llvm::StringRef(ByteRange{end, lineEnd(file.text, end)}.of(file.text)).trim().empty())
    return std::nullopt;
  return nextLineStart(file.text, end);
}

/// One level: by how much the loop's body is indented, or else the first indented line of code.
std::string_view indentationUnit(const SourceFile &file, size_t loop, size_t end) {
  const auto firstDeeper = [&](ByteRange indices, std::string_view base) {
    for (size_t index = indices.begin; index < indices.end; ++index) {
      const Token &token = file.tokens[index];
      if (!token.startsLine || token.inDirective || token.kind == Token::Comment)
        continue;
      const std::string_view indentation = indentationAt(file.text, token.span.begin);
      if (indentation != base)
        return indentation.starts_with(base) ? indentation.substr(base.size()) : "";
    }
    return std::string_view();
  };
  const size_t keyword = tokenAt(file.tokens, loop);
  for (const std::string_view unit :
       {firstDeeper({skipBrackets(file.tokens, std::min(keyword + 1, file.tokens.size() - 1)),
                     tokenAt(file.tokens, end)},
                    indentationAt(file.text, loop)),
        firstDeeper({0, keyword + 1}, "")})
    if (!unit.empty() && unit.size() <= 8)
      return unit;
  return "    ";
}

/// Text that can neither end its comment nor join the next line to it.
std::string harmless(const std::string &text) {
  std::string result;
  for (char c : text) {
    if (static_cast<unsigned char>(c) < ' ' || c == '\\')
      c = ' ';
    const char last = result.empty() ? ' ' : result.back();
    if ((last == '*' && c == '/') || (last == '/' && c == '*') || (last == '?' && c == '?'))
      result += ' ';
    result += c;
  }
  return result;
}

bool bindsLoosely(const std::string &condition) {
  const Tokens tokens = tokenize(condition);
  for (size_t index = 0; index < tokens.size(); index = skipBrackets(tokens, index))
    if (llvm::is_contained({"||", "or", "?", ","}, tokens[index].text))
      return true;
  return false;
}

std::string conjunction(std::vector<std::string> terms, const BlockSite &site, const Code &code) {
  for (const std::string &condition :
       llvm::concat<const std::string>(site.buildConditions, code.buildConditions)) {
    const std::string term = bindsLoosely(condition) ? "(" + condition + ")" : condition;
    if (!llvm::is_contained(terms, term))
      terms.push_back(term);
  }
  return llvm::join(terms, " && ");
}

class Layout {
public:
  Layout(const SourceFile &file, const BlockSite &site)
      : site(site), loop(file.statementAfter(site.nest.begin)),
        base(indentationAt(file.text, loop)), unit(indentationUnit(file, loop, site.nest.end)),
        lineBreak(lineBreakAt(file.text, loop)) {}

  std::string line(const std::string &text, int depth = 0) const {
    std::string result;
    if (!text.empty() && !text.starts_with('#')) {
      result = base;
      for (int level = 0; level < depth; ++level)
        result += unit;
    }
    return result.append(text).append(lineBreak);
  }

  std::string comment(const std::string &text) const {
    return site.hasLineComments ? "// " + text : "/* " + text + " */";
  }

  std::string permissionLine(const Permissions &uses) const {
    if (uses == Permissions())
      return "";
    const std::string consequences = consequencesOf(uses);
    return line(comment("with " + llvm::join(flagsOf(uses), " ") +
                        (consequences.empty() ? "" : ": " + consequences) + "."));
  }

  std::string recipeLines(const std::string &recipe) const {
    const size_t width = 74 - std::min<size_t>(base.size(), 34);
    const std::string text = harmless(recipe);
    std::string lines;
    for (llvm::StringRef rest = llvm::StringRef(text).trim(); !rest.empty();) {
      size_t size = rest.size();
      if (size > width) {
        const size_t lastFit = rest.take_front(width + 1).rfind(") ");
        size =
            std::min(size, lastFit != llvm::StringRef::npos ? lastFit + 1 : rest.find(' ', width));
      }
      lines += line(comment(rest.take_front(size).str()));
      rest = rest.drop_front(size).ltrim();
    }
    return lines;
  }

  /// The code, with the braces that open above the nest.
  std::string codeLines(const Code &code, bool isConditional) const {
    std::string lines = code.fallsBack && site.isUnbracedBody ? line("{") : "";
    for (const CodeLine &generated : code.lines) {
      // Unless a directive follows the `else`, InsertBraces opens a brace inside the `#if` and
      // closes it outside.
      if (isConditional && &generated == &code.lines.back() && generated.text.ends_with(':'))
        lines += line("# " + comment("keeps clang-format from adding a brace"));
      lines += line(generated.text, generated.depth);
    }
    return lines + (code.fallsBack && site.isSequence ? line("{") : "");
  }

  std::string closingBraces() const {
    return (site.isSequence ? line("}") : "") + (site.isUnbracedBody ? line("}") : "");
  }

private:
  const BlockSite &site;
  size_t loop;
  std::string_view base;
  std::string_view unit;
  std::string_view lineBreak;
};

TextEdits surround(const SourceFile &file, ByteRange nest, const std::string &above,
                   const std::string &below) {
  const size_t top = lineStart(file.text, nest.begin);
  TextEdits edits = {{{top, top}, above}};
  if (!below.empty()) {
    const std::optional<size_t> bottom = lineBelow(file, nest);
    if (!bottom)
      throw Refusal("the loop does not end its line, so no line can be inserted below it");
    edits.push_back({{*bottom, *bottom}, below});
  }
  return edits;
}

} // namespace

TextEdits writeBlock(const SourceFile &file, const BlockSite &site, const Code &code,
                     const std::string &recipe, const std::string &sourceHash,
                     const Permissions &uses) {
  const Layout layout(file, site);
  const std::string head = layout.line(
      "#if " + conjunction({"defined __GNUC__", "__SIZEOF_POINTER__ == 8", "!defined RENEST_OFF"},
                           site, code));
  const auto marker = [&](const std::string &rest) {
    return layout.line(
        layout.comment("renest v" + std::string(formatVersion) + " " + sourceHash + rest));
  };
  const std::string body = layout.permissionLine(uses) + layout.recipeLines(recipe) +
                           layout.codeLines(code, true) +
                           layout.line("#endif " + layout.comment(std::string(reminder)));
  std::string closing = layout.closingBraces();
  if (!closing.empty())
    closing = head + marker(": end") + closing +
              layout.line("#endif " + layout.comment(std::string(closingTag)));
  return surround(file, site.nest,
                  head + marker(" " + blockHash(head + body, closing, uses) + ": generated") + body,
                  closing);
}

TextEdits writeReplacement(const SourceFile &file, const BlockSite &site, const Code &code) {
  const Layout layout(file, site);
  const std::string condition = conjunction({}, site, code);
  const std::string lines = layout.codeLines(code, !condition.empty());
  if (code.fallsBack) {
    const auto guarded = [&](const std::string &text) {
      return condition.empty() || text.empty()
                 ? text
                 : layout.line("#if " + condition) + text + layout.line("#endif");
    };
    return surround(file, site.nest, guarded(lines), guarded(layout.closingBraces()));
  }
  if (!condition.empty())
    return surround(file, site.nest, layout.line("#if " + condition) + lines + layout.line("#else"),
                    layout.line("#endif"));
  return {{{lineStart(file.text, site.nest.begin), site.nest.end},
           llvm::StringRef(lines).rtrim("\r\n").str()}};
}

} // namespace renest
