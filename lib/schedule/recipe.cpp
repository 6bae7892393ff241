#include "schedule/recipe.h"

#include "schedule/loop_tree.h"
#include "support/text.h"

#include <algorithm>
#include <charconv>
#include <numeric>
#include <utility>

namespace renest {
namespace {

constexpr const char *blanks = " \t\r\n";
constexpr int deepestNesting = 32;

std::string trimmed(const std::string &text) {
  const size_t first = text.find_first_not_of(blanks);
  if (first == std::string::npos)
    return "";
  return text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

bool isNameCharacter(char c) {
  const auto byte = static_cast<unsigned char>(c);
  return std::isalnum(byte) != 0 || c == '_' || c == '#' || c == '$' || byte >= 0x80;
}

/// The first of `stops` from `at` on that is outside parentheses and quotes, else the end.
size_t findOutside(const std::string &text, size_t at, std::string_view stops) {
  int depth = 0;
  bool isQuoted = false;
  for (; at < text.size(); ++at) {
    if (text[at] == '"')
      isQuoted = !isQuoted;
    else if (!isQuoted && depth == 0 && stops.find(text[at]) != std::string_view::npos)
      break;
    else if (!isQuoted)
      depth += static_cast<int>(text[at] == '(') - static_cast<int>(text[at] == ')');
  }
  return at;
}

Argument parseArgument(const std::string &text, const std::string &rule) {
  if (text.size() >= 2 && text.front() == '"' && text.back() == '"')
    return {text.substr(1, text.size() - 2), "", true};
  const size_t colon = findOutside(text, 0, ":");
  Argument argument{trimmed(text.substr(0, colon)),
                    colon < text.size() ? trimmed(text.substr(colon + 1)) : ""};
  if (argument.name.empty() || (colon < text.size() && argument.value.empty()))
    throw UserError("an argument of " + ticked(rule) + " is incomplete: " + ticked(text));
  return argument;
}

class PolyParser {
public:
  explicit PolyParser(const std::string &text) : text_(text) {}

  Poly parse() {
    Poly result = sum(0);
    if (peek() != '\0' || at_ < text_.size())
      fail();
    return result;
  }

private:
  [[noreturn]] void fail() const {
    throw UserError("cannot read " + ticked(text_) +
                    ": expected small integers and names, joined by +, - and *");
  }

  char peek() {
    at_ = std::min(text_.find_first_not_of(blanks, at_), text_.size());
    return text_[at_];
  }

  bool take(char c) {
    const bool found = peek() == c;
    at_ += found ? 1 : 0;
    return found;
  }

  Poly sum(int depth) {
    Poly total = product(depth);
    while (peek() == '+' || peek() == '-')
      total += product(depth);
    return total;
  }

  Poly product(int depth) {
    Poly total = factor(depth);
    for (int factors = 1; take('*'); ++factors) {
      total = total * factor(depth);
      if (factors > 3 || total.terms().size() > deepestNesting)
        fail();
    }
    return total;
  }

  Poly factor(int depth) {
    if (depth > deepestNesting)
      fail();
    if (take('-'))
      return -factor(depth + 1);
    if (take('+'))
      return factor(depth + 1);
    if (take('(')) {
      Poly inner = sum(depth + 1);
      if (!take(')'))
        fail();
      return inner;
    }
    const size_t begin = at_;
    while (at_ < text_.size() && isNameCharacter(text_[at_]))
      ++at_;
    if (at_ == begin)
      fail();
    if (std::isdigit(static_cast<unsigned char>(text_[begin])) == 0)
      return Poly::variable(text_.substr(begin, at_ - begin));
    constexpr int64_t largest = 1 << 20;
    int64_t value = 0;
    const auto [end, error] = std::from_chars(&text_[begin], &text_[at_], value);
    const std::string_view unit(end, &text_[at_]);
    if (error != std::errc() || value > largest || (!unit.empty() && unit != "v"))
      fail();
    return unit.empty() ? Poly(value) : value * Poly::variable(lanesName);
  }

  const std::string &text_;
  size_t at_ = 0;
};

size_t editDistance(const std::string &a, const std::string &b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char c : a) {
    size_t diagonal = row[0]++;
    for (size_t at = 1; at <= b.size(); ++at)
      diagonal = std::exchange(
          row[at], std::min({row[at] + 1, row[at - 1] + 1, diagonal + (c == b[at - 1] ? 0 : 1)}));
  }
  return row.back();
}

} // namespace

std::string Step::str() const {
  std::vector<std::string> parts;
  for (const Argument &argument : arguments) {
    if (argument.isQuoted)
      parts.push_back('"' + argument.name + '"');
    else
      parts.push_back(argument.name + (argument.value.empty() ? "" : ":" + argument.value));
  }
  return rule + "(" + joined(parts, ", ") + ")";
}

std::string Recipe::str() const {
  std::vector<std::string> words;
  for (const Steps &steps : versions) {
    if (!words.empty())
      words.emplace_back("else");
    for (const Step &step : steps)
      words.push_back(step.str());
  }
  return joined(words, " ");
}

std::vector<std::string> splitList(const std::string &text) {
  std::vector<std::string> parts;
  if (trimmed(text).empty())
    return parts;
  for (size_t at = 0; at <= text.size();) {
    const size_t comma = findOutside(text, at, ",");
    parts.push_back(trimmed(text.substr(at, comma - at)));
    at = comma + 1;
  }
  return parts;
}

Recipe parseRecipe(const std::string &text) {
  Recipe recipe{{{}}};
  for (size_t at = text.find_first_not_of(blanks); at < text.size();
       at = text.find_first_not_of(blanks, at)) {
    const size_t begin = at;
    while (at < text.size() && isNameCharacter(text[at]))
      ++at;
    Step step{text.substr(begin, at - begin)};
    if (step.rule == "else") {
      recipe.versions.emplace_back();
      continue;
    }
    at = text.find_first_not_of(blanks, at);
    if (step.rule.empty() || at == std::string::npos || text[at] != '(')
      throw UserError("expected a step such as `tile(i:32)` at " + ticked(text.substr(begin)));
    const size_t close = findOutside(text, at + 1, ")");
    if (close == text.size())
      throw UserError("a `)` is missing after " + ticked(text.substr(begin)));
    for (const std::string &part : splitList(text.substr(at + 1, close - at - 1)))
      step.arguments.push_back(parseArgument(part, step.rule));
    recipe.versions.back().push_back(std::move(step));
    at = close + 1;
  }
  for (const Steps &steps : recipe.versions) {
    if (steps.empty())
      throw UserError("the recipe has no steps");
    if (&steps != &recipe.versions.back() && steps[0].rule != "specialize" &&
        steps[0].rule != "winograd")
      throw UserError("the steps before `else` must start with `specialize` or `winograd`");
  }
  return recipe;
}

Poly parsePoly(const std::string &text) {
  try {
    return PolyParser(text).parse();
  } catch (const Refusal &overflow) {
    throw UserError(overflow.what());
  }
}

std::string recipeText(const Poly &poly) {
  const Poly rest = poly.substitute({{lanesName, 0}});
  const int64_t vectors = poly.slope(lanesName).value_or(0).constantTerm();
  if (vectors == 0)
    return rest.str();
  const std::string count = std::to_string(vectors) + "v";
  return rest == 0 ? count : rest.str() + " + " + count;
}

std::string didYouMean(const std::string &name, const Names &known) {
  const auto distance = [&](const std::string &other) { return editDistance(name, other); };
  const auto nearest = std::ranges::min_element(known, {}, distance);
  return nearest == known.end() ? "" : "; did you mean " + ticked(*nearest) + "?";
}

} // namespace renest
