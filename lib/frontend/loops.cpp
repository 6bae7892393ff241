#include "frontend/loops.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/ASTLambda.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/StmtCXX.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/Support/SaveAndRestore.h"

namespace renest::sites {
namespace {

bool isInstantiated(const Occurrence &occurrence) {
  return namedFunction(occurrence).getTemplateInstantiationPattern() != nullptr;
}

class LoopFinder : public clang::DynamicRecursiveASTVisitor {
public:
  LoopFinder(const Unit &unit, LoopForest &forest) : unit(unit), forest(forest) {
    ShouldVisitTemplateInstantiations = true;
    ShouldWalkTypesOfTypeLocs = false;
  }

  bool TraverseDecl(clang::Decl *declaration) override {
    if (!declaration || (declaration->getLocation().isValid() &&
                         unit.sources.isInSystemHeader(declaration->getLocation())))
      return true;
    const auto *entered = llvm::dyn_cast<clang::FunctionDecl>(declaration);
    const llvm::SaveAndRestore inFunction(function, entered ? entered : function);
    return clang::DynamicRecursiveASTVisitor::TraverseDecl(declaration);
  }

  bool TraverseLambdaExpr(clang::LambdaExpr *lambda) override {
    for (clang::Expr *capture : lambda->capture_inits())
      TraverseStmt(capture);
    traverseBody(*lambda->getCallOperator());
    if (const clang::FunctionTemplateDecl *generic = lambda->getDependentCallOperator())
      for (const clang::FunctionDecl *instantiation : generic->specializations())
        traverseBody(*instantiation);
    return true;
  }

  bool TraverseStmt(clang::Stmt *statement) override {
    if (!statement)
      return true;
    const llvm::SaveAndRestore inLoop(enclosing);
    if (function && llvm::isa<clang::ForStmt, clang::CXXForRangeStmt>(statement))
      enter(*statement);
    ancestors.push_back(statement);
    clang::DynamicRecursiveASTVisitor::TraverseStmt(statement);
    ancestors.pop_back();
    return true;
  }

private:
  void traverseBody(const clang::FunctionDecl &entered) {
    const llvm::SaveAndRestore inFunction(function, &entered);
    TraverseStmt(entered.getBody());
  }

  void enter(const clang::Stmt &statement) {
    const Span head = unit.spanOf(statement.getBeginLoc());
    if (!unit.isProject(head.file) || unit.sources.isInSystemHeader(unit.startOf(head)) ||
        !seen.insert(&statement).second)
      return;
    WrittenLoop *&loop = written[{unit.sources.getFileEntryForID(head.file), head.begin}];
    if (!loop) {
      loop = &forest.all.emplace_back(WrittenLoop{head});
      insertInOrder(enclosing ? enclosing->inner : forest.outermost, *loop);
    }
    // A member that is defined outside its class comes after the class's instantiations.
    Occurrence found{{&statement}, function, ancestors};
    std::vector<Occurrence> &all = loop->occurrences;
    const auto place = isInstantiated(found) ? all.end() : llvm::find_if(all, isInstantiated);
    all.insert(place, std::move(found));
    enclosing = loop;
  }

  /// A later inclusion of a file may show a loop that an earlier one skipped.
  void insertInOrder(std::vector<const WrittenLoop *> &loops, const WrittenLoop &loop) const {
    const auto later = llvm::find_if(loops, [&](const WrittenLoop *other) {
      return other->head.begin > loop.head.begin &&
             unit.sources.getFileEntryForID(other->head.file) ==
                 unit.sources.getFileEntryForID(loop.head.file);
    });
    loops.insert(later, &loop);
  }

  const Unit &unit;
  LoopForest &forest;
  std::map<std::pair<const clang::FileEntry *, unsigned>, WrittenLoop *> written;
  std::set<const clang::Stmt *> seen;
  const clang::FunctionDecl *function = nullptr;
  WrittenLoop *enclosing = nullptr;
  std::vector<const clang::Stmt *> ancestors;
};

} // namespace

LoopForest findLoops(clang::ASTContext &context, const Unit &unit) {
  LoopForest forest;
  LoopFinder(unit, forest).TraverseAST(context);
  return forest;
}

const clang::FunctionDecl &namedFunction(const Occurrence &occurrence) {
  const clang::FunctionDecl *function = occurrence.function;
  while (clang::isLambdaCallOperator(function) &&
         llvm::isa<clang::FunctionDecl>(function->getParent()->getParent()))
    function = llvm::cast<clang::FunctionDecl>(function->getParent()->getParent());
  return *function;
}

Span definitionOf(const Unit &unit, const clang::FunctionDecl &function) {
  const clang::FunctionDecl *written = function.getTemplateInstantiationPattern();
  if (!written)
    written = function.getDefinition();
  return written ? unit.spanOf(written->getSourceRange()) : Span();
}

} // namespace renest::sites
