#include "frontend/threads.h"

#include "frontend/references.h"

#include "clang/AST/Decl.h"
#include "clang/AST/StmtCXX.h"

namespace renest::sites {
namespace {

std::string quoted(Unit &unit, const Pragma &pragma) {
  return "`" + spell(unit.wordsIn(pragma.span)) + "`";
}

void requireOnlyHints(Unit &unit, const Span &code) {
  for (const Pragma &pragma : pragmasIn(unit, code))
    if (pragma.kind != Pragma::Hint && pragma.kind != Pragma::Standalone)
      throw Refusal("rewritten code could not keep the " + quoted(unit, pragma) + " in the loop",
                    unit.placeOf(pragma.span));
}

void requireUnbound(Unit &unit, const Occurrence &occurrence) {
  int distance = 0;
  for (const clang::Stmt *ancestor : llvm::reverse(occurrence.ancestors)) {
    const Span head = unit.spanOf(ancestor->getBeginLoc());
    if (!llvm::isa<clang::ForStmt, clang::CXXForRangeStmt>(ancestor) || !unit.isProject(head.file))
      continue;
    ++distance;
    for (const Pragma &pragma : pragmasBinding(unit, head))
      if (pragma.depth > distance)
        throw Refusal(quoted(unit, pragma) + " binds this loop to the one around it", {},
                      {{unit.placeOf(pragma.span), "the pragma is here"}});
  }
}

/// A block runs threads in just the builds that have OpenMP.
bool appliesWithOpenMp(Unit &unit, const Pragma &pragma, const Span &nest) {
  return llvm::all_of(unit.textOf(nest.file).conditionals, [&](const Conditional &conditional) {
    if (conditional.begin() < nest.begin || !conditional.contains(pragma.span.begin))
      return true;
    const auto [macro, asksDefined] = conditional.heads[0]->nameTest();
    return conditional.branchCount() == 1 && macro == "_OPENMP" && asksDefined;
  });
}

/// Under the pragma, each thread has its own copy, and the variable itself keeps its value.
void requireDeadAfter(const std::string &name, const Region &region, const Location &where) {
  for (const Statement &statement : region.statements)
    if (identifierOf(statement.target.array) == name &&
        region.findArray(statement.target.array)->isLiveAfter)
      throw Refusal("`" + name + "` is set by several threads, and may be read after the loop",
                    where);
}

void requireThreadable(Unit &unit, const Occurrence &occurrence, const Pragma &pragma,
                       const Region &region) {
  const Location where = unit.placeOf(pragma.span);
  for (const std::string &name : pragma.privateNames) {
    if (region.findInvariant(name))
      throw Refusal("`" + name + "` is private to each thread, but the loop reads it unset", where);
    requireDeadAfter(name, region, where);
  }
  // The counters of the loops that it binds are private too, and any other would be a race.
  for (const clang::VarDecl *variable : assignedOuterLocals(occurrence.statements))
    if (variable->getType()->isScalarType())
      requireDeadAfter(variable->getNameAsString(), region, where);
  if (!region.threadLocal.empty())
    throw Refusal("each thread may have its own `" + region.threadLocal + "`", where);
}

std::string threadLocalIn(Unit &unit, const Provenance &provenance) {
  for (const clang::Decl *used : provenance.declarations) {
    const auto *variable = llvm::dyn_cast<clang::VarDecl>(used);
    if (variable && variable->hasGlobalStorage() &&
        (variable->getTLSKind() != clang::VarDecl::TLS_None ||
         unit.hasDirectiveWith("threadprivate")))
      return variable->getNameAsString();
  }
  return {};
}

/// Under `default(none)`, a variable that only a called function names is an error in the block.
void requireListedVariables(Unit &unit, const Occurrence &occurrence, const Span &nest,
                            const Provenance &provenance) {
  const auto listsVariables = [&](const clang::Stmt *ancestor) {
    const Span head = unit.spanOf(ancestor->getBeginLoc());
    return !llvm::isa<clang::Expr>(ancestor) && unit.isProject(head.file) &&
           llvm::any_of(pragmasBinding(unit, head),
                        [](const Pragma &pragma) { return pragma.listsVariables; });
  };
  if (llvm::none_of(occurrence.ancestors, listsVariables))
    return;
  const std::vector<const clang::ValueDecl *> named = namedIn(occurrence.statements);
  for (const clang::Decl *used : provenance.declarations) {
    const auto *variable = llvm::dyn_cast<clang::VarDecl>(used);
    if (variable && !llvm::is_contained(named, variable) &&
        !nest.contains(unit.spanOf(variable->getLocation())) &&
        !llvm::is_contained(provenance.inlined, variable->getParentFunctionOrMethod()))
      throw Refusal("rewritten code would name `" + variable->getNameAsString() +
                    "`, which the `default` clause around the loop may not allow");
  }
}

} // namespace

void requireHarmlessPragmas(Unit &unit, const Occurrence &occurrence, const Placement &placement) {
  requireUnbound(unit, occurrence);
  const Span &nest = placement.span;
  for (const Pragma &pragma : placement.pragmas)
    if (pragma.kind == Pragma::Construct ||
        (pragma.kind == Pragma::ParallelFor && !appliesWithOpenMp(unit, pragma, nest)))
      throw Refusal("rewritten code could not keep " + quoted(unit, pragma) +
                        ", so only the loops below it can change",
                    {}, {{unit.placeOf(pragma.span), "the pragma is here"}});
  const unsigned loop = unit.spanOf(occurrence.statements[0]->getBeginLoc()).begin;
  for (const Pragma &pragma : pragmasIn(unit, {nest.file, nest.begin, loop}))
    if (!pragma.binds())
      requireOnlyHints(unit, pragma.span);
  requireOnlyHints(unit, {nest.file, loop, nest.end});
}

void honourPragmas(Unit &unit, const Occurrence &occurrence, const Placement &placement,
                   const Provenance &provenance, Region &region) {
  for (const clang::FunctionDecl *function : provenance.inlined)
    if (const Span code = definitionOf(unit, *function); unit.isProject(code.file))
      requireOnlyHints(unit, code);
  requireListedVariables(unit, occurrence, placement.span, provenance);
  region.threadLocal = threadLocalIn(unit, provenance);
  for (const Pragma &pragma : placement.pragmas)
    if (pragma.kind == Pragma::ParallelFor) {
      requireThreadable(unit, occurrence, pragma, region);
      region.isThreaded = true;
    }
}

} // namespace renest::sites
