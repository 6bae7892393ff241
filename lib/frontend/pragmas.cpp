#include "frontend/pragmas.h"

#include "clang/Basic/CharInfo.h"
#include "clang/Lex/Preprocessor.h"

namespace renest::sites {
namespace {

using llvm::ArrayRef;
using llvm::StringRef;

constexpr int everyLoop = 1000;

/// A name in a pragma, and what follows it in parentheses.
struct Clause {
  StringRef name;
  StringRef arguments;
};

bool isNameCharacter(char c) { return clang::isAsciiIdentifierContinue(c); }

/// With `nested`, also the names inside parentheses.
std::vector<Clause> clausesOf(StringRef text, bool nested) {
  std::vector<Clause> clauses;
  while (!(text = text.drop_until(isNameCharacter)).empty()) {
    const StringRef name = text.take_while(isNameCharacter);
    text = text.drop_front(name.size()).ltrim();
    size_t length = 0;
    if (text.starts_with("("))
      for (int depth = 0; length < text.size() && (length == 0 || depth > 0); ++length)
        depth += (text[length] == '(') - (text[length] == ')');
    clauses.push_back({name, length < 2 ? StringRef() : text.slice(1, length - 1).trim()});
    if (!nested)
      text = text.drop_front(length);
  }
  return clauses;
}

bool isOneOf(StringRef name, std::initializer_list<StringRef> names) {
  return llvm::is_contained(names, name);
}

bool allAre(ArrayRef<Clause> clauses, std::initializer_list<StringRef> names) {
  return llvm::all_of(clauses, [&](const Clause &clause) { return isOneOf(clause.name, names); });
}

bool anyIs(ArrayRef<Clause> clauses, std::initializer_list<StringRef> names) {
  return llvm::any_of(clauses, [&](const Clause &clause) { return isOneOf(clause.name, names); });
}

void readClauses(ArrayRef<Clause> clauses, Pragma &pragma) {
  for (const auto &[name, arguments] : clauses) {
    int depth = 1;
    if (isOneOf(name, {"collapse", "ordered"}) && !arguments.empty() &&
        arguments.getAsInteger(10, depth))
      depth = everyLoop;
    if (isOneOf(name, {"tile", "sizes", "permutation"}))
      depth = static_cast<int>(arguments.count(',')) + 1;
    if (name == "interchange")
      depth = 2;
    pragma.depth = std::max(pragma.depth, depth);
    pragma.listsVariables |= name == "default" && arguments != "shared";
    if (name == "private")
      for (const Clause &variable : clausesOf(arguments, false))
        pragma.privateNames.push_back(variable.name.str());
  }
}

Pragma::Kind kindOfParallel(StringRef family, ArrayRef<Clause> clauses) {
  const StringRef first = clauses.empty() ? StringRef() : clauses[0].name;
  if (isOneOf(first, {"barrier", "flush", "taskwait", "taskyield", "cancel", "cancellation",
                      "threadprivate", "declare", "update", "wait", "enter", "exit"}))
    return Pragma::Barrier;
  if (family == "omp" && isOneOf(first, {"simd", "unroll"}) &&
      allAre(clauses.drop_front(),
             {"simdlen", "safelen", "aligned", "nontemporal", "collapse", "full", "partial"}))
    return Pragma::Hint;
  if (family == "omp" && first == "parallel" && clauses.size() > 1 && clauses[1].name == "for" &&
      allAre(clauses.drop_front(2),
             {"simd", "collapse", "schedule", "shared", "private", "default"}))
    return Pragma::ParallelFor;
  return Pragma::Construct;
}

Pragma::Kind kindOf(ArrayRef<Clause> clauses) {
  if (clauses.empty())
    return Pragma::Standalone;
  if (isOneOf(clauses[0].name, {"omp", "acc"}))
    return kindOfParallel(clauses[0].name, clauses.drop_front());
  const ArrayRef<Clause> head = clauses.take_front(2);
  if (anyIs(head, {"STDC", "fp", "float_control", "fenv_access", "fp_contract"}))
    return Pragma::FloatingPoint;
  if (anyIs(head, {"scop", "endscop", "diagnostic", "warning", "message", "region", "endregion",
                   "mark", "once", "pack", "push_macro", "pop_macro", "poison"}))
    return Pragma::Standalone;
  return Pragma::Hint; // some compiler may bind an unknown pragma to the loop
}

Pragma readPragma(StringRef text, const Span &span) {
  const std::vector<Clause> clauses = clausesOf(text, false);
  Pragma pragma{kindOf(clauses), span};
  if (!clauses.empty() && isOneOf(clauses[0].name, {"omp", "acc"}))
    readClauses(clauses, pragma);
  return pragma;
}

/// For an attribute, or a macro with all that it may expand to: the worst that the words allow.
Pragma guessPragma(StringRef text, const Span &span) {
  const std::vector<Clause> clauses = clausesOf(text, true);
  Pragma pragma{Pragma::Hint, span};
  if (anyIs(clauses, {"omp", "acc"})) {
    pragma.kind = Pragma::Construct;
    readClauses(clauses, pragma);
  } else if (anyIs(clauses, {"STDC", "fp", "float_control"})) {
    pragma.kind = Pragma::FloatingPoint;
  } else if (anyIs(clauses, {"diagnostic"})) {
    pragma.kind = Pragma::Standalone;
  }
  return pragma;
}

/// Adds the bodies that the macro has in any build, and those of the macros in them.
void addBodies(Unit &unit, StringRef name, const Span &use, std::set<StringRef> &seen,
               std::string &text) {
  if (!seen.insert(name).second)
    return;
  for (const MacroLine &line : unit.macroLinesOf(name))
    for (const Word &word : line.directive->operands().drop_front()) {
      text += " " + word.text.str();
      if (word.isIdentifier)
        addBodies(unit, word.text, use, seen, text);
    }
  const clang::MacroInfo *macro = unit.macroAt(name, use);
  if (!macro || !unit.macroLinesOf(name).empty())
    return;
  for (const clang::Token &token : macro->tokens()) {
    text += " " + unit.preprocessor.getSpelling(token);
    if (const clang::IdentifierInfo *identifier = token.getIdentifierInfo())
      addBodies(unit, identifier->getName(), use, seen, text);
  }
}

/// The first word and the brackets that follow it, or that it opens.
ArrayRef<Word> firstGroupOf(ArrayRef<Word> rest) {
  size_t length = rest[0].isIdentifier ? 1 : 0;
  if (length == 1 && (rest.size() == 1 || rest[1].text != "("))
    return rest.take_front();
  int depth = 0;
  do {
    depth += isOneOf(rest[length].text, {"(", "["}) - isOneOf(rest[length].text, {")", "]"});
  } while (++length < rest.size() && depth > 0);
  return rest.take_front(length);
}

/// Whether each definition of the macro, in any build, holds nothing but pragmas.
bool holdsOnlyPragmas(Unit &unit, StringRef name, std::set<StringRef> callers = {}) {
  if (isOneOf(name, {"_Pragma", "__pragma"}))
    return true;
  const auto &lines = unit.macroLinesOf(name);
  return !lines.empty() && callers.insert(name).second &&
         llvm::all_of(lines, [&](const MacroLine &line) {
           ArrayRef<Word> rest = line.directive->operands();
           const bool hasParameters = rest.size() > 1 && rest[1].begin == rest[0].end;
           const ArrayRef<Word> head = hasParameters ? firstGroupOf(rest) : rest.take_front();
           for (rest = rest.drop_front(head.size()); !rest.empty();
                rest = rest.drop_front(firstGroupOf(rest).size()))
             if (llvm::is_contained(llvm::map_range(head, std::mem_fn(&Word::text)),
                                    rest[0].text) ||
                 !holdsOnlyPragmas(unit, rest[0].text, callers))
               return false;
           return true;
         });
}

/// The pragma, attribute, or macro that may be a pragma, that starts with this word.
std::optional<Pragma> pragmaAt(Unit &unit, clang::FileID file, size_t index) {
  const SourceText &text = unit.textOf(file);
  const Word &word = text.words[index];
  if (word.directive >= 0) {
    const Directive &line = text.directives[word.directive];
    if (line.name != "pragma" || word.begin != line.begin())
      return {};
    return readPragma(spell(line.operands()), {file, line.begin(), line.end()});
  }
  const bool isAttribute =
      word.text == "[" && index + 1 < text.words.size() && text.words[index + 1].text == "[";
  const Span start{file, word.begin, word.end};
  if (!isAttribute && !(word.isIdentifier &&
                        (unit.macroAt(word.text, start) || !unit.macroLinesOf(word.text).empty())))
    return {};
  const ArrayRef<Word> group = firstGroupOf(ArrayRef(text.words).drop_front(index));
  const Span span{file, word.begin, group.back().end};
  if (word.text == "_Pragma" && group.size() == 4 && group[2].text.starts_with("\""))
    return readPragma(group[2].text, span);
  std::string expansions = spell(group);
  if (isAttribute)
    return guessPragma(expansions, span);
  std::set<StringRef> seen;
  for (const Word &part : group)
    if (part.isIdentifier)
      addBodies(unit, part.text, span, seen, expansions);
  if (StringRef(expansions).contains_insensitive("_pragma"))
    return guessPragma(expansions, span);
  return {};
}

/// Walks back from a statement, through every branch of the conditionals on the way, up to code.
class BindingFinder {
public:
  BindingFinder(Unit &unit, clang::FileID file) : unit(unit), file(file), text(unit.textOf(file)) {}

  /// Looks at the words from `stop` up to `index`. Whether some build has no code among them.
  bool walk(size_t index, size_t stop) {
    while (index > stop) {
      const Word &last = text.words[index - 1];
      if (last.directive < 0) {
        index = startOfGroup(index - 1);
        if (!take(index))
          return false;
        continue;
      }
      const Directive &line = text.directives[last.directive];
      index = text.indexOf(line.words[0]);
      take(index);
      if (line.conditional < 0)
        continue;
      const Conditional &conditional = text.conditionals[line.conditional];
      if (line.name == "endif" && !walkBranches(conditional))
        return false;
      index = text.indexOf(conditional.heads[0]->words[0]);
    }
    return true;
  }

  std::vector<Pragma> found;

private:
  bool walkBranches(const Conditional &conditional) {
    const auto &heads = conditional.heads;
    bool isPassable = heads[heads.size() - 2]->name != "else";
    for (size_t branch = 0; branch < conditional.branchCount(); ++branch)
      isPassable |= walk(text.indexOf(heads[branch + 1]->words.front()),
                         text.indexOf(heads[branch]->words.back()) + 1);
    return isPassable;
  }

  size_t startOfGroup(size_t index) const {
    const bool isCall = text.words[index].text == ")";
    for (int depth = 0; index > 0; --index) {
      const StringRef word = text.words[index].text;
      depth += isOneOf(word, {")", "]"}) - isOneOf(word, {"(", "["});
      if (depth <= 0)
        return isCall ? index - 1 : index;
    }
    return 0;
  }

  bool take(size_t index) {
    const std::optional<Pragma> pragma = pragmaAt(unit, file, index);
    if (pragma && pragma->binds())
      found.push_back(*pragma);
    return pragma.has_value();
  }

  Unit &unit;
  clang::FileID file;
  const SourceText &text;
};

} // namespace

std::vector<Pragma> pragmasBinding(Unit &unit, const Span &statement) {
  BindingFinder finder(unit, statement.file);
  const size_t index = unit.textOf(statement.file).indexAt(statement.begin);
  finder.walk(index, 0);
  // The loop's own macro may bring a pragma along.
  if (const std::optional<Pragma> own = pragmaAt(unit, statement.file, index); own && own->binds())
    finder.found.push_back(*own);
  llvm::sort(finder.found,
             [](const Pragma &a, const Pragma &b) { return a.span.begin < b.span.begin; });
  return finder.found;
}

std::vector<Pragma> pragmasIn(Unit &unit, const Span &span) {
  std::vector<Pragma> pragmas;
  const SourceText &text = unit.textOf(span.file);
  for (const Word &word : unit.wordsIn(span))
    if (std::optional<Pragma> pragma = pragmaAt(unit, span.file, text.indexOf(word)))
      pragmas.push_back(std::move(*pragma));
  return pragmas;
}

std::vector<Span> hintMacrosIn(Unit &unit, const Span &span) {
  std::vector<Span> uses;
  for (const Pragma &pragma : pragmasIn(unit, span))
    if (pragma.kind == Pragma::Hint && holdsOnlyPragmas(unit, unit.wordsIn(pragma.span)[0].text))
      uses.push_back(pragma.span);
  return uses;
}

} // namespace renest::sites
