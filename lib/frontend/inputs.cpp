#include "frontend/inputs.h"

#include "frontend/builder/usage.h"
#include "frontend/command.h"
#include "frontend/input_memory.h"
#include "frontend/loops.h"
#include "frontend/parse.h"
#include "frontend/references.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/Mangle.h"
#include "clang/AST/QualTypeNames.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Lex/Preprocessor.h"
#include "clang/Sema/Sema.h"

namespace renest::inputs {
namespace {

using clang::QualType;
using clang::VarDecl;
using llvm::dyn_cast;

class InclusionListener : public clang::PPCallbacks {
public:
  InclusionListener(const clang::SourceManager &sources, std::set<Inclusion> &inclusions)
      : sources(sources), inclusions(inclusions) {}

  void InclusionDirective(clang::SourceLocation, const clang::Token &, llvm::StringRef, bool,
                          clang::CharSourceRange name, clang::OptionalFileEntryRef file,
                          llvm::StringRef, llvm::StringRef, const clang::Module *, bool,
                          clang::SrcMgr::CharacteristicKind kind) override {
    if (!file || kind != clang::SrcMgr::C_User || name.getBegin().isMacroID())
      return;
    const auto [from, begin] = sources.getDecomposedLoc(name.getBegin());
    if (const std::string path = realPathOf(sources, from); !path.empty())
      inclusions.insert({path, begin, sources.getFileOffset(name.getEnd()),
                         sources.getFileManager().getCanonicalName(*file).str()});
  }

private:
  const clang::SourceManager &sources;
  std::set<Inclusion> &inclusions;
};

class InstanceBuilder {
public:
  InstanceBuilder(clang::ASTContext &ast, sites::Unit &unit, const sites::Occurrence &occurrence)
      : ast(ast), unit(unit), occurrence(occurrence), isCxx(ast.getLangOpts().CPlusPlus),
        start(unit.sources.getExpansionLoc(occurrence.statements[0]->getBeginLoc())),
        functionUsage(*occurrence.function), usage(functionUsage, occurrence.statements) {}

  Instance build() {
    for (const clang::Stmt *statement : occurrence.statements)
      scan(statement, true);
    if (!isCxx) {
      addLocalTypes();
      findFunctionEnd();
    }
    if (!thisType.isNull()) {
      instance.variables.push_back({Variable::This, "this", typeText(thisType)});
      types.push_back(thisType);
    }
    const auto comesFirst = [&](const clang::Decl *a, const clang::Decl *b) {
      return unit.sources.isBeforeInTranslationUnit(a->getLocation(), b->getLocation());
    };
    llvm::sort(needed, comesFirst);
    for (const clang::Decl *declaration : needed) {
      if (const auto text = repeated.find(declaration); text != repeated.end())
        instance.declarations.push_back({text->second});
      else
        addVariable(*llvm::cast<VarDecl>(declaration));
    }
    instance.memory = memoryOf(ast, instance.variables, types, use);
    return std::move(instance);
  }

private:
  /// `isOwn` is false in the functions that the nest calls, whose locals are their own business.
  void scan(const clang::Stmt *code, bool isOwn) {
    if (!code)
      return;
    builder::containsNode(code, [&](const clang::Stmt *node) {
      const auto *expr = dyn_cast<clang::Expr>(node);
      if (isOwn && llvm::isa<clang::CXXThisExpr>(node))
        thisType = expr->getType();
      if (const auto *cast = dyn_cast<clang::CastExpr>(node))
        noteCast(*cast);
      else if (llvm::isa<clang::ArraySubscriptExpr>(node))
        noteSubscripted(expr->getType());
      else if (llvm::isa<clang::BinaryOperator, clang::UnaryOperator>(node) &&
               expr->getType()->isPointerType() && movesPointer(*expr))
        noteSubscripted(expr->getType()->getPointeeType());
      return false;
    });
    for (const clang::ValueDecl *named : sites::namedIn({code})) {
      if (llvm::isa<clang::FieldDecl>(named))
        use.namedFields.insert(named);
      else if (const auto *function = dyn_cast<clang::FunctionDecl>(named))
        scanCallee(*function);
      else if (const auto *variable = dyn_cast<VarDecl>(named))
        need(*variable, isOwn);
    }
  }

  static bool movesPointer(const clang::Expr &expr) {
    if (const auto *unary = dyn_cast<clang::UnaryOperator>(&expr))
      return unary->isIncrementDecrementOp();
    return llvm::cast<clang::BinaryOperator>(expr).getOpcode() != clang::BO_Assign;
  }

  void noteCast(const clang::CastExpr &cast) {
    if (cast.getCastKind() != clang::CK_BitCast || !cast.getType()->isObjectPointerType() ||
        cast.getType()->getPointeeType()->isCharType() || cast.getType()->isVoidPointerType())
      return;
    const clang::Expr *base = cast.getSubExpr()->IgnoreParenCasts();
    while (const auto *sum = dyn_cast<clang::BinaryOperator>(base))
      base = sum->getLHS()->IgnoreParenCasts();
    const QualType from = base->getType();
    if (from->isVoidPointerType() ||
        (from->isPointerType() && from->getPointeeType()->isCharType()))
      use.castTypes[base->getReferencedDeclOfCallee()] = cast.getType();
  }

  void noteSubscripted(QualType type) {
    if (const clang::RecordDecl *record = type->getAsRecordDecl())
      use.subscripted.insert(record->getCanonicalDecl());
  }

  void scanCallee(const clang::FunctionDecl &function) {
    if (!seen.insert(&function).second)
      return;
    scan(function.getBody(), false);
    if (const auto *constructor =
            llvm::dyn_cast_or_null<clang::CXXConstructorDecl>(function.getDefinition()))
      for (const clang::CXXCtorInitializer *member : constructor->inits())
        scan(member->getInit(), false);
  }

  void need(const VarDecl &variable, bool isOwn) {
    const bool isLocal = variable.isLocalVarDeclOrParm();
    const VarDecl &first = isLocal ? variable : *variable.getCanonicalDecl();
    if ((isLocal && !(isOwn && variable.getLexicalDeclContext()->Encloses(occurrence.function))) ||
        unit.sources.isInSystemHeader(first.getLocation()) ||
        !unit.sources.isBeforeInTranslationUnit(first.getLocation(), start) ||
        !seen.insert(&first).second)
      return;
    const bool isParameter = llvm::isa<clang::ParmVarDecl>(variable);
    const clang::Expr *value = isParameter ? nullptr : variable.getAnyInitializer();
    const bool isConstant = value && variable.getType().isConstant(ast) &&
                            (variable.isConstexpr() || value->isConstantInitializer(ast, false));
    const bool isLambda =
        value && llvm::isa<clang::LambdaExpr>(value->IgnoreUnlessSpelledInSource());
    const bool isVisible = !isLocal || (isCxx && variable.hasGlobalStorage());
    if (isLocal)
      scanSizes(variable.getType());
    if (isConstant || isLambda) {
      scan(value, !isVisible);
      if (isVisible)
        return;
      repeated[&first] = repetitionOf(variable, *value, isLambda);
    }
    needed.push_back(&first);
  }

  std::string repetitionOf(const VarDecl &variable, const clang::Expr &value, bool isLambda) {
    const std::string name = variable.getName().str();
    if (isCxx && !isLambda && variable.getType()->isRecordType())
      return textOf(variable.getSourceRange()) + ";";
    const std::string head = !isCxx     ? declarationOf(variable)
                             : isLambda ? "auto " + name
                                        : (variable.isConstexpr() ? "constexpr " : "") +
                                              ("decltype(" + name + ") " + name);
    return head + " = " + textOf(value.getSourceRange()) + ";";
  }

  /// The variables that give a variable-length array its sizes.
  void scanSizes(QualType type) {
    while (type->isVariablyModifiedType()) {
      const clang::ArrayType *array = ast.getAsArrayType(type);
      if (const auto *variable = llvm::dyn_cast_or_null<clang::VariableArrayType>(array))
        scan(variable->getSizeExpr(), true);
      type = array ? array->getElementType() : type->getPointeeType();
      if (type.isNull())
        return;
    }
  }

  void addLocalTypes() {
    for (const clang::Stmt *ancestor : occurrence.ancestors)
      for (const clang::Stmt *child : ancestor->children()) {
        const auto *group = llvm::dyn_cast_or_null<clang::DeclStmt>(child);
        if (!group || !unit.sources.isBeforeInTranslationUnit(group->getBeginLoc(), start))
          continue;
        const clang::Decl *first = *group->decl_begin();
        const bool isTypedef = llvm::isa<clang::TypedefNameDecl>(*std::prev(group->decl_end()));
        if (!isTypedef && !llvm::isa<clang::TagDecl>(first))
          continue;
        for (const clang::Decl *declaration : group->decls())
          if (const auto *alias = dyn_cast<clang::TypedefNameDecl>(declaration))
            scanSizes(alias->getUnderlyingType());
        repeated[first] =
            textOf(isTypedef ? group->getSourceRange() : first->getSourceRange()) + ";";
        needed.push_back(first);
      }
  }

  void findFunctionEnd() {
    const clang::SourceLocation end =
        unit.sources.getExpansionLoc(occurrence.function->getBody()->getEndLoc());
    const sites::Span brace = unit.spanOf(end);
    instance.functionFile = realPathOf(unit.sources, brace.file);
    instance.functionEnd = brace.end;
    clang::Preprocessor &preprocessor = unit.preprocessor;
    for (const auto &entry : unit.macroLines()) {
      const clang::IdentifierInfo *name = preprocessor.getIdentifierInfo(entry.getKey());
      const clang::MacroInfo *seenByNest =
          preprocessor.getMacroDefinitionAtLoc(name, start).getMacroInfo();
      if (seenByNest != preprocessor.getMacroDefinitionAtLoc(name, end).getMacroInfo())
        instance.changedMacros[name->getName().str()] =
            seenByNest
                ? "#define " +
                      textOf({seenByNest->getDefinitionLoc(), seenByNest->getDefinitionEndLoc()})
                : "";
    }
  }

  void addVariable(const VarDecl &declared) {
    const VarDecl &variable = *declared.getMostRecentDecl();
    const QualType type = variable.getType();
    Variable added{.name = variable.getName().str(), .typeText = typeText(type)};
    constexpr int64_t largestCopy = 256;
    if (isCxx ? variable.hasGlobalStorage() : !variable.isLocalVarDeclOrParm()) {
      added.kind = Variable::Global;
      describeGlobal(variable, added);
    } else if (!isCxx) {
      added.kind = llvm::isa<clang::ParmVarDecl>(variable) ? Variable::Parameter
                   : type->isArrayType()                   ? Variable::LocalArray
                                                           : Variable::Local;
      added.declaration = declarationOf(variable);
    } else if (type->isReferenceType() || type->isArrayType() ||
               !type.isTriviallyCopyableType(ast) ||
               ast.getTypeSizeInChars(type).getQuantity() > largestCopy) {
      added.kind = Variable::Reference;
    }
    added.isLiveAfter = variable.hasGlobalStorage() || usage.isLiveAfter(variable) ||
                        variable.getDeclContext() != occurrence.function;
    added.isChanged = usage.of(variable).isChangedInNest;
    if (added.kind == Variable::Local || added.kind == Variable::LocalArray)
      instance.declarations.push_back({.variable = instance.variables.size()});
    instance.variables.push_back(std::move(added));
    types.push_back(use.typeOf(variable));
  }

  void describeGlobal(const VarDecl &variable, Variable &added) const {
    if (variable.getType()->isIncompleteType() || variable.getType()->isReferenceType())
      throw Refusal("the size of `" + added.name + "` is not known in this file");
    if (isCxx && !variable.isLocalVarDecl()) {
      clang::PrintingPolicy policy = ast.getPrintingPolicy();
      policy.SuppressUnwrittenScope = true;
      llvm::raw_string_ostream stream(added.name = "");
      variable.printQualifiedName(stream, policy);
    }
    if (variable.hasDefinition() == VarDecl::DeclarationOnly)
      added.symbol = clang::ASTNameGenerator(ast).getName(&variable);
  }

  std::string typeText(QualType type) const {
    clang::PrintingPolicy policy = ast.getPrintingPolicy();
    if (!isCxx)
      return type->isPointerType() ? "" : type.getUnqualifiedType().getAsString(policy);
    policy.SuppressUnwrittenScope = true;
    const std::string text =
        clang::TypeName::getFullyQualifiedName(type.getCanonicalType(), ast, policy);
    const clang::TagDecl *tag = type->getPointeeOrArrayElementType()->getAsTagDecl();
    const bool isUnnamed = llvm::StringRef(text).contains("(lambda") ||
                           llvm::StringRef(text).contains("(unnamed") ||
                           llvm::StringRef(text).contains(")::");
    return isUnnamed || (tag && tag->getParentFunctionOrMethod()) ? "" : text;
  }

  std::string declarationOf(const VarDecl &variable) const {
    std::string text = variable.getName().str();
    variable.getType().getAsStringInternal(text, ast.getPrintingPolicy());
    return text;
  }

  std::string textOf(clang::SourceRange range) const {
    const sites::Span span = unit.spanOf(range);
    return unit.sources.getBufferData(span.file).slice(span.begin, span.end).str();
  }

  clang::ASTContext &ast;
  sites::Unit &unit;
  const sites::Occurrence &occurrence;
  const bool isCxx;
  const clang::SourceLocation start;
  builder::FunctionUsage functionUsage;
  const builder::Usage usage;
  std::set<const clang::Decl *> seen;
  std::vector<const clang::Decl *> needed;
  /// Those of them that are declared again rather than given values.
  std::map<const clang::Decl *, std::string> repeated;
  QualType thisType;
  TypeUse use;
  std::vector<QualType> types;
  Instance instance;
};

/// With all the statements beside the first loop that the bytes hold.
std::vector<sites::Occurrence> occurrencesIn(const sites::LoopForest &loops, sites::Unit &unit,
                                             const std::string &file, size_t begin, size_t end) {
  const auto isInside = [&](const sites::Span &span) {
    return begin <= span.begin && span.begin < end && realPathOf(unit.sources, span.file) == file;
  };
  const sites::WrittenLoop *first = nullptr;
  for (const sites::WrittenLoop &loop : loops.all)
    if (isInside(loop.head) && (!first || loop.head.begin < first->head.begin))
      first = &loop;
  std::vector<sites::Occurrence> found = first ? first->occurrences : decltype(found)();
  for (sites::Occurrence &occurrence : found)
    if (const auto *block = dyn_cast<clang::CompoundStmt>(occurrence.ancestors.back())) {
      const clang::FileID inclusion = unit.spanOf(occurrence.statements[0]->getBeginLoc()).file;
      occurrence.statements.clear();
      for (const clang::Stmt *statement : block->body())
        if (const sites::Span span = unit.spanOf(statement->getBeginLoc());
            span.file == inclusion && isInside(span))
          occurrence.statements.push_back(statement);
    }
  return found;
}

} // namespace

Context contextOf(const ParseRequest &request, const std::string &file, size_t begin, size_t end) {
  constexpr size_t mostInstances = 16;
  Context context;
  std::optional<sites::Unit> unit;
  const auto start = [&](clang::Preprocessor &preprocessor) {
    unit.emplace(preprocessor);
    preprocessor.addPPCallbacks(
        std::make_unique<InclusionListener>(preprocessor.getSourceManager(), context.inclusions));
  };
  const auto needsSystemBody = [&](const clang::Decl &function) {
    return !unit->sources.getFilename(unit->sources.getExpansionLoc(function.getLocation()))
                .starts_with(resourceDirectory());
  };
  const auto finish = [&](clang::Sema &sema) {
    clang::ASTContext &ast = sema.getASTContext();
    context.isCxx = ast.getLangOpts().CPlusPlus;
    context.mainFile = realPathOf(unit->sources, unit->sources.getMainFileID());
    const sites::LoopForest loops = sites::findLoops(ast, *unit);
    for (const sites::Occurrence &occurrence : occurrencesIn(loops, *unit, file, begin, end))
      if (!occurrence.function->isDependentContext() && context.instances.size() < mostInstances)
        context.instances.push_back(InstanceBuilder(ast, *unit, occurrence).build());
  };
  parse(request, {start, needsSystemBody, finish});
  return context;
}

} // namespace renest::inputs
