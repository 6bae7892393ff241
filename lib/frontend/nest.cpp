#include "frontend/nest.h"

#include "frontend/parse.h"
#include "frontend/region_builder.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/AST/StmtCXX.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Lex/Lexer.h"
#include "clang/Sema/Sema.h"

namespace renest {
namespace {

class FunctionCollector : public clang::DynamicRecursiveASTVisitor {
public:
  FunctionCollector() { ShouldVisitTemplateInstantiations = true; }

  bool VisitFunctionDecl(clang::FunctionDecl *function) override {
    if (function->doesThisDeclarationHaveABody() && !function->isDependentContext())
      functions.push_back(function);
    return true;
  }

  std::vector<const clang::FunctionDecl *> functions;
};

void offerNests(clang::Sema &sema, const clang::FunctionDecl &function,
                const clang::Stmt &statement, const std::function<Next(const Nest &)> &offer) {
  const clang::SourceManager &sources = sema.getSourceManager();
  for (const clang::Stmt *child : statement.children()) {
    if (!child)
      continue;
    if (llvm::isa<clang::ForStmt, clang::CXXForRangeStmt>(child)) {
      Nest nest;
      nest.site.where = placeOf(sources, child->getBeginLoc());
      nest.site.begin = sources.getFileOffset(sources.getExpansionLoc(child->getBeginLoc()));
      const clang::SourceLocation last = sources.getExpansionRange(child->getEndLoc()).getEnd();
      const auto next = clang::Lexer::findNextToken(last, sources, sema.getLangOpts());
      nest.site.end =
          sources.getFileOffset(next && next->is(clang::tok::semi) ? next->getLocation() : last) +
          1;
      nest.site.function = function.getNameAsString();
      nest.site.qualifiedFunction = function.getQualifiedNameAsString();
      nest.site.isUnbracedBody = !llvm::isa<clang::CompoundStmt>(statement);
      try {
        Provenance provenance;
        Region region = buildRegion(sema, function, {child}, provenance);
        region.dialect.isCxx = sema.getLangOpts().CPlusPlus;
        nest.versions.push_back(std::move(region));
      } catch (const Refusal &refusal) {
        nest.refusal = refusal;
      }
      if (offer(nest) == Next::SkipInner)
        continue;
    }
    offerNests(sema, function, *child, offer);
  }
}

} // namespace

ParseResult findNests(const ParseRequest &request, const std::function<Next(const Nest &)> &offer) {
  const auto finish = [&](clang::Sema &sema) {
    const clang::SourceManager &sources = sema.getSourceManager();
    FunctionCollector collector;
    collector.TraverseAST(sema.getASTContext());
    for (const clang::FunctionDecl *function : collector.functions)
      if (function->getBody() && !sources.isInSystemHeader(function->getLocation()) &&
          (!request.wantsFile || request.wantsFile(placeOf(sources, function->getLocation()).file)))
        offerNests(sema, *function, *function->getBody(), offer);
  };
  return parse(request,
               {.needsSystemBody = [](const clang::Decl &) { return true; }, .finish = finish});
}

} // namespace renest
