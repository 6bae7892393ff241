// Vectors and variable-length arrays that are declared between the nests of a run. Nothing after
// the run names them, so a block need not allocate them.
#include "frontend/builder/executor.h"
#include "frontend/ownership.h"

namespace renest::builder {
using namespace clang;

bool Executor::allocate(const VarDecl &variable) {
  const QualType type = variable.getType();
  const bool isVector = containerOf(type) == Container::Vector && sites::ownsArray(variable);
  if (!open_.empty() || frames_.size() > 1 || !(isVector || type->isVariableArrayType()))
    return false;
  types_.watch(variable.getTypeSourceInfo());
  const int id = lessons_.id(frames_.back().id, &variable);
  const std::string name = variable.getNameAsString();
  const Place place{.local = id, .rootType = type};
  slots_[id] = {.name = name, .type = type, .isUsers = true, .frames = 1};
  frames_.back().bindings.variables[&variable] = place;
  if (!isVector) {
    // An initializer, a constructor or a destructor would be lost.
    if (variable.hasInit() || !sites::ownsArray(variable))
      refuseConstruct();
    for (const ArrayType *array = around_.ast.getAsArrayType(type); array;
         array = around_.ast.getAsArrayType(array->getElementType()))
      if (const auto *varying = dyn_cast<VariableArrayType>(array))
        discard(varying->getSizeExpr());
    return true;
  }

  const auto *construction = dyn_cast<CXXConstructExpr>(variable.getInit()->IgnoreImplicit());
  std::vector<ExprPtr> arguments;
  if (!construction || construction->isListInitialization() || !isNumber(elementOf(type)))
    refuseConstruct();
  for (const clang::Expr *argument : construction->arguments()) {
    if (!isa<CXXDefaultArgExpr>(argument) && !argument->getType()->isArithmeticType())
      refuseConstruct();
    if (!isa<CXXDefaultArgExpr>(argument))
      arguments.push_back(scalar(argument));
  }
  if (arguments.empty() || !isIndexLike(arguments[0]) || setsErrno(arguments.back()))
    refuseConstruct();
  const ExprPtr length = convert(Type::integer(8, false), arguments[0]);
  const Value start = arguments.size() > 1 ? Value::of(arguments[1]) : zeroOf(elementOf(type));
  memory_.localLengths[id] = length;
  forEachElement(name + "_index", length,
                 [&](const ExprPtr &at) { store(moved(place.first(Step::Item), "+", at), start); });
  return true;
}

} // namespace renest::builder
