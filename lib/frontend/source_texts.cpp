#include "frontend/source_texts.h"

#include "clang/AST/DeclCXX.h"
#include "clang/AST/Expr.h"
#include "clang/AST/TypeLoc.h"
#include "clang/Lex/MacroInfo.h"

namespace renest::sites {
namespace {

using llvm::StringRef;

/// Whether a model may hold what the variable starts as, rather than read it when the nest runs.
bool initialiserMatters(const clang::VarDecl &variable) {
  const clang::QualType type = variable.getType();
  const clang::CXXRecordDecl *record = type->getAsCXXRecordDecl();
  return !llvm::isa<clang::ParmVarDecl>(variable) && !type->isArrayType() &&
         (type.isConstQualified() || type->isReferenceType() || (record && record->isLambda()));
}

/// Without the initialiser, and without other declarators that come before it.
std::vector<clang::SourceRange> rangesOf(const clang::DeclaratorDecl &declaration) {
  if (!declaration.getTypeSourceInfo())
    return {};
  clang::TypeLoc type = declaration.getTypeSourceInfo()->getTypeLoc();
  std::vector<clang::SourceRange> ranges = {declaration.getLocation()};
  for (; !type.getNextTypeLoc().isNull(); type = type.getNextTypeLoc())
    ranges.insert(ranges.begin(), type.getLocalSourceRange());
  ranges.insert(ranges.begin(), clang::SourceRange(declaration.getBeginLoc(), type.getEndLoc()));
  return ranges;
}

class Collector {
public:
  Collector(Unit &unit, const Span &nest) : unit(unit), nest(nest) {
    texts.push_back(spell(unit.wordsIn(nest)));
    addMacrosIn(nest);
  }

  void addNamedIn(const std::vector<const clang::Stmt *> &statements, const Span &holder) {
    for (const clang::ValueDecl *named : namedIn(statements))
      if (isOwn(*named) && !holder.contains(unit.spanOf(named->getLocation())) &&
          seenDeclarations.insert(named).second)
        add(*named);
  }

  /// A block may leave a local unset that nothing read after the nest when it was made.
  void addLooseUses(const Occurrence &occurrence, Counts &inFunction) {
    std::vector<Counts> inNest;
    for (const clang::Stmt *loop : occurrence.statements)
      inNest.push_back(UseCounts(*loop).loose);
    for (const clang::VarDecl *variable : assignedOuterLocals(occurrence.statements)) {
      int count = inFunction[variable];
      for (Counts &inLoop : inNest)
        count -= inLoop[variable];
      if (count > 0)
        texts.push_back(variable->getNameAsString() + " used " + std::to_string(count));
    }
  }

  /// A block does not test for overlap with a local that no pointer reached when it was made.
  void addEscapes(const Occurrence &occurrence, Counts &inFunction) {
    for (const clang::ValueDecl *named : namedIn(occurrence.statements)) {
      const auto *variable = llvm::dyn_cast<clang::VarDecl>(named);
      if (!variable || !variable->hasLocalStorage() || !isOwn(*variable) ||
          !(variable->getType()->isScalarType() || variable->getType()->isArrayType()))
        continue;
      if (const int count = inFunction[variable]; count > 0)
        texts.push_back(variable->getNameAsString() + " escapes " + std::to_string(count));
    }
  }

  std::vector<std::string> texts;

private:
  /// Whether it is the same whichever file includes the nest's.
  bool isOwn(const clang::Decl &declaration) const {
    const clang::FileID file = unit.spanOf(declaration.getLocation()).file;
    return unit.isProject(file) && !unit.isIncluderOf(file, nest.file);
  }

  void add(const clang::ValueDecl &named) {
    if (const auto *function = llvm::dyn_cast<clang::FunctionDecl>(&named))
      return addFunction(*function);
    if (const auto *enumerator = llvm::dyn_cast<clang::EnumConstantDecl>(&named)) {
      if (const clang::Expr *value = enumerator->getInitExpr())
        return addCode(unit.spanOf(enumerator->getSourceRange()), {value});
      const auto *all = llvm::cast<clang::EnumDecl>(named.getDeclContext());
      return addCode(unit.spanOf(all->getSourceRange()), {});
    }
    if (const auto *declarator = llvm::dyn_cast<clang::DeclaratorDecl>(&named))
      addDeclarator(*declarator);
    const auto *variable = llvm::dyn_cast<clang::VarDecl>(&named);
    if (variable && variable->getInit() && initialiserMatters(*variable))
      addCode(unit.spanOf({variable->getLocation(), variable->getEndLoc()}), {variable->getInit()});
  }

  void addDeclarator(const clang::DeclaratorDecl &declaration) {
    std::string text;
    for (const clang::SourceRange range : rangesOf(declaration))
      if (const Span span = unit.spanOf(range); unit.isProject(span.file))
        text += spell(unit.wordsIn(span)) + " ";
    // Clang keeps no place for a qualifier such as `restrict`.
    for (clang::QualType type = declaration.getType(); !type.isNull();
         type = type->getPointeeType())
      text += std::string(type.isRestrictQualified() ? "restrict " : "") +
              (type.isVolatileQualified() ? "volatile " : "");
    if (!text.empty())
      texts.push_back(StringRef(text).rtrim().str());
  }

  void addFunction(const clang::FunctionDecl &function) {
    const clang::FunctionDecl *definition = function.getDefinition();
    if (!definition || !definition->getBody() || definition->isImplicit())
      return;
    std::vector<const clang::Stmt *> code = {definition->getBody()};
    if (const auto *constructor = llvm::dyn_cast<clang::CXXConstructorDecl>(definition))
      for (const clang::CXXCtorInitializer *initialiser : constructor->inits())
        code.push_back(initialiser->getInit());
    addCode(definitionOf(unit, *definition), code);
  }

  void addCode(const Span &span, const std::vector<const clang::Stmt *> &code) {
    if (!unit.isProject(span.file) || nest.contains(span) ||
        unit.isIncluderOf(span.file, nest.file))
      return;
    texts.push_back(spell(unit.wordsIn(span)));
    addMacrosIn(span);
    addNamedIn(code, span);
  }

  void addMacrosIn(const Span &span) {
    addMacrosIn(unit.wordsIn(span));
    for (const MacroUse &use : unit.macroUsesIn(span)) // a pasted name is among no words
      addMacro(use.name);
  }

  void addMacrosIn(llvm::ArrayRef<Word> words) {
    for (const Word &word : words)
      if (word.isIdentifier && (word.directive < 0 || words[0].directive >= 0))
        addMacro(word.text);
  }

  void addMacro(StringRef name) {
    if (unit.macroLinesOf(name).empty() || !seenMacros.insert(name).second)
      return;
    const clang::MacroInfo *active = unit.macroAt(name, nest);
    const clang::FileID home = active ? unit.spanOf(active->getDefinitionLoc()).file : nest.file;
    for (const MacroLine &line : unit.macroLinesOf(name)) {
      if (line.directive->name != "define" || unit.isIncluderOf(line.file, nest.file) ||
          (line.file != home && !unit.bringsIn(nest.file, line.file)))
        continue;
      texts.push_back(conditionsAround(line) + spell(line.directive->words));
      addMacrosIn(line.directive->operands().drop_front());
    }
  }

  std::string conditionsAround(const MacroLine &line) {
    const SourceText &text = unit.textOf(line.file);
    std::string conditions;
    for (const Conditional &conditional : text.conditionals)
      if (conditional.contains(line.directive->begin()) && !text.isIncludeGuard(conditional))
        for (size_t branch = 0; branch <= conditional.branchAt(line.directive->begin()); ++branch)
          conditions += spell(conditional.heads[branch]->words) + "\n";
    return conditions;
  }

  Unit &unit;
  Span nest;
  std::set<const clang::Decl *> seenDeclarations;
  std::set<StringRef> seenMacros;
};

} // namespace

std::vector<std::string> sourceTextsOf(Unit &unit, const Occurrence &occurrence, const Span &nest,
                                       UseCounts &inFunction) {
  Collector collector(unit, nest);
  collector.addNamedIn(occurrence.statements, nest);
  collector.addLooseUses(occurrence, inFunction.loose);
  if (!occurrence.function->isDependentContext()) // only an instantiation shows which uses read
    collector.addEscapes(occurrence, inFunction.escapes);
  return std::move(collector.texts);
}

} // namespace renest::sites
