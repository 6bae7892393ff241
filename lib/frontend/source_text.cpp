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

bool opensBlock(ArrayRef<Word> line) {
  return directiveName(line) == "if" && mentions(line, "__GNUC__") && mentions(line, "RENEST_OFF");
}

} // namespace

size_t Conditional::branchAt(unsigned offset) const {
  size_t branch = 0;
  while (branch + 1 < branchCount() && heads[branch + 1]->begin() <= offset)
    ++branch;
  return branch;
}

SourceText::SourceText(const clang::SourceManager &sources, clang::FileID file,
                       const clang::LangOptions &language)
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
  keepWords(lines);
  findDirectives();
}

void SourceText::keepWords(ArrayRef<std::vector<Word>> lines) {
  int depthInBlock = 0;
  int directiveCount = 0;
  for (const std::vector<Word> &line : lines) {
    if (depthInBlock > 0) {
      depthInBlock += opensConditional(directiveName(line)) - (directiveName(line) == "endif");
    } else if (opensBlock(line)) {
      depthInBlock = 1;
    } else {
      const int directive = isDirective(line) ? directiveCount++ : -1;
      for (const Word &word : line)
        words.emplace_back(word).directive = directive;
    }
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

StringRef SourceText::defaultedMacro(const Conditional &conditional) const {
  const Directive &test = *conditional.heads.front();
  const Directive &next = *(&test + 1);
  if (conditional.branchCount() != 1 || next.name != "define" || next.operands().empty())
    return {};
  const StringRef name = next.operands()[0].text;
  std::string tested = test.name == "ifndef" ? "!defined" : "";
  for (const Word &word : test.operands())
    if (word.text != "(" && word.text != ")")
      tested += word.text;
  return tested == "!defined" + name.str() ? name : StringRef();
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
