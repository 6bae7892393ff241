#include "codegen/syntax.h"

#include <algorithm>
#include <sstream>

namespace renest {
namespace {

bool isWordCharacter(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_';
}

bool hasWord(const std::string &text, const std::string &word) {
  for (size_t at = text.find(word); at != std::string::npos; at = text.find(word, at + 1)) {
    const bool isMember = at > 0 && (text[at - 1] == '.' || text.substr(0, at).ends_with("->"));
    if (!isMember && (at == 0 || !isWordCharacter(text[at - 1])) &&
        !isWordCharacter(text[at + word.size()]))
      return true;
  }
  return false;
}

bool mentions(const Line &line, const std::string &name) {
  return (line.kind != Line::Comment && hasWord(line.text, name)) || hasWord(line.type, name) ||
         std::ranges::any_of(line.pragmas,
                             [&](const std::string &pragma) { return hasWord(pragma, name); }) ||
         mentionsName(line.body, name) || mentionsName(line.otherwise, name);
}

/// Whether an `else` after or inside it could seem to belong to an `if` around it.
bool endsInIf(const Line &line) {
  return line.kind == Line::If ||
         (line.kind == Line::For && line.body.size() == 1 && endsInIf(line.body[0]));
}

class Layout {
public:
  Layout(Style style, std::vector<CodeLine> &out) : style_(style), out_(out) {}

  void list(const Lines &lines, int depth) {
    const int outer = depth;
    bool mayDeclare = true;
    for (const Line &line : lines) {
      if (style_.declaresFirst && line.kind == Line::Declaration && !mayDeclare)
        put(depth++, "{");
      if (line.kind != Line::Directive && line.kind != Line::Comment)
        mayDeclare = line.kind == Line::Declaration;
      one(line, depth);
    }
    while (depth > outer)
      put(--depth, "}");
  }

private:
  void put(int depth, const std::string &text) {
    std::istringstream lines(text);
    int continuation = 0;
    for (std::string line; std::getline(lines, line); continuation = 1)
      out_.push_back({depth + continuation, line});
  }

  void one(const Line &line, int depth) {
    switch (line.kind) {
    case Line::Comment:
      put(depth, style_.isC89 ? "/* " + line.text + " */" : "// " + line.text);
      break;
    case Line::Block:
      put(depth, "{");
      list(line.body, depth + 1);
      put(depth, "}");
      break;
    case Line::If:
      ifElse(line, depth);
      break;
    case Line::For:
      loop(line, depth);
      break;
    default:
      put(depth, line.text);
    }
  }

  static bool needsBraces(const Lines &body) {
    return body.size() != 1 || body[0].kind == Line::Declaration;
  }

  void nested(const std::string &head, const Lines &body, bool hasBraces, int depth) {
    const bool isBlock = body.size() == 1 && body[0].kind == Line::Block;
    put(depth, hasBraces || isBlock ? head + " {" : head);
    list(isBlock ? body[0].body : body, depth + 1);
    if (hasBraces || isBlock)
      put(depth, "}");
  }

  void ifElse(const Line &line, int depth) {
    const bool hasElse = !line.otherwise.empty();
    nested("if (" + line.text + ")", line.body,
           hasElse || needsBraces(line.body) || endsInIf(line.body[0]), depth);
    if (hasElse) {
      out_.pop_back();
      nested("} else", line.otherwise, true, depth);
    }
  }

  void loop(const Line &line, int depth) {
    if (style_.isC89 && !line.type.empty()) {
      Line bare = line;
      bare.type.clear();
      one(block({declaration(line.name, line.type + " " + line.name), bare}), depth);
      return;
    }
    for (const std::string &pragma : line.pragmas)
      put(depth, pragma);
    const bool opensWithConditional =
        line.body.size() == 1 && line.body[0].pragmas.size() > 1; // keeps `#ifdef` inside braces
    nested("for (" + (line.type.empty() ? "" : line.type + " ") + line.text + ")", line.body,
           needsBraces(line.body) || opensWithConditional, depth);
  }

  Style style_;
  std::vector<CodeLine> &out_;
};

} // namespace

std::string wrapped(std::string text) {
  constexpr size_t longestLine = 84;
  for (size_t start = 0; text.size() - start > longestLine;) {
    const size_t comma = text.rfind(", ", start + longestLine);
    if (comma == std::string::npos || comma < start)
      break;
    text[comma + 1] = '\n';
    start = comma + 2;
  }
  return text;
}

void append(Lines &lines, Lines more) { std::ranges::move(more, std::back_inserter(lines)); }

void appendScoped(Lines &lines, Lines more) {
  if (std::ranges::count(more, Line::Declaration, &Line::kind) > 0)
    lines.push_back(block(std::move(more)));
  else
    append(lines, std::move(more));
}

bool mentionsName(const Lines &lines, const std::string &name) {
  return std::ranges::any_of(lines, [&](const Line &line) { return mentions(line, name); });
}

void dropUnusedDeclarations(Lines &lines) {
  for (auto line = lines.end(); line != lines.begin();) {
    --line;
    dropUnusedDeclarations(line->body);
    dropUnusedDeclarations(line->otherwise);
    const auto usesIt = [&](const Line &later) { return mentions(later, line->name); };
    if (line->kind == Line::Declaration && !line->name.empty() &&
        std::none_of(line + 1, lines.end(), usesIt))
      line = lines.erase(line);
  }
}

void mergeDeclarations(Lines &lines, const std::string &type) {
  constexpr size_t longestLine = 100;
  const auto fits = [&](const Line &line) {
    return line.kind == Line::Declaration && line.text.starts_with(type) &&
           line.text[type.size()] != '*';
  };
  for (auto line = lines.begin(); line != lines.end(); ++line) {
    mergeDeclarations(line->body, type);
    mergeDeclarations(line->otherwise, type);
    while (line + 1 != lines.end() && fits(*line) && fits(line[1]) &&
           line->text.size() + line[1].text.size() - type.size() < longestLine) {
      line->text.back() = ',';
      line->text += " " + line[1].text.substr(type.size());
      lines.erase(line + 1);
    }
  }
}

void initializeWhereFirstSet(Lines &lines) {
  for (auto line = lines.begin(); line != lines.end();) {
    const std::string &name = line->name;
    const auto use = std::find_if(line + 1, lines.end(),
                                  [&](const Line &later) { return mentions(later, name); });
    const size_t end = line->text.rfind(" " + name);
    if (line->kind != Line::Declaration || name.empty() || use == lines.end() ||
        use->kind != Line::Statement || line->text.find_first_of("[(,") != std::string::npos ||
        !use->text.starts_with(name + " = ") || hasWord(use->text.substr(name.size()), name)) {
      ++line;
      continue;
    }
    // It keeps no name, so that a value which nothing reads is still computed.
    *use = {.kind = Line::Declaration, .text = line->text.substr(0, end + 1) + use->text};
    line = lines.erase(line);
  }
}

void layOut(const Lines &lines, int depth, Style style, std::vector<CodeLine> &out) {
  Layout(style, out).list(lines, depth);
}

} // namespace renest
