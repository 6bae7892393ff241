#include "frontend/builder/value.h"

#include "frontend/builder/indices.h"
#include "frontend/builder/types.h"

#include "clang/AST/Decl.h"

namespace renest::builder {
namespace {

Place mapChoices(Place place, const std::function<Place(const Place &)> &change) {
  for (Place &each : place.choices)
    each = change(each);
  return place;
}

bool haveSameIndices(const Place &a, const Place &b) {
  return std::ranges::equal(a.steps, b.steps, {}, &Step::index, &Step::index);
}

} // namespace

clang::QualType Place::type() const {
  if (test)
    return choices[0].type();
  return steps.empty() ? rootType : steps.back().type;
}

Place Place::then(const Step &step) const {
  if (test)
    return mapChoices(*this, [&](const Place &each) { return each.then(step); });
  Place result = *this;
  result.steps.push_back(step);
  return result;
}

Place Place::first(Step::Kind kind) const {
  return then({kind, elementOf(type()), integerLiteral(0, offsetType())});
}

Place Place::withOffset(const ExprPtr &offset) const {
  Place result = *this;
  result.steps.back().index = offset;
  return result;
}

Place Place::prefix(size_t count) const {
  Place result = *this;
  result.steps.resize(count);
  return result;
}

std::string Place::baseKey() const {
  return offset() ? prefix(steps.size() - 1).key() + "[]" : key();
}

std::string Place::key() const {
  if (test)
    return "(" + test->str() + "?" + choices[0].key() + ":" + choices[1].key() + ")";
  std::string text =
      std::to_string(variable ? variable->getCanonicalDecl()->getID() : -local) + ":";
  for (const Step &step : steps) {
    if (step.index)
      text += "[" + modularForm(step.index).poly.str() + "]";
    else if (step.field)
      text += "." + std::to_string(step.field->getID());
    else
      text +=
          "(" + elementOf(step.type).getCanonicalType().getUnqualifiedType().getAsString() + ")";
  }
  return text;
}

Value merge(const ExprPtr &test, const Value &then, const Value &otherwise) {
  if (then.kind == Value::Unset || otherwise.kind == Value::Unset)
    return then.kind == Value::Unset ? otherwise : then;
  if (then.kind != otherwise.kind || then.captures != otherwise.captures)
    return {Value::Lost};
  Value result = then;
  if (then.kind == Value::Scalar)
    result.scalar = choice(test, then.scalar, otherwise.scalar);
  for (size_t at = 0; at < result.parts.size(); ++at)
    result.parts[at] = merge(test, then.parts[at], otherwise.parts[at]);
  if (then.kind != Value::Pointer)
    return result;
  const Place &a = then.place;
  const Place &b = otherwise.place;
  if (a.test == b.test && haveSameIndices(a, b) && a.key() == b.key())
    return result;
  if (a.offset() && isIndexLike(test) && a.baseKey() == b.baseKey() &&
      haveSameIndices(a.prefix(a.steps.size() - 1), b.prefix(a.steps.size() - 1)))
    return Value::at(a.withOffset(choice(test, a.offset(), b.offset())));
  return Value::at({.test = test, .choices = {a, b}});
}

Place acrossRows(Place place) {
  if (!place.steps.empty())
    place.steps.back().mayLeaveRow = true;
  return mapChoices(place, acrossRows);
}

Place moved(const Place &place, const std::string &op, const ExprPtr &distance) {
  if (isZero(distance))
    return place;
  if (place.test)
    return mapChoices(place, [&](const Place &each) { return moved(each, op, distance); });
  if (!place.offset())
    throw Refusal("a pointer to a single object is used as an array");
  const ExprPtr wide = convert(offsetType(), distance);
  return place.withOffset(
      isZero(place.offset()) && op == "+" ? wide : makeBinary(op, place.offset(), wide));
}

} // namespace renest::builder
