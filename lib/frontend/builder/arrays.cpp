// The half of Memory that makes arrays.
#include "frontend/builder/memory.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/DeclCXX.h"

namespace renest::builder {
using namespace clang;
namespace {

bool hasOnlyMembers(const Place &place) {
  return llvm::all_of(place.steps, [](const Step &step) {
    return step.field && !step.field->getType()->isReferenceType();
  });
}

/// Whether the place lies in its root, or in what its root points to.
bool isInsideRoot(const Place &place) {
  return llvm::all_of(place.steps, [&](const Step &step) {
    return step.field || step.kind == Step::Inner ||
           (step.kind == Step::Through && &step == place.steps.data());
  });
}

std::string firstElement(std::string text, size_t rank) {
  while (rank-- > 0)
    text += "[0]";
  return text;
}

} // namespace

Memory::Shape Memory::shapeOf(const Place &place) const {
  const std::vector<Step> &steps = place.steps;
  size_t end = steps.size();
  for (size_t at = end; at > 0; --at) {
    const Step &step = steps[at - 1];
    if (step.field && !step.field->getType()->isReferenceType()) {
      end = at - 1;
      continue;
    }
    // In `points[i].xyz[2]`, the last subscript is part of the field.
    if (step.kind != Step::Inner || !literalValue(step.index) || speller_.isFixed(place.prefix(at)))
      break;
  }
  if (end == 0 || !steps[end - 1].index)
    return {steps.size(), steps.size()};
  size_t first = end - 1;
  while (first > 0 && steps[first].kind == Step::Inner && steps[first - 1].index)
    --first;
  if (first + 1 == end && first > 0 && steps[first - 1].index) {
    if (steps[first].kind == Step::Through)
      return {first - 1, end, Array::RowPointers};
    const Step &row = steps[first - 1];
    if (containerOf(row.type) == Container::Vector &&
        !(row.kind == Step::Through && isZero(row.index)))
      return {first - 1, end, Array::NestedVectors};
  }
  return {first, end};
}

std::string Memory::fieldOf(const Place &place, const Shape &shape) const {
  std::string text;
  for (size_t at = shape.endOfSubscripts; at < place.steps.size(); ++at) {
    const Step &step = place.steps[at];
    if (step.index) {
      text += "[" + exactForm(step.index).poly.str() + "]";
      continue;
    }
    if (step.field->isAnonymousStructOrUnion())
      continue;
    const CXXRecordDecl *object = place.prefix(at).type()->getAsCXXRecordDecl();
    if (object && !around_.canName(*object, *step.field))
      throw Refusal("`" + step.field->getNameAsString() +
                    "` is a private member of an array's element; make it public");
    text += "." + step.field->getNameAsString();
  }
  return text;
}

bool Memory::isWritten(const Place &place) const {
  const Shape shape = shapeOf(place);
  // `p->count` stays the same when only `p->total` is written.
  const bool isMember = shape.endOfSubscripts == 1 && place.steps.size() > 1;
  return lessons_.written.contains(place.prefix(shape.firstSubscript).key()) ||
         (isMember && lessons_.written.contains(place.key()));
}

Array::Origin Memory::originOf(const Place &place, const Shape &shape) const {
  const VarDecl *variable = place.variable;
  const Place base = place.prefix(shape.firstSubscript);
  if (!variable || variable->getType()->isReferenceType() || !hasOnlyMembers(base) ||
      shape.layout == Array::RowPointers || around_.isFromIncluder(*variable))
    return Array::Unknown;
  const Usage::Facts facts = around_.usage.of(*variable);
  if (base.steps.size() == place.steps.size())
    return facts.isExposed ? Array::Object : Array::Private;
  switch (place.steps[shape.firstSubscript].kind) {
  case Step::Inner:
    return !facts.isExposed && base.steps.empty() && shape.endOfSubscripts == place.steps.size()
               ? Array::Private
               : Array::Object;
  case Step::Item:
    return containerOf(base.type()) == Container::Vector ? Array::Object : Array::Unknown;
  default:
    return base.steps.empty() && isa<ParmVarDecl>(variable) &&
                   variable->getType().isRestrictQualified() && !facts.isExposed &&
                   !facts.isChanged && !facts.isNamedOutsideNest &&
                   shape.endOfSubscripts == place.steps.size() &&
                   !lessons_.reinterpreted.contains(base.key())
               ? Array::Restrict
               : Array::Unknown;
  }
}

void Memory::addBase(Array &array, const Place &element, const Spelling &base,
                     const Context &context) {
  const Step &step = element.steps.back();
  const Place whole = element.prefix(element.steps.size() - 1);
  const bool isContainer =
      base.gives == Aspect::Whole && containerOf(whole.type()) != Container::None;
  if (isContainer && base.needs.empty())
    array.lengthText = base.text + ".size()";
  else if (step.kind == Step::Inner && base.isPlain && extentOf(whole.type()) > 1)
    array.lengthText = "(sizeof " + base.text + " / sizeof " + base.text + "[0])";

  const bool isRead = step.kind == Step::Through || containerOf(whole.type()) == Container::Span;
  const bool isDirect =
      step.kind == Step::Through ? whole.steps.empty() && !base.home : step.kind == Step::Inner;
  if (base.isPlain &&
      (isDirect || (array.layout == Array::NestedVectors && !isRead && base.needs.empty())))
    return;

  Invariant invariant{.name = base.name,
                      .text = base.text + (isContainer ? ".data()" : ""),
                      .isLoaded = true,
                      .isRetypable = array.isRetypable,
                      .cells = isRead ? base.allCells() : base.cells};
  const QualType plain = step.type.getUnqualifiedType();
  const bool isWritten = lessons_.written.contains(whole.key());
  if (isWritten && base.hasGetter)
    invariant.text = "const_cast<" + types_.spell(around_.ast.getPointerType(plain)) + ">(" +
                     invariant.text + ")";
  if (plain->isBuiltinType() && !array.isRetypable) {
    // A system typedef such as `int64_t` is another type on another target.
    const bool isAlias = plain->isIntegerType() && around_.ast.getTypeSize(plain) == 64;
    if (!isAlias)
      invariant.pointerTypeText =
          (isWritten && (base.hasGetter || !step.type.isConstQualified()) ? "" : "const ") +
          types_.spell(plain) + " *";
  }
  if (invariant.pointerTypeText.empty())
    invariant.pointerTypeText =
        "__typeof__(" + (isContainer ? invariant.text : "&" + invariant.text + "[0]") + ")";
  add(invariant, base, context, array.name);
  array.text.clear();
}

std::string Memory::arrayOf(const Place &place, const Shape &shape, const Context &context) {
  const Place base = place.prefix(shape.firstSubscript);
  const size_t rank = shape.endOfSubscripts - shape.firstSubscript;
  if (const auto known = arrays_.find(base.key()); known != arrays_.end())
    return known->second;

  const Spelling spelling = spellFixed(base, rank == 0 ? Aspect::Whole : Aspect::Data);
  Array array{.name = draft_.newName(Draft::Fixed, spelling.name),
              .layout = shape.layout,
              .origin = originOf(place, shape),
              .text = spelling.text};
  std::vector<const DeclaratorDecl *> declarations = spelling.declarations;
  array.isRetypable = types_.watch(
      declarations, firstElement(spelling.text, rank) + fieldOf(place, shape), place.type());
  if (array.origin == Array::Private)
    array.isLiveAfter = around_.usage.isLiveAfter(*place.variable);
  baseTexts_[array.name] = spelling.text;
  if (rank > 0)
    addBase(array, place.prefix(shape.firstSubscript + 1), spelling, context);
  else if (spelling.hasGetter || !spelling.cells.empty() ||
           (!spelling.isPlain && !spelling.needs.empty()))
    throw Refusal(speller_.quote(place) + " changes in the nest, and cannot be named above it");
  draft_.arrays.push_back(array);
  return arrays_[base.key()] = array.name;
}

Poly Memory::subscript(const ExprPtr &index, const Occasion &occasion) {
  const IndexForm form = exactForm(index);
  draft_.assume(occasion.context, form.provided, "a subscript does not wrap around",
                occasion.where);
  if (hasData(form.poly))
    draft_.uses.push_back({index, occasion.context, ++draft_.clock});
  if (hasData(form.poly) && setsErrno(index))
    throw Refusal("a subscript calls a function that may set `errno`; give it a variable");
  return form.poly;
}

Access Memory::accessTo(const Place &place, bool isWrite, const Occasion &occasion) {
  Access access{.type = types_.modelOf(place.type()), .where = occasion.where};
  if (place.type()->isEnumeralType() && around_.isCxx())
    throw Refusal(speller_.quote(place) +
                  " holds an enumeration, and renest computes only with numbers");
  if (isWrite && place.type().isConstQualified())
    throw Refusal(speller_.quote(place) + " is written although it is declared `const`");
  Shape shape = shapeOf(place);
  std::string written = place.prefix(shape.firstSubscript).key();
  // `p->total` is a scalar of its own if the guard follows `p` anyway, to read its neighbours.
  if (shape.endOfSubscripts == 1 && place.steps.size() > 1 &&
      place.steps[0].kind == Step::Through && isZero(place.steps[0].index)) {
    written = place.key();
    const Spelling spelling = speller_.spell(place.prefix(1));
    const auto proof = draft_.proofs.find(spelling.text);
    if (proof != draft_.proofs.end() && spelling.cells.empty() &&
        !arrays_.contains(place.prefix(0).key())) {
      draft_.invariant(proof->second.invariant).isNeeded = true;
      shape = {place.steps.size(), place.steps.size()};
    }
  }
  if (isWrite && isInsideRoot(place))
    learn(lessons_.written, writtenInside(place));
  if (isWrite)
    learn(lessons_.written, written);

  access.array = arrayOf(place, shape, occasion.context);
  access.field = fieldOf(place, shape);
  const std::string &text = baseTexts_.at(access.array);
  for (size_t at = shape.firstSubscript; at < shape.endOfSubscripts; ++at) {
    const Step &step = place.steps[at];
    access.subscripts.push_back(subscript(step.index, occasion));
    if (!step.mayLeaveRow || step.kind != Step::Inner || at == shape.firstSubscript)
      continue;
    const std::string row = firstElement(text, at - shape.firstSubscript);
    const ExprPtr length = constant({.name = draft_.identifiers.at(access.array) + "_row",
                                     .text = "(sizeof " + row + " / sizeof " + row + "[0])",
                                     .type = Type::integer(8, false),
                                     .hint = extentOf(place.steps[at - 1].type)});
    const Poly &column = access.subscripts.back();
    draft_.assume(occasion.context, atLeast(column, 0) && below(column, exactForm(length).poly),
                  "a pointer into a row of `" + text + "` stays in that row", occasion.where);
  }
  if (!access.field.empty()) {
    std::vector<const DeclaratorDecl *> members;
    for (const Step &step : llvm::drop_begin(place.steps, shape.endOfSubscripts))
      if (step.field)
        members.push_back(step.field);
    draft_.array(access.array).isRetypable |= types_.watch(
        members, firstElement(text, access.subscripts.size()) + access.field, place.type());
  }
  return access;
}

std::pair<std::string, std::string> Memory::swap(const Place &a, const Place &b,
                                                 const Context &context) {
  const auto arrayIn = [&](const Place &holder) {
    // Whatever one of them holds is written if the other's is, and is never the same for long.
    learn(lessons_.written, holder.key());
    const auto known = arrays_.find(holder.key());
    const Spelling spelling = spellFixed(holder, Aspect::Whole);
    if (known == arrays_.end() || spelling.hasGetter || a.key() == b.key())
      throw Refusal(speller_.quote(holder) + " is swapped, but is not an array that the nest uses");
    Array &array = draft_.array(known->second);
    if (!array.swappedText.empty())
      throw Refusal(speller_.quote(holder) + " is swapped more than once");
    array.swappedText = spelling.text;
    for (const DraftInvariant &each : draft_.invariants) {
      const StringRef text = each.invariant.text;
      if (each.invariant.name != array.name && text != spelling.text + ".size()" &&
          llvm::any_of(std::array{".", "[", "->", " != "}, [&](const char *next) {
            return text.ltrim("(*").starts_with(spelling.text + next);
          }))
        throw Refusal(speller_.quote(holder) + " is swapped, which changes `" + text.str() + "`");
    }
    return array.name;
  };
  std::pair<std::string, std::string> names = {arrayIn(a), arrayIn(b)};
  if (containerOf(a.type()) == Container::Vector) {
    const std::string other = draft_.invariant(lengthOf(b, context)->text).invariant.text;
    DraftInvariant &length = draft_.invariant(lengthOf(a, context)->text);
    length.requirements.push_back({.failsText = length.invariant.text + " != " + other});
    length.isNeeded = true;
  }
  return names;
}

} // namespace renest::builder
