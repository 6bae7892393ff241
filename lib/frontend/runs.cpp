#include "frontend/runs.h"

#include "frontend/placement.h"
#include "frontend/references.h"

#include "clang/AST/Stmt.h"
#include "llvm/ADT/SetOperations.h"

namespace renest::sites {
namespace {

/// Every run is modelled, so this bounds the work for each loop.
constexpr size_t mostLoops = 6;

using Arrays = std::set<const clang::ValueDecl *>;

Arrays arraysOf(const WrittenLoop &loop) {
  Arrays arrays;
  for (const clang::ValueDecl *named : namedIn(loop.occurrences[0].statements))
    if (llvm::isa<clang::VarDecl, clang::FieldDecl>(named) &&
        !named->getType().getNonReferenceType()->isArithmeticType())
      arrays.insert(named);
  return arrays;
}

bool areLinked(std::vector<Arrays> loops) {
  Arrays reached = loops.back();
  loops.pop_back();
  while (true) {
    const auto next = llvm::find_if(
        loops, [&](const Arrays &each) { return !llvm::set_intersection(each, reached).empty(); });
    if (next == loops.end())
      return loops.empty();
    reached.merge(*next);
    loops.erase(next);
  }
}

bool declaresOnlyLocals(const clang::Stmt *statement) {
  const auto *declarations = llvm::dyn_cast<clang::DeclStmt>(statement);
  return declarations && llvm::all_of(declarations->decls(), [](const clang::Decl *declaration) {
           return declaration->getKind() == clang::Decl::Var &&
                  llvm::cast<clang::VarDecl>(declaration)->hasLocalStorage();
         });
}

/// Adds the next loop, if no more than declarations are between.
bool extend(Occurrence &run, const Occurrence &next) {
  const auto *block = llvm::dyn_cast<clang::CompoundStmt>(run.ancestors.back());
  if (!block)
    return false;
  const auto *first = llvm::find(block->body(), run.statements.back()) + 1;
  const auto *loop = std::find_if_not(first, block->body_end(), declaresOnlyLocals);
  if (loop == block->body_end() || *loop != next.statements[0])
    return false;
  run.statements.insert(run.statements.end(), first, loop + 1);
  return true;
}

/// No directive is between them, nor anything else that this build does not show.
bool areSideBySide(Unit &unit, const Placement &first, const Placement &second, bool declares) {
  const SourceText &text = unit.textOf(first.span.file);
  return first.pragmas.empty() && second.pragmas.empty() && first.span.file == second.span.file &&
         (declares ? text.directivesIn(first.span.end, second.span.begin).empty()
                   : text.wordsIn(first.span.end, second.span.begin).empty());
}

/// The block's braces end the scope of what the run declares.
bool hidesDeclaration(const Occurrence &run, unsigned end, ScratchArrays &scratch) {
  for (const clang::Stmt *statement : run.statements)
    if (const auto *declarations = llvm::dyn_cast<clang::DeclStmt>(statement))
      for (const clang::Decl *declaration : declarations->decls())
        if (scratch.isNamedAfter(run, *llvm::cast<clang::VarDecl>(declaration), end))
          return true;
  return false;
}

} // namespace

std::vector<Run> runsFrom(llvm::ArrayRef<const WrittenLoop *> loops, Unit &unit,
                          ScratchArrays &scratch) {
  std::vector<Run> runs;
  std::vector<Occurrence> joined = loops[0]->occurrences;
  std::vector<Arrays> arrays = {arraysOf(*loops[0])};
  for (size_t last = 1; last < std::min(loops.size(), mostLoops); ++last) {
    const size_t statements = joined[0].statements.size();
    if (joined.size() != loops[last]->occurrences.size() ||
        !llvm::all_of(llvm::zip(joined, loops[last]->occurrences),
                      [](auto pair) { return std::apply(extend, pair); }))
      break;
    const Placement previous = placementOf(unit, loops[last - 1]->occurrences[0]);
    const Placement next = placementOf(unit, loops[last]->occurrences[0]);
    // A conditional above may, in another build, make only the first loop the body of something.
    if (!areSideBySide(unit, previous, next, joined[0].statements.size() > statements + 1) ||
        llvm::any_of(unit.textOf(previous.span.file).directivesAbove(previous.span.begin),
                     [](const Directive &line) { return line.conditional >= 0; }))
      break;
    arrays.push_back(arraysOf(*loops[last]));
    const bool sharesData = areLinked(arrays);
    if (joined[0].statements.size() == 2 ||
        (sharesData && !hidesDeclaration(joined[0], next.span.end, scratch)))
      runs.insert(runs.begin(), {last + 1, joined, sharesData});
  }
  return runs;
}

} // namespace renest::sites
