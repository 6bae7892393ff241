// The half of Memory that makes invariants.
#include "frontend/builder/memory.h"

#include "clang/AST/ASTContext.h"

namespace renest::builder {
using namespace clang;
namespace {

/// Whether the guard can tell if the context is reached.
bool isDecidable(const Context &context) {
  return llvm::all_of(context.path, [](const Branch &branch) { return isIndexLike(branch.test); });
}

Type sizeType() { return Type::integer(8, false); }

} // namespace

ExprPtr Memory::tryAdd(Invariant invariant, const Spelling &from, const Context &context,
                       const std::string &name) {
  if (const auto known = invariants_.find(invariant.text); known != invariants_.end())
    return makeInvariant(known->second, invariant.type);
  if (!from.needs.empty() && !draft_.proofs.contains(from.needs.back()) && !isDecidable(context))
    return nullptr;
  invariant.name = name.empty() ? draft_.newName(Draft::Fixed, invariant.name) : name;
  Proof proof{context, invariant.name};
  for (const ExprPtr &test : context.passed)
    proof.context.path.push_back({test, context.loops.size()});
  for (const std::string &object : from.needs)
    draft_.proofs.try_emplace(object, proof);
  invariants_[invariant.text] = invariant.name;
  draft_.invariants.push_back({invariant, from.needs});
  return makeInvariant(invariant.name, invariant.type);
}

ExprPtr Memory::add(const Invariant &invariant, const Spelling &from, const Context &context,
                    const std::string &name) {
  if (ExprPtr added = tryAdd(invariant, from, context, name))
    return added;
  throw Refusal("`" + from.text +
                "` is read only under a test on data, so it may not exist; copy it to a local "
                "above the nest");
}

ExprPtr Memory::constant(Invariant invariant) { return tryAdd(std::move(invariant), {}, {}); }

Spelling Memory::spellFixed(const Place &place, Aspect wanted) const {
  if (place.test || place.local != 0)
    throw Refusal("which array is meant is decided inside the nest");
  if (!speller_.isFixed(place))
    throw Refusal(speller_.quote(place) + " is a different object in each iteration");
  return speller_.spell(place, wanted);
}

ExprPtr Memory::invariantAt(const Place &place, const Context &context) {
  const Type type = types_.modelOf(place.type());
  // An element that cannot be a size gains nothing from being read early.
  const bool isData = place.offset() && !(type.isInteger() && type.bytes >= 4);
  // A variable that only its name reaches is asked for its value before the nest.
  const bool isOwn =
      place.variable && place.steps.empty() && !around_.usage.of(*place.variable).isExposed;
  if (isData || !speller_.isFixed(place) || (!isOwn && isWritten(place)))
    return nullptr;
  Spelling spelling = speller_.spell(place);
  // The guard reads sizes, so it must wait until the original is known to.
  if (isOwn && type.isInteger() && !around_.usage.of(*place.variable).isChangedInNest &&
      around_.usage.mayBeUnset(*place.variable))
    spelling.needs.push_back(spelling.text);
  Invariant invariant{
      .name = spelling.name, .text = spelling.text, .type = type, .cells = spelling.allCells()};
  invariant.isLoaded = !place.variable || !place.steps.empty() || !invariant.cells.empty() ||
                       (around_.usage.of(*place.variable).isChangedInNest &&
                        around_.usage.isLiveAfter(*place.variable));
  invariant.isRetypable = types_.watch(spelling.declarations, spelling.text, place.type());
  if (place.type()->isEnumeralType() && around_.isCxx())
    invariant.text = "static_cast<" + type.str() + ">(" + invariant.text + ")";
  return tryAdd(invariant, spelling, context);
}

ExprPtr Memory::rowLength(const Place &rows, const Context &context) {
  const Spelling spelling = spellFixed(rows, Aspect::Whole);
  const std::string first = spelling.text + "[0].size()";
  ExprPtr length = add({.name = spelling.name + "_cols",
                        .text = "(" + spelling.text + ".empty() ? 0 : " + first + ")",
                        .type = sizeType(),
                        .isLoaded = true,
                        .cells = spelling.cells},
                       spelling, context);
  draft_.invariant(length->text).requirements = {
      {"for (const auto &renest_row : " + spelling.text + ")", "renest_row.size() != " + first}};
  return length;
}

ExprPtr Memory::lengthOf(const Place &place, const Context &context) {
  const Container container = containerOf(place.type());
  const auto extent = extentOf(place.type());
  if (extent && (place.local != 0 || place.test))
    return integerLiteral(*extent, sizeType());
  if (localLengths.contains(place.local) && place.steps.empty())
    return localLengths.at(place.local);
  if (extent) {
    // Every row is as long as the first, and `sizeof` reads nothing.
    Place first = place;
    for (Step &step : first.steps)
      step.index = step.index ? integerLiteral(0, offsetType()) : nullptr;
    const Spelling spelling = speller_.spell(first);
    return constant({.name = spelling.name + "_size",
                     .text = "(sizeof " + spelling.text + " / sizeof " + spelling.text + "[0])",
                     .type = sizeType(),
                     .hint = extent});
  }
  if (container == Container::None)
    throw Refusal("the length of " + speller_.quote(place) + " is not a constant");
  if (place.offset() && !speller_.isFixed(place)) {
    const Place rows = place.prefix(place.steps.size() - 1);
    if (container == Container::Vector && containerOf(rows.type()) != Container::None)
      return rowLength(rows, context);
  }
  const Spelling spelling = spellFixed(place, Aspect::Size);
  return add({.name = spelling.name + "_size",
              .text = spelling.text + (spelling.gives == Aspect::Size ? "" : ".size()"),
              .type = sizeType(),
              .isLoaded = true,
              .cells = container == Container::Span ? spelling.allCells() : spelling.cells},
             spelling, context);
}

ExprPtr Memory::truthOf(const Place &pointee, const Context &context) {
  if (!pointee.offset() || pointee.steps.back().kind == Step::Inner)
    return truthLiteral(true);
  if (pointee.steps.back().kind != Step::Through)
    throw Refusal("a pointer into a container is tested for null");
  const Spelling spelling = spellFixed(pointee.prefix(pointee.steps.size() - 1), Aspect::Data);
  const char *null = around_.ast.getLangOpts().CPlusPlus11 ? "nullptr" : "0";
  // An integer, so that assumptions and proofs can name it.
  return convert(Type::boolean(), add({.name = "has_" + spelling.name,
                                       .text = "(" + spelling.text + " != " + null + ")",
                                       .type = Type::integer(),
                                       .isLoaded = true,
                                       .cells = spelling.allCells()},
                                      spelling, context));
}

ExprPtr Memory::distanceBetween(const Place &a, const Place &b, const Context &context) {
  const auto pointerOf = [&](const Place &place) {
    if (place.steps.size() != 1 || place.steps[0].kind != Step::Through)
      throw Refusal("pointers into different arrays are compared");
    return spellFixed(place.prefix(0), Aspect::Data);
  };
  const Spelling first = pointerOf(a);
  const Spelling second = pointerOf(b);
  // Pointers may be subtracted only if they point into one array, as the original shows.
  Spelling from{.text = first.text + " - " + second.text, .cells = first.allCells()};
  from.needs = {from.text};
  llvm::append_range(from.cells, second.allCells());
  const ExprPtr gap = add({.name = first.name + "_from_" + second.name,
                           .text = "(" + from.text + ")",
                           .type = offsetType(),
                           .isLoaded = true,
                           .cells = from.cells},
                          from, context);
  return makeBinary("-", makeBinary("+", gap, a.offset()), b.offset());
}

} // namespace renest::builder
