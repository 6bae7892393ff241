#include "frontend/scratch.h"

#include "analysis/passes.h"
#include "frontend/ownership.h"
#include "frontend/references.h"

#include "clang/AST/Attr.h"
#include "clang/AST/StmtCXX.h"
#include "llvm/ADT/StringSet.h"

namespace renest::sites {
namespace {

using clang::Stmt;
using clang::VarDecl;
using llvm::StringRef;
using Facts = ScratchArrays::Facts;

/// Whether the word is a whole term of `assert(p && q != NULL)`, which reads no element.
bool isAssertedNotNull(llvm::ArrayRef<Word> words, size_t at) {
  const auto isPlain = [&](const Word &word) {
    return word.isIdentifier || llvm::is_contained({"&&", "!=", "0"}, word.text);
  };
  const Word *open =
      std::find_if_not(std::reverse_iterator(&words[at]), words.rend(), isPlain).base() - 1;
  const Word *close = std::find_if_not(&words[at], words.end(), isPlain);
  return open > words.begin() && open->text == "(" && open[-1].text == "assert" &&
         close != words.end() && close->text == ")";
}

class FactFinder {
public:
  FactFinder(Unit &unit, const clang::FunctionDecl &function)
      : unit(unit), function(function), body(unit.spanOf(function.getBody()->getSourceRange())) {}

  Facts run() {
    facts.isWhole = unit.isProject(body.file) && body.begin != body.end &&
                    llvm::none_of(unit.textOf(body.file).directivesIn(body.begin, body.end),
                                  [](const Directive &line) { return line.name == "include"; });
    if (!facts.isWhole)
      return {};
    visit(*function.getBody());
    readWords();
    for (const auto &name : facts.mentions)
      for (const unsigned offset : name.second)
        if (!understood.contains(offset))
          note(facts.hidden[name.first()], offset, ArrayUse::Escapes);
    return std::move(facts);
  }

private:
  static void note(ScratchArrays::Uses &uses, unsigned offset, ArrayUse use) {
    if (use == ArrayUse::Blind)
      return;
    unsigned &first = use == ArrayUse::Reads ? uses.firstRead : uses.firstEscape;
    first = std::min(first, offset);
    uses.last = std::max(uses.last, offset);
  }

  unsigned offsetOf(clang::SourceLocation location) const { return unit.spanOf(location).begin; }

  void understand(clang::SourceLocation name) {
    if (name.isFileID())
      understood.insert(offsetOf(name));
  }

  /// Whether another build may read other words there, such as another source of memory.
  bool holdsDirective(const Stmt &statement) const {
    const Span span = unit.spanOf(statement.getSourceRange());
    return !unit.textOf(body.file).directivesIn(span.begin, span.end).empty();
  }

  void visit(const Stmt &statement) {
    stack.push_back(&statement);
    if (const auto *declarations = llvm::dyn_cast<clang::DeclStmt>(&statement))
      for (const clang::Decl *declaration : declarations->decls()) {
        understand(declaration->getLocation());
        const auto *variable = llvm::dyn_cast<VarDecl>(declaration);
        if (variable && variable->getDeclContext() == &function && ownsArray(*variable) &&
            !holdsDirective(statement))
          facts.arrays[variable];
      }
    if (const auto *name = llvm::dyn_cast<clang::DeclRefExpr>(&statement)) {
      understand(name->getLocation());
      const auto array = facts.arrays.find(llvm::dyn_cast<VarDecl>(name->getDecl()));
      const Stmt &parent = *stack.end()[-2];
      if (array != facts.arrays.end())
        note(array->second, offsetOf(name->getLocation()),
             llvm::isa<clang::Expr>(parent) && holdsDirective(parent) ? ArrayUse::Escapes
                                                                      : arrayUseOf(stack));
      if (name->getDecl()->hasAttr<clang::ReturnsTwiceAttr>())
        facts.firstLanding = std::min(facts.firstLanding, offsetOf(name->getLocation()));
    }
    // A label's statement is one of its block's.
    if (llvm::isa<clang::LabelStmt>(statement))
      stack.pop_back();
    for (const Stmt *child : statement.children())
      if (child)
        visit(*child);
    if (!llvm::isa<clang::LabelStmt>(statement))
      stack.pop_back();
    else
      facts.firstLanding = std::min(facts.firstLanding, offsetOf(statement.getBeginLoc()));
  }

  void readWords() {
    const llvm::ArrayRef<Word> words = unit.wordsIn(body);
    for (size_t at = 1; at + 1 < words.size(); ++at) {
      const Word &word = words[at];
      if (!word.isIdentifier || llvm::is_contained({".", "->"}, words[at - 1].text))
        continue;
      facts.mentions[word.text].push_back(word.begin);
      if (isAssertedNotNull(words, at))
        understood.insert(word.begin);
      llvm::StringSet<> hidden;
      addNamesInMacro(word.text, hidden);
      const bool repeats = words[at + 1].text == ":" ||
                           llvm::is_contained({"for", "while", "do", "static"}, word.text);
      if (hidden.contains("static") ||
          (repeats && unit.isSkipped({body.file, word.begin, word.end})))
        facts.firstLanding = std::min(facts.firstLanding, word.begin);
      for (const StringRef name : hidden.keys())
        facts.mentions[name].push_back(word.begin);
    }
  }

  /// In all its definitions, also those of other builds.
  void addNamesInMacro(StringRef macro, llvm::StringSet<> &names) {
    for (const MacroLine &line : unit.macroLinesOf(macro)) {
      const llvm::ArrayRef<Word> words = line.directive->operands();
      const bool takesArguments =
          words.size() > 1 && words[1].text == "(" && words[1].begin == words[0].end;
      const llvm::ArrayRef<Word> head =
          takesArguments ? words.take_until([](const Word &word) { return word.text == ")"; })
                         : words.take_front();
      for (const Word &word : words.drop_front(head.size()))
        if (word.isIdentifier && !mentions(head, word.text) && names.insert(word.text).second)
          addNamesInMacro(word.text, names);
    }
  }

  Unit &unit;
  const clang::FunctionDecl &function;
  Span body;
  Facts facts;
  std::vector<const Stmt *> stack;
  /// The words whose meaning is known.
  std::set<unsigned> understood;
};

/// The variable's array in the model, if the nest stores to it and reaches it in one way only.
Array *storedArrayOf(const VarDecl &variable, Region &region) {
  const std::string name = variable.getNameAsString();
  Array *found = nullptr;
  for (Array &array : region.arrays) {
    const Invariant *base = region.findInvariant(array.name);
    const std::string &text = base ? base->text : array.text;
    if (array.origin == Array::Temporary)
      continue;
    if (text == name || text == name + ".data()" || text == name + ".get()") {
      if (found || !array.swappedText.empty())
        return nullptr;
      found = &array;
    } else if (identifierOf(array.name) == name) {
      return nullptr;
    }
  }
  const auto stores = [&](const Statement &each) {
    return each.target.array == found->name && !each.target.subscripts.empty();
  };
  return found && llvm::any_of(region.statements, stores) ? found : nullptr;
}

} // namespace

const Facts &ScratchArrays::factsOf(const clang::FunctionDecl &function) {
  if (!known.contains(&function))
    known[&function] = FactFinder(unit, function).run();
  return known.at(&function);
}

void ScratchArrays::markDead(const Occurrence &occurrence, const Span &nest, Region &region) {
  for (const clang::ValueDecl *named : namedIn(occurrence.statements)) {
    const auto *variable = llvm::dyn_cast<VarDecl>(named);
    Array *array =
        variable && variable->hasLocalStorage() ? storedArrayOf(*variable, region) : nullptr;
    if (!array)
      continue;
    const Facts &facts = factsOf(*occurrence.function);
    const bool mayComeBack = facts.firstLanding < nest.end;
    const bool mayBeReadElsewhere =
        !facts.isWhole || facts.hidden.lookup(variable->getName()).mayReadAfter(nest);
    // What the builder found holds for this build alone.
    array->isLiveAfter |= mayComeBack || mayBeReadElsewhere;
    if (mayBeReadElsewhere)
      continue;
    const auto uses = facts.arrays.find(variable);
    if (!array->isLiveAfter || uses == facts.arrays.end() || uses->second.mayReadAfter(nest))
      continue;
    const unsigned declared = unit.spanOf(variable->getLocation()).begin;
    const auto repeats = [&](const Stmt *ancestor) {
      const auto *loop = llvm::dyn_cast<clang::ForStmt>(ancestor);
      const Stmt *repeated = loop ? loop->getBody() : ancestor;
      return llvm::isa<clang::ForStmt, clang::WhileStmt, clang::DoStmt, clang::CXXForRangeStmt>(
                 ancestor) &&
             unit.spanOf(repeated->getBeginLoc()).begin > declared;
    };
    // If the nest runs again, what stands before it follows it too, and so does the nest itself.
    const bool runsAgain = mayComeBack || llvm::any_of(occurrence.ancestors, repeats);
    array->isLiveAfter = runsAgain && (uses->second.firstRead < nest.begin ||
                                       !setsBeforeReading(region, array->name));
  }
}

bool ScratchArrays::isNamedAfter(const Occurrence &occurrence, const VarDecl &variable,
                                 unsigned offset) {
  const Facts &facts = factsOf(*occurrence.function);
  const auto found = facts.mentions.find(variable.getName());
  if (!facts.isWhole || found == facts.mentions.end())
    return true;
  const auto next = llvm::lower_bound(found->second, offset);
  return next != found->second.end() &&
         *next < unit.spanOf(occurrence.ancestors.back()->getEndLoc()).end;
}

} // namespace renest::sites
