#include "frontend/runs.h"

#include "frontend/placement.h"
#include "frontend/references.h"

#include "clang/AST/Decl.h"
#include "clang/AST/Stmt.h"
#include "llvm/ADT/SetOperations.h"

namespace renest::sites {
namespace {

/// Every run is modelled, so this bounds the work for each loop.
constexpr size_t mostLoops = 6;
/// A longer chain is cut into runs that do not overlap.
constexpr size_t longestChain = 12;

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

bool follows(const WrittenLoop &second, const WrittenLoop &first, Unit &unit) {
  std::vector<Occurrence> both = first.occurrences;
  if (both.size() != second.occurrences.size() ||
      !llvm::all_of(llvm::zip(both, second.occurrences),
                    [](auto pair) { return std::apply(extend, pair); }))
    return false;
  const Placement above = placementOf(unit, first.occurrences[0]);
  const Placement below = placementOf(unit, second.occurrences[0]);
  const SourceText &text = unit.textOf(above.span.file);
  // Another build must not see more between them, nor make only the first the body of something.
  return above.pragmas.empty() && below.pragmas.empty() && above.span.file == below.span.file &&
         (both[0].statements.size() > 2
              ? text.directivesIn(above.span.end, below.span.begin).empty()
              : text.wordsIn(above.span.end, below.span.begin).empty()) &&
         llvm::none_of(text.directivesAbove(above.span.begin),
                       [](const Directive &line) { return line.conditional >= 0; });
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

Loops chainAt(Loops loops, Unit &unit) {
  size_t count = 1;
  while (count < loops.size() && follows(*loops[count], *loops[count - 1], unit))
    ++count;
  return loops.take_front(count);
}

std::vector<Run> runsFrom(Loops chain, size_t first, Unit &unit, ScratchArrays &scratch) {
  const bool isCut = chain.size() > longestChain;
  const Loops loops =
      chain.drop_front(first).take_front(isCut && first % mostLoops != 0 ? 2 : mostLoops);
  if (loops.size() < 2)
    return {};
  std::vector<Run> runs;
  std::vector<Occurrence> joined = loops[0]->occurrences;
  std::vector<Arrays> arrays = {arraysOf(*loops[0])};
  for (const WrittenLoop *last : loops.drop_front()) {
    for (auto [run, next] : llvm::zip(joined, last->occurrences))
      extend(run, next);
    arrays.push_back(arraysOf(*last));
    const bool sharesData = areLinked(arrays);
    if (joined[0].statements.size() == 2 ||
        (sharesData && (!isCut || last == loops.back()) &&
         !hidesDeclaration(joined[0], placementOf(unit, last->occurrences[0]).span.end, scratch)))
      runs.insert(runs.begin(), {arrays.size(), joined, sharesData});
  }
  return runs;
}

} // namespace renest::sites
