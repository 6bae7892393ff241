#include "rewrite/source_file.h"

#include "rewrite/fingerprint.h"
#include "rewrite/marker.h"
#include "rewrite/permission_flags.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Regex.h"

#include <array>

namespace renest {
namespace {

/// What the comments from `index` on say together. A formatter may have reflowed them.
std::string wordsFrom(const Tokens &tokens, size_t index) {
  std::string words;
  for (const size_t end = skipComments(tokens, index); index < end; ++index)
    words += (words.empty() ? "" : " ") + wordsOf(tokens[index]);
  return words;
}

struct Marker {
  std::string version;
  std::string sourceHash;
  /// Empty in the closing lines.
  std::string blockHash;
  std::string recipe;
  Permissions uses;
};

std::optional<Marker> markerAt(const Tokens &tokens, size_t index) {
  static const llvm::Regex pattern(
      R"(^renest v([0-9]+) ([0-9a-f]{8})( ([0-9a-f]{8}))?: (generated|end))"
      R"(( with (--[^:.]*)[^.]*\.)? ?(.*\))?)");
  if (tokens[index].kind != Token::Comment || !wordsOf(tokens[index]).starts_with("renest"))
    return std::nullopt;
  const std::string words = wordsFrom(tokens, index);
  llvm::SmallVector<llvm::StringRef> parts;
  if (!pattern.match(words, &parts))
    return std::nullopt;
  return Marker{parts[1].str(), parts[2].str(), parts[4].str(), parts[8].str(),
                permissionsIn(parts[7].str())};
}

/// The index just past the comments from `index` on, if they say this.
std::optional<size_t> endOfWords(const Tokens &tokens, size_t index, std::string_view expected) {
  std::string words;
  while (index < tokens.size() && tokens[index].kind == Token::Comment) {
    words += (words.empty() ? "" : " ") + wordsOf(tokens[index++]);
    if (words == expected)
      return index;
    if (words.empty() || !expected.starts_with(words))
      break;
  }
  return std::nullopt;
}

/// Reads the lines from the `#if` above a marker to its `#endif`.
class GroupReader {
public:
  GroupReader(const SourceFile &file, const Tokens &tokens, size_t marker)
      : file(file), tokens(tokens), marker(marker) {}

  [[noreturn]] void fail(const std::string &cause) const {
    throw UserError("this generated block is damaged: " + cause,
                    file.locate(tokens[marker].span.begin),
                    {{{}, "restore its lines, or delete all that is left of them"}});
  }

  ByteRange read(std::string_view lastWords) const {
    size_t first = marker;
    while (first > 0 && tokens[first - 1].inDirective && !tokens[first].opensDirective)
      --first;
    if (directiveAt(tokens, first) != "if" || !tokens[first].startsLine)
      fail("the `#if` above its marker is missing");
    const std::optional<size_t> end = endOfWords(tokens, matchingEndif() + 2, lastWords);
    if (!end)
      fail("its last line, `#endif // " + std::string(lastWords) + "`, is missing");
    if (*end < tokens.size() && !tokens[*end].startsLine)
      fail("something was added to the line of its `#endif`");
    return {lineStart(file.text, tokens[first].span.begin),
            nextLineStart(file.text, tokens[*end - 1].span.end)};
  }

private:
  size_t matchingEndif() const {
    int depth = 0;
    for (size_t index = marker + 1; index < tokens.size() && !markerAt(tokens, index); ++index) {
      const std::string_view name = directiveAt(tokens, index);
      if (name == "endif" && depth == 0)
        return index;
      if (name.starts_with("el") && depth == 0)
        fail("it has gained an `#" + std::string(name) + "`");
      depth += name.starts_with("if") - (name == "endif");
    }
    fail("its `#endif` is missing");
  }

  const SourceFile &file;
  const Tokens &tokens;
  size_t marker;
};

} // namespace

std::string blockHash(const std::string &opening, const std::string &closing,
                      const Permissions &uses) {
  std::vector<std::string> texts = {opening, closing};
  llvm::append_range(texts, flagsOf(uses));
  return fingerprint(texts);
}

TextEdits Block::removal() const {
  TextEdits edits = {{opening, {}}};
  if (closing)
    edits.push_back({*closing, {}});
  return edits;
}

SourceFile::SourceFile(std::string path, std::string text)
    : path(std::move(path)), text(std::move(text)), lines(this->text), clean(this->text),
      tokens(tokenize(this->text)) {
  findBlocks(tokens);
  for (const Block &block : blocks)
    for (const TextEdit &edit : block.removal())
      std::replace_if(
          clean.begin() + edit.span.begin, clean.begin() + edit.span.end,
          [](char c) { return c != '\r' && c != '\n'; }, ' ');
  if (!blocks.empty())
    tokens = tokenize(clean);
  findDirectives();
}

void SourceFile::findBlocks(const Tokens &all) {
  std::vector<std::string> blockHashes;
  for (size_t index = 0; index < all.size();) {
    const GroupReader group(*this, all, index);
    const std::optional<Marker> marker = markerAt(all, index);
    if (!marker) {
      if (endOfWords(all, index++, reminder))
        group.fail("the marker at its top is missing");
      continue;
    }
    const bool isClosing = marker->blockHash.empty();
    const ByteRange span = group.read(isClosing ? closingTag : reminder);
    if (!isClosing) {
      blocks.push_back({.opening = span,
                        .sourceHash = marker->sourceHash,
                        .recipe = marker->recipe,
                        .uses = marker->uses,
                        .isForeign = marker->version != formatVersion});
      blockHashes.push_back(marker->blockHash);
    } else if (blocks.empty() || blocks.back().closing ||
               blocks.back().sourceHash != marker->sourceHash) {
      group.fail("the lines above its loop are missing");
    } else {
      blocks.back().closing = span;
    }
    index = tokenAt(all, span.end);
  }
  for (auto [block, hash] : llvm::zip(blocks, blockHashes))
    block.isEdited =
        !block.isForeign &&
        hash != blockHash(std::string(block.opening.of(text)),
                          std::string(block.closing.value_or(ByteRange{}).of(text)), block.uses);
}

void SourceFile::findDirectives() {
  constexpr std::string_view prefix = "renest:";
  for (size_t index = 0; index < tokens.size(); ++index) {
    if (tokens[index].kind != Token::Comment || !wordsOf(tokens[index]).starts_with(prefix))
      continue;
    LoopDirective directive{tokens[index].span, wordsOf(tokens[index]).substr(prefix.size()),
                            tokens[index].startsLine};
    static const llvm::Regex offWithReason("^ ?off([^a-z_]|$)");
    if (offWithReason.match(directive.text))
      directive.text = "off";
    // A formatter wraps long steps. Prose that follows them is neither a step nor part of one.
    static const llvm::Regex startsWithStep(R"(^(else$|(else )?[a-z_]+\())");
    const auto continues = [&](const Token &next) {
      const llvm::StringRef steps = directive.text;
      return next.kind == Token::Comment && !directive.isOff() &&
             lines.lineOf(next.span.begin) == lines.lineOf(directive.span.end) + 1 &&
             (steps.count('(') > steps.count(')') || startsWithStep.match(wordsOf(next)));
    };
    for (; index + 1 < tokens.size() && continues(tokens[index + 1]); ++index) {
      directive.text += " " + wordsOf(tokens[index + 1]);
      directive.span.end = tokens[index + 1].span.end;
    }
    directive.text = llvm::StringRef(directive.text).trim().str();
    directives.push_back(std::move(directive));
  }
}

bool SourceFile::hasForLoop() const {
  return llvm::any_of(tokens, [](const Token &token) { return token.text == "for"; });
}

Location SourceFile::locate(size_t offset) const {
  const unsigned line = lines.lineOf(offset);
  return {path, line, static_cast<unsigned>(offset - lines.startOf(line) + 1)};
}

size_t SourceFile::statementAfter(size_t offset) const {
  const size_t index = skipPragmas(tokens, tokenAt(tokens, offset));
  return index < tokens.size() ? tokens[index].span.begin : text.size();
}

std::string_view SourceFile::wordAt(size_t offset) const {
  const size_t index = tokenAt(tokens, offset);
  return index < tokens.size() ? tokens[index].text : std::string_view();
}

bool SourceFile::isForLoopAt(size_t offset) const {
  size_t index = tokenAt(tokens, offset);
  const auto is = [&](std::string_view word) {
    return index < tokens.size() && tokens[index].text == word;
  };
  const bool isMacro = index < tokens.size() && tokens[index].kind == Token::Word &&
                       llvm::none_of(std::array{"for", "if", "else", "while", "do", "switch"}, is);
  if (isMacro) {
    ++index;
    index = skipPragmas(tokens, is("(") ? skipBrackets(tokens, index) : index);
  }
  return is("for");
}

ByteRange SourceFile::statementAt(size_t offset) const {
  const size_t index = tokenAt(tokens, offset);
  return {offset, index < tokens.size()
                      ? tokens[std::max(endOfStatement(tokens, index), index + 1) - 1].span.end
                      : offset};
}

bool SourceFile::isBlank(ByteRange span) const {
  return span.begin <= span.end &&
         skipComments(tokens, tokenAt(tokens, span.begin)) >= tokenAt(tokens, span.end);
}

} // namespace renest
