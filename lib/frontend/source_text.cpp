#include "frontend/source_text.h"

#include "clang/Basic/SourceManager.h"
#include "clang/Lex/Lexer.h"

namespace renest::sites {
namespace {

using llvm::ArrayRef;
using llvm::StringRef;

bool isDirective(ArrayRef<Word> line) { return line[0].text == "#" || line[0].text == "%:"; }

StringRef directiveName(ArrayRef<Word> line) {
  return isDirective(line) && line.size() > 1 ? line[1].text : StringRef();
}

bool opensConditional(StringRef name) {
  return name == "if" || name == "ifdef" || name == "ifndef";
}

/// The number of lines in the block that the first line opens, or 0.
size_t lengthOfBlock(ArrayRef<std::vector<Word>> lines, SourceText::IsSkipped isSkipped) {
  if (directiveName(lines[0]) != "if" || !mentions(lines[0], "__GNUC__") ||
      !mentions(lines[0], "RENEST_OFF"))
    return 0;
  size_t length = 1;
  for (int depth = 1; depth > 0 && length < lines.size(); ++length)
    depth +=
        opensConditional(directiveName(lines[length])) - (directiveName(lines[length]) == "endif");
  return isSkipped(lines[0][0].begin, lines[length - 1][0].end) ? length : 0;
}

} // namespace

NameTest Directive::nameTest() const {
  ArrayRef<Word> rest = operands();
  if (name.ends_with("def") && !rest.empty())
    return {rest[0].text, !name.ends_with("ndef")};
  const bool isNegated = !rest.empty() && rest[0].text == "!";
  rest = rest.drop_front(isNegated);
  const bool hasParentheses = rest.size() == 4 && rest[1].text == "(";
  if ((rest.size() != 2 && !hasParentheses) || rest[0].text != "defined")
    return {};
  return {rest[hasParentheses ? 2 : 1].text, !isNegated};
}

size_t Conditional::branchAt(unsigned offset) const {
  size_t branch = 0;
  while (branch + 1 < branchCount() && heads[branch + 1]->begin() <= offset)
    ++branch;
  return branch;
}

SourceText::SourceText(const clang::SourceManager &sources, clang::FileID file,
                       const clang::LangOptions &language, IsSkipped isSkipped)
    : bytes(sources.getBufferData(file)) {
  clang::Lexer lexer(file, sources.getBufferOrFake(file), sources, language);
  std::vector<std::vector<Word>> lines;
  clang::Token token;
  for (lexer.LexFromRawLexer(token); token.isNot(clang::tok::eof); lexer.LexFromRawLexer(token)) {
    const unsigned begin = sources.getFileOffset(token.getLocation());
    StringRef text = bytes.substr(begin, token.getLength());
    if (token.needsCleaning())
      text = joinedWords.emplace_back(clang::Lexer::getSpelling(token, sources, language));
    if (token.isAtStartOfLine() || lines.empty())
      lines.emplace_back();
    lines.back().push_back(
        {text, begin, begin + token.getLength(), token.is(clang::tok::raw_identifier)});
  }
  keepWords(lines, isSkipped);
  findDirectives();
}

void SourceText::keepWords(ArrayRef<std::vector<Word>> lines, IsSkipped isSkipped) {
  int directiveCount = 0;
  while (!lines.empty()) {
    if (const size_t length = lengthOfBlock(lines, isSkipped)) {
      lines = lines.drop_front(length);
      continue;
    }
    const int directive = isDirective(lines[0]) ? directiveCount++ : -1;
    for (const Word &word : lines.consume_front())
      words.emplace_back(word).directive = directive;
  }
}

void SourceText::findDirectives() {
  for (ArrayRef<Word> rest = words; !rest.empty();) {
    const ArrayRef<Word> run =
        rest.take_while([&](const Word &word) { return word.directive == rest[0].directive; });
    if (run[0].directive >= 0)
      directives.push_back({directiveName(run), run});
    rest = rest.drop_front(run.size());
  }
  std::vector<int> open;
  for (Directive &directive : directives) {
    const StringRef name = directive.name;
    if (opensConditional(name)) {
      open.push_back(static_cast<int>(conditionals.size()));
      conditionals.emplace_back();
    } else if (open.empty() || !(name.starts_with("elif") || name == "else" || name == "endif")) {
      continue;
    }
    directive.conditional = open.back();
    conditionals[open.back()].heads.push_back(&directive);
    if (name == "endif")
      open.pop_back();
  }
}

size_t SourceText::indexAt(unsigned offset) const {
  return llvm::partition_point(words, [&](const Word &word) { return word.end <= offset; }) -
         words.begin();
}

ArrayRef<Word> SourceText::wordsIn(unsigned begin, unsigned end) const {
  return ArrayRef(words).drop_front(indexAt(begin)).take_while([&](const Word &word) {
    return word.begin < end;
  });
}

ArrayRef<Directive> SourceText::directivesIn(unsigned begin, unsigned end) const {
  return ArrayRef(directives)
      .drop_while([&](const Directive &directive) { return directive.begin() < begin; })
      .take_while([&](const Directive &directive) { return directive.begin() < end; });
}

ArrayRef<Directive> SourceText::directivesAbove(unsigned offset) const {
  size_t index = indexAt(offset);
  while (index > 0 && words[index - 1].directive >= 0)
    --index;
  return directivesIn(index == 0 ? 0 : words[index - 1].end, offset);
}

StringRef SourceText::defaultedMacro(const Conditional &conditional) const {
  const Directive &test = *conditional.heads.front();
  const Directive &next = *(&test + 1);
  if (conditional.branchCount() != 1 || next.name != "define" || next.operands().empty())
    return {};
  const auto [macro, asksDefined] = test.nameTest();
  return !asksDefined && macro == next.operands()[0].text ? macro : StringRef();
}

bool SourceText::isIncludeGuard(const Conditional &conditional) const {
  if (defaultedMacro(conditional).empty())
    return false;
  const ArrayRef<Word> value = (conditional.heads.front() + 1)->operands().drop_front();
  return value.empty() || (spell(value) == "1" && conditional.begin() == words.front().begin &&
                           conditional.end() == words.back().end);
}

std::string spell(ArrayRef<Word> words) {
  std::string text;
  for (const Word &word : words) {
    if (!text.empty() && (&word - 1)->end != word.begin)
      text += (&word - 1)->directive == word.directive ? ' ' : '\n';
    text += word.text;
  }
  return text;
}

bool mentions(ArrayRef<Word> words, StringRef text) {
  return llvm::any_of(words, [&](const Word &word) { return word.text == text; });
}

} // namespace renest::sites
