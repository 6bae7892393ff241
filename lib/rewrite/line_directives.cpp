#include "rewrite/line_directives.h"

#include "llvm/ADT/StringExtras.h"

#include <map>
#include <set>

namespace renest {

TextEdits withLineDirectives(const SourceFile &file, const TextEdits &edits,
                             std::string_view path) {
  TextEdits result = coalesce(edits);
  std::set<size_t> places;
  for (const TextEdit &edit : result)
    places.insert(edit.span.end);

  // From each of these offsets on, the file's own `#line` adds this much to line numbers.
  std::map<size_t, int64_t> shifts = {{0, 0}};
  const Tokens &tokens = file.tokens;
  for (size_t index = 0; index < tokens.size(); ++index) {
    const std::string_view name = directiveAt(tokens, index);
    if (name.empty())
      continue;
    const size_t end = endOfDirective(tokens, index);
    const size_t below = nextLineStart(file.text, tokens[end - 1].span.end);
    int64_t number = 0;
    if (llvm::to_integer(name == "line" && index + 2 < end ? tokens[index + 2].text : name, number,
                         10))
      shifts[below] = number - file.lines.lineOf(below);
    // A build that skips a block skips the `#line` below it too.
    if ((name.starts_with("el") || name == "endif") && !places.empty() && *places.begin() < below &&
        end < tokens.size())
      places.insert(below);
  }

  const size_t top = lineStart(file.text, 0);
  const std::string lineBreak(lineBreakAt(file.text, top));
  result.insert(result.begin(), {{top, top}, "#line 1 " + stringLiteral(path) + lineBreak});
  for (const size_t place : places) {
    const int64_t line = file.lines.lineOf(place) + std::prev(shifts.upper_bound(place))->second;
    result.push_back({{place, place}, "#line " + std::to_string(line) + lineBreak});
  }
  return result;
}

} // namespace renest
