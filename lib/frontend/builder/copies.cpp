// `memcpy`, `std::fill` and their kin, as the loops that they are.
#include "frontend/builder/executor.h"

namespace renest::builder {
using namespace clang;

ExprPtr Executor::elementsIn(const ExprPtr &bytes, const Value &pointer) {
  const int size = types_.modelOf(targetOf(pointer).type()).bytes;
  const IndexForm form = exactForm(bytes);
  draft_.assume(context(), form.provided && equal(Poly::remainder(form.poly, size), 0),
                quoted() + " covers whole elements", occasion().where);
  return makeIndex(Poly::quotient(form.poly, size), offsetType());
}

/// `from` is a pointer to the elements, or the one value that they all get.
Value Executor::copyElements(const Value &to, const ExprPtr &count, const Value &from) {
  const Place target = targetOf(to);
  const Type type = types_.modelOf(target.type());
  const auto elementAt = [&](const Place &first, const ExprPtr &at) {
    if (first.test || (first.local != 0 && !extentOf(first.rootType)))
      refuseConstruct();
    return acrossRows(moved(first, "+", at));
  };
  if (from.scalar && setsErrno(from.scalar))
    refuseConstruct();
  forEachElement("element", count, [&](const ExprPtr &at) {
    const ExprPtr value = from.scalar ? from.scalar : scalarOf(load(elementAt(targetOf(from), at)));
    emit(accessTo(elementAt(target, at), true), convert(type, value));
  });
  ++copies_;
  return Value::at(moved(target, "+", count));
}

std::optional<Value> Executor::callCopy(const std::string &name, Arguments arguments) {
  static const Names known = {"memcpy", "memset", "copy", "copy_n", "fill", "fill_n"};
  if (!known.contains(name) || arguments.size() != 3)
    return {};
  Value first = rvalue(arguments[0]);
  const Value second = rvalue(arguments[1]);
  const Value third = rvalue(arguments[2]);
  if (name.starts_with("mem")) {
    const QualType type = targetOf(first).type();
    if (!type->isRealType() ||
        (name == "memset" ? !isZero(scalarOf(second))
                          : !around_.ast.hasSameUnqualifiedType(type, targetOf(second).type())))
      throw Refusal(quoted() + " works on bytes, not on whole numbers; write it as a loop");
    copyElements(first, elementsIn(scalarOf(third), first), second);
    return first;
  }
  const ExprPtr count =
      name.ends_with("_n") ? scalarOf(second) : comparePointers("-", second, first);
  if (!count->type.isInteger())
    refuseConstruct();
  return name.starts_with("fill") ? copyElements(first, count, Value::of(scalarOf(third)))
                                  : copyElements(third, count, first);
}

} // namespace renest::builder
