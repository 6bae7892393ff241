// Objects: which are substituted, which get statements, and how each is loaded and stored.
#include "frontend/builder/executor.h"

namespace renest::builder {
using namespace clang;
namespace {

constexpr size_t mostParts = 32;

bool isClosure(QualType type) {
  const CXXRecordDecl *record = type->getAsCXXRecordDecl();
  return record && record->isLambda();
}

bool isAggregate(QualType type) {
  return type->isArrayType() || (type->isRecordType() && !isNumber(type) && !isPointerLike(type) &&
                                 !isClosure(type) && containerOf(type) != Container::Span);
}

bool holdsData(const CXXBaseSpecifier &base) {
  return !base.getType()->getAsCXXRecordDecl()->isEmpty();
}

bool isLocalArray(const Place &place) {
  const Container container = place.local == 0 ? Container::None : containerOf(place.rootType);
  return container == Container::Array || container == Container::Vector ||
         (place.local != 0 && place.rootType->isArrayType());
}

/// Whether the value needs a statement, or can be put in wherever the variable is read.
bool needsStatement(const Slot &slot, const ExprPtr &value) {
  constexpr int largestIndex = 400;
  constexpr int largestData = 24;
  if (slot.outer && !value->type.isInteger())
    return true;
  if (value->kind == Expr::Literal || value->kind == Expr::Invariant)
    return false;
  const int size = nodeCount(value);
  if (size > largestIndex)
    return true;
  return !isIndexLike(value) && (slot.isUsers || size > largestData || setsErrno(value));
}

} // namespace

Place Executor::placeOf(const VarDecl &variable) {
  const auto &bound = frames_.back().bindings.variables;
  if (const auto found = bound.find(&variable); found != bound.end())
    return found->second;
  around_.noteUse(variable);
  if (variable.getTLSKind() != VarDecl::TLS_None)
    throw Refusal("`" + variable.getNameAsString() + "` is thread-local");
  return {.variable = &variable, .rootType = variable.getType().getNonReferenceType()};
}

Place Executor::newObject(int id, const std::string &name, QualType type, bool isUsers) {
  if (type.isDestructedType() != QualType::DK_none ||
      (type->isArrayType() && type->isVariablyModifiedType()))
    throw Refusal("`" + name + "` is allocated or destroyed in each iteration; declare it above " +
                  "the nest");
  slots_[id] = {name, type, nullptr, open_.size(), loops_.size(), isUsers, frames_.size()};
  state_.values.erase(id);
  return {.local = id, .rootType = type};
}

Place Executor::materialize(const Value &value, QualType type) {
  constexpr int64_t temporarySite = -2;
  Place place = newObject(site(temporarySite), "value", type, false);
  store(place, value);
  return place;
}

Place Executor::memberOf(const Place &object, const FieldDecl &field) {
  if (field.isBitField())
    throw Refusal("`" + field.getNameAsString() + "` is a bit-field, which has no address");
  if (field.getParent()->isUnion())
    throw Refusal("`" + field.getNameAsString() + "` shares its bytes with the rest of a union");
  if (field.getType()->isReferenceType() && (object.local != 0 || object.test))
    throw Refusal("`" + field.getNameAsString() + "` is a reference inside a local object");
  around_.noteUse(field);
  if (object.local != 0)
    types_.watchLocal(field);
  QualType type = field.getType().getNonReferenceType();
  if (object.type().isVolatileQualified())
    type.addVolatile();
  return object.then({.type = type, .field = &field});
}

std::vector<Place> Executor::partsOf(const Place &place) {
  std::vector<Place> parts;
  const QualType type = place.type();
  const RecordDecl *record = type->getAsRecordDecl();
  const auto *cxx = dyn_cast_or_null<CXXRecordDecl>(record);
  const auto extent = extentOf(type);
  const size_t count = extent ? *extent : record ? record->getNumFields() : SIZE_MAX;
  if (count > mostParts ||
      (cxx && !extent && (cxx->isPolymorphic() || llvm::any_of(cxx->bases(), holdsData))))
    throw Refusal("a whole `" +
                  type.getUnqualifiedType().getAsString(around_.ast.getPrintingPolicy()) +
                  "` is copied; use a pointer or a reference to it");
  if (extent && place.local == 0)
    draft_.assume(context(), equal(exactForm(memory_.lengthOf(place, context())).poly, *extent),
                  "an array that is copied has the same length in every build", occasion().where);
  if (!extent)
    for (const FieldDecl *field : record->fields())
      parts.push_back(memberOf(place, *field));
  for (int64_t at = 0; at < extent.value_or(0); ++at)
    parts.push_back(moved(place.first(Step::Inner), "+", integerLiteral(at, offsetType())));
  return parts;
}

int Executor::slotAt(const Place &place) {
  if (const VarDecl *variable = place.variable) {
    if (!place.steps.empty() || variable->getType()->isReferenceType())
      return 0;
    const int id = lessons_.id(0, variable->getCanonicalDecl(), 1);
    slots_.try_emplace(id, Slot{.name = variable->getNameAsString(),
                                .type = variable->getType(),
                                .outer = variable,
                                .isUsers = true});
    return id;
  }
  if (place.local == 0 || isLocalArray(place))
    return 0;
  int id = place.local;
  Slot slot = slots_.at(id);
  for (const Step &step : place.steps) {
    const auto index = step.index ? exactForm(step.index).poly.constant() : 0;
    if (!index || step.kind == Step::Item)
      throw Refusal("a member of `" + slot.name + "` is subscripted by a variable; declare `" +
                    slot.name + "` above the nest");
    id = lessons_.id(id, step.field, *index);
    slot.name += "_" + (step.field ? step.field->getNameAsString() : std::to_string(*index));
    slot.type = step.type;
  }
  slots_[id] = slot;
  return id;
}

std::string Executor::newPlaceholder(int id) {
  const Slot &slot = slots_.at(id);
  std::string name = draft_.newName(Draft::Placeholder, slot.name);
  Unknown &unknown = draft_.unknowns[name] = {id};
  if (isPointerLike(slot.type))
    unknown.refusal = Refusal("the pointer `" + slot.name +
                                  "` does not move by the same amount in each iteration; compute "
                                  "it from the counters",
                              occasion().where);
  return name;
}

Value Executor::unknownValue(int id) {
  const QualType type = slots_.at(id).type;
  if (isPointerLike(type))
    return {Value::Lost};
  if (!types_.modelOf(type).isInteger())
    learn(lessons_.stored, id);
  return Value::of(makeIndex(Poly::variable(newPlaceholder(id)), types_.modelOf(type)));
}

Value Executor::valueIn(const State &state, int id) {
  if (const auto found = state.values.find(id); found != state.values.end())
    return found->second;
  const VarDecl *variable = slots_.at(id).outer;
  if (!variable)
    return {};
  if (const auto found = initialValues_.find(id); found != initialValues_.end())
    return found->second;
  const Place place{.variable = variable, .rootType = variable->getType()};
  if (place.rootType->isPointerType())
    return initialValues_[id] = Value::at(place.first(Step::Through));
  if (!isNumber(place.rootType))
    throw Refusal("`" + variable->getNameAsString() +
                  "` is an iterator or an object from outside " +
                  "the nest; use a pointer or an index");
  ExprPtr value = constants_.valueOf(*variable);
  if (!value)
    value = memory_.invariantAt(place, context());
  // One that is handed over cannot also be read early, if pointers may reach it.
  return initialValues_[id] = value ? Value::of(value) : unknownValue(id);
}

void Executor::handOver(int id) {
  const Slot &slot = slots_.at(id);
  if (!around_.usage.isLiveAfter(*slot.outer) || state_.flow != State::Running)
    return;
  emit(memory_.accessTo({.variable = slot.outer, .rootType = slot.type}, true, occasion()),
       state_.values.at(id).scalar);
  draft_.statements.back().handsOver = id;
}

void Executor::assignSlot(int id, Value value) {
  const Slot &slot = slots_.at(id);
  if (value.scalar && needsStatement(slot, value.scalar))
    learn(lessons_.stored, id);
  if (value.kind == Value::Pointer)
    value.place = acrossRows(value.place);
  if (value.kind == Value::Pointer && value.place.offset() && setsErrno(value.place.offset()))
    throw Refusal("a pointer's offset calls a function that may set `errno`; give it a variable");
  bool isNew = false;
  for (const OpenLoop &loop : llvm::drop_begin(open_, slot.openLoops))
    isNew |= lessons_.carried[loop.id].insert(id).second;
  if (isNew)
    throw Restart{};
  // This also tests the variable's type.
  valueIn({}, id);
  state_.values[id] = value;
  assigned_.insert(id);
  if (slot.outer && value.scalar)
    handOver(id);
  else if (slot.outer)
    movedPointers_.insert(id);
}

Access Executor::accessTo(const Place &place, bool isWrite) {
  if (place.local == 0)
    return memory_.accessTo(place, isWrite, occasion());
  const int id = isLocalArray(place) ? place.local : slotAt(place);
  const Slot &slot = slots_.at(id);
  Access access{.type = types_.modelOf(place.type()), .where = occasion().where};
  const bool isNew = !temporaries_.contains(id);
  if (isNew)
    temporaries_[id] = newTemporary(slot.name, access.type, slot.depth).array;
  access.array = temporaries_[id];
  for (size_t at = 0; isLocalArray(place) && at < place.steps.size(); ++at) {
    const Step &step = place.steps[at];
    if (step.kind != Step::Inner && (step.kind != Step::Item || at > 0))
      throw Refusal("`" + slot.name + "` is an array of structs; declare it above the nest");
    const int64_t extent = extentOf(place.prefix(at).type()).value_or(0);
    if (isNew && extentOf(place.rootType))
      draft_.array(access.array).extents.push_back(extent);
    const Poly index = memory_.subscript(step.index, occasion());
    if (step.mayLeaveRow && at > 0)
      draft_.assume(context(), atLeast(index, 0) && below(index, extent),
                    "a pointer into a row of `" + slot.name + "` stays in that row", access.where);
    access.subscripts.push_back(index);
  }
  return access;
}

Value Executor::load(const Place &place) {
  if (place.test)
    return branch(
        place.test, [&] { return load(place.choices[0]); }, [&] { return load(place.choices[1]); });
  const QualType type = place.type();
  if (type.isVolatileQualified() || type->isAtomicType())
    types_.modelOf(type);
  if (isClosure(type) && place.local == 0)
    return {.kind = Value::Closure, .captures = std::make_shared<Bindings>(capturesOf(place))};
  // The nest cannot change a span, so a copy of one is as good as a pointer to it.
  if (containerOf(type) == Container::Span && place.local == 0)
    return Value::at(place);
  if (isAggregate(type)) {
    Value whole{Value::Aggregate};
    for (const Place &part : partsOf(place))
      whole.parts.push_back(load(part));
    return whole;
  }
  const int slot = slotAt(place);
  if (slot != 0 && !lessons_.stored.contains(slot))
    return valueIn(state_, slot);
  if (type->isPointerType() && place.local == 0)
    return Value::at(place.first(Step::Through));
  if (slot == 0 && place.local == 0)
    if (const ExprPtr invariant = memory_.invariantAt(place, context()))
      return Value::of(invariant);

  const ExprPtr value = makeLoad(accessTo(place, false));
  if (lessons_.saved.contains(site()))
    return Value::of(saved("old_" + draft_.identifiers.at(value->access.array), value));
  draft_.reads[value] = {site(), ++draft_.clock, loops_.size()};
  return Value::of(value);
}

void Executor::store(const Place &place, const Value &value) {
  if (value.kind == Value::Unset)
    return;
  if (place.test) {
    const auto arm = [&](const Place &target) {
      return [&] {
        store(target, value);
        return Value{};
      };
    };
    branch(place.test, arm(place.choices[0]), arm(place.choices[1]));
    return;
  }
  if (value.kind == Value::Aggregate) {
    for (auto [part, each] : llvm::zip_equal(partsOf(place), value.parts))
      store(part, each);
    return;
  }
  const int slot = slotAt(place);
  const Value converted =
      value.scalar ? Value::of(convert(types_.modelOf(place.type()), value.scalar)) : value;
  // A variable that has had no value yet can become a stored one in this very run.
  if (place.local != 0 && slot != 0 && !assigned_.contains(slot) && converted.scalar &&
      needsStatement(slots_.at(slot), converted.scalar))
    lessons_.stored.insert(slot);
  if (slot != 0 && !lessons_.stored.contains(slot))
    return assignSlot(slot, converted);
  if (!value.scalar)
    throw Refusal("a pointer is stored to memory" +
                  (place.local == 0 ? ", in " + memory_.speller().quote(place) : ""));
  emit(accessTo(place, true), converted.scalar);
}

} // namespace renest::builder
