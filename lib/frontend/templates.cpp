#include "frontend/templates.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/QualTypeNames.h"
#include "clang/Basic/SourceManager.h"

namespace renest::sites {
namespace {

using clang::QualType;
using clang::TemplateArgument;
using llvm::dyn_cast;

/// The parameters as they are named at the definition, innermost list first.
std::vector<const clang::TemplateParameterList *> parameterLists(const clang::FunctionDecl &inner) {
  std::vector<const clang::TemplateParameterList *> lists;
  const auto add = [&](const clang::TemplateParameterList *list) {
    if (list && !list->empty())
      lists.push_back(list);
  };
  const auto addOuter = [&](const auto *declaration) {
    for (unsigned i = declaration ? declaration->getNumTemplateParameterLists() : 0; i > 0; --i)
      add(declaration->getTemplateParameterList(i - 1));
  };
  for (const clang::DeclContext *scope = &inner; scope; scope = scope->getLexicalParent()) {
    add(llvm::cast<clang::Decl>(scope)->getDescribedTemplateParams());
    addOuter(dyn_cast<clang::FunctionDecl>(scope));
    addOuter(dyn_cast<clang::TagDecl>(scope));
  }
  return lists;
}

struct Level {
  const clang::TemplateArgumentList *arguments;
  /// Null for a class.
  const clang::FunctionDecl *function;
};

/// Innermost first.
std::vector<Level> argumentLevels(const clang::FunctionDecl &inner) {
  std::vector<Level> levels;
  for (const clang::DeclContext *scope = &inner; scope;) {
    const auto *function = dyn_cast<clang::FunctionDecl>(scope);
    const auto *record = dyn_cast<clang::ClassTemplateSpecializationDecl>(scope);
    if (function && function->getTemplateSpecializationArgs())
      levels.push_back({function->getTemplateSpecializationArgs(), function});
    else if (record && !record->isExplicitSpecialization())
      levels.push_back({&record->getTemplateInstantiationArgs(), nullptr});
    scope = function && function->getFriendObjectKind() ? scope->getLexicalParent()
                                                        : scope->getParent();
  }
  return levels;
}

class TestWriter {
public:
  TestWriter(Unit &unit, const clang::ASTContext &context, const Span &nest, Provenance &provenance)
      : unit(unit), context(context), nest(nest), provenance(provenance) {}

  void pin(const clang::NamedDecl &parameter, const Level &level, unsigned index) {
    const TemplateArgument &argument = level.arguments->get(index);
    if (parameter.isImplicit() && level.function && !parameter.isParameterPack())
      return pinAutoParameters(*level.function);
    const std::string name = parameter.getNameAsString();
    if (name.empty() && level.function)
      return; // as in `typename = enable_if_t<...>`: nothing in the body can depend on it
    if (name.empty())
      throw Refusal("the loop is in a class template with an unnamed parameter; give it a name");
    if (argument.getKind() == TemplateArgument::Type)
      return pinType(name, argument.getAsType());
    if (argument.getKind() == TemplateArgument::Integral)
      return pinInteger(llvm::cast<clang::NonTypeTemplateParmDecl>(parameter), argument);
    if (argument.getKind() != TemplateArgument::Pack || argument.pack_size() != 0 ||
        parameter.isImplicit())
      throw Refusal("the loop is in a template whose parameter `" + name +
                    "` is not one type or one integer");
    tests.push_back("sizeof...(" + name + ") == 0");
  }

  std::vector<std::string> tests;

private:
  /// A parameter that is declared `auto` has a type without a name.
  void pinAutoParameters(const clang::FunctionDecl &function) {
    const clang::FunctionDecl *written = function.getTemplateInstantiationPattern();
    if (!written || written->getNumParams() != function.getNumParams())
      throw Refusal("the loop is in a function with both `auto` parameters and a pack");
    for (const auto [pattern, actual] : llvm::zip(written->parameters(), function.parameters()))
      if (pattern->getIdentifier() && pattern->getType()->isDependentType())
        pinType("decltype(" + pattern->getNameAsString() + ")", actual->getType());
  }

  void pinType(const std::string &name, QualType type) {
    clang::PrintingPolicy policy = context.getPrintingPolicy();
    policy.SuppressUnwrittenScope = true;
    policy.UsePreferredNames = false;
    type = type.getCanonicalType();
    if (!canName(type))
      throw Refusal("the loop is in a template, and `" + type.getAsString(policy) +
                    "`, which it is used with, cannot be named at the loop");
    const std::string test = "__is_same(" + name + ", " +
                             clang::TypeName::getFullyQualifiedName(type, context, policy, true) +
                             ")";
    if (!llvm::is_contained(tests, test))
      tests.push_back(test);
  }

  void pinInteger(const clang::NonTypeTemplateParmDecl &parameter,
                  const TemplateArgument &argument) {
    const std::string name = parameter.getNameAsString();
    const QualType type = argument.getIntegralType();
    const llvm::APSInt value = argument.getAsIntegral();
    if (parameter.getType()->getContainedAutoType())
      pinType("decltype(" + name + ")", type);
    if (!value.isRepresentableByInt64() || value.getExtValue() == INT64_MIN)
      throw Refusal("the loop is in a template whose argument for `" + name + "` is too large");
    if (type->isBooleanType() && !parameter.getType()->isDependentType())
      return tests.push_back(value.isZero() ? "!" + name : name);
    const bool isPlain = !type->isEnumeralType() && !parameter.getType()->isDependentType();
    tests.push_back((isPlain ? name : "static_cast<long long>(" + name + ")") +
                    " == " + std::to_string(value.getExtValue()));
  }

  bool canName(QualType type) {
    if (type->isPointerType() || type->isReferenceType())
      return canName(type->getPointeeType());
    if (const clang::ArrayType *array = type->getAsArrayTypeUnsafe())
      return canName(array->getElementType());
    if (const clang::TagDecl *tag = type->getAsTagDecl())
      return canName(*tag);
    return type->isBuiltinType() || type->isAnyComplexType();
  }

  bool canName(const TemplateArgument &argument) {
    if (argument.getKind() == TemplateArgument::Pack)
      return llvm::all_of(argument.pack_elements(),
                          [&](const TemplateArgument &element) { return canName(element); });
    if (argument.getKind() == TemplateArgument::Integral)
      return canName(argument.getIntegralType());
    return argument.getKind() == TemplateArgument::Type && canName(argument.getAsType());
  }

  bool canName(const clang::TagDecl &tag) {
    if (!tag.getIdentifier() || tag.getParentFunctionOrMethod() ||
        tag.getAccess() == clang::AS_private || tag.getAccess() == clang::AS_protected)
      return false;
    if (const auto *outer = dyn_cast<clang::TagDecl>(tag.getDeclContext());
        outer && !canName(*outer))
      return false;
    const auto *specialization = dyn_cast<clang::ClassTemplateSpecializationDecl>(&tag);
    if (!specialization)
      return isDeclaredAbove(tag);
    return isDeclaredAbove(*specialization->getSpecializedTemplate()) &&
           llvm::all_of(specialization->getTemplateArgs().asArray(),
                        [&](const TemplateArgument &argument) { return canName(argument); });
  }

  /// Also in any other translation unit that includes the nest's file.
  bool isDeclaredAbove(const clang::Decl &declaration) {
    for (const clang::Decl *candidate : declaration.redecls()) {
      const Span name = unit.spanOf(candidate->getLocation());
      if (name.file.isValid() && !candidate->getFriendObjectKind() &&
          unit.bringsIn(nest.file, name.file) &&
          unit.sources.isBeforeInTranslationUnit(unit.startOf(name), unit.startOf(nest))) {
        provenance.declarations.push_back(candidate);
        return true;
      }
    }
    return false;
  }

  Unit &unit;
  const clang::ASTContext &context;
  Span nest;
  Provenance &provenance;
};

} // namespace

std::vector<std::string> templateTests(Unit &unit, const clang::FunctionDecl &pattern,
                                       const clang::FunctionDecl &instantiation, const Span &nest,
                                       Provenance &provenance) {
  const auto lists = parameterLists(pattern);
  const std::vector<Level> levels = argumentLevels(instantiation);
  // A lambda in a variable template does not show that template among its scopes.
  if (lists.empty() || levels.size() < lists.size() || lists[0]->getDepth() + 1 != lists.size())
    throw Refusal("the loop is in a template whose parameters cannot be tested there");
  TestWriter writer(unit, pattern.getASTContext(), nest, provenance);
  for (size_t depth = lists.size(); depth-- > 0;)
    for (unsigned index = 0; index < lists[depth]->size(); ++index)
      writer.pin(*lists[depth]->getParam(index), levels[depth], index);
  return writer.tests;
}

} // namespace renest::sites
