#include "analysis/wraps.h"

#include "analysis/uses.h"

namespace renest {
namespace {

Poly resolved(const Poly &subscript, const Condition &domain) {
  return subscript.mapAtoms([&](const AtomPtr &atom) {
    Poly whole({atom}, 1);
    if (atom->kind != Atom::Remainder || isAffine(whole))
      return whole;
    const Poly &value = atom->operands[0];
    const Poly &period = atom->operands[1];
    if (!isAffine(value) || !isAffine(period) || !isInvariant(period.variables()) ||
        !Set(domain).implies(atLeast(value, 0) && below(value, 2 * period)))
      return whole;
    // The usual case goes first: `i + n - 1` nearly always wraps.
    const Poly wrapped = value - period;
    return wrapped.variables().size() < value.variables().size()
               ? Poly::select(wrapped, wrapped, value)
               : Poly::select(-wrapped - 1, value, wrapped);
  });
}

} // namespace

void resolveWraps(Region &region) {
  for (Statement &statement : region.statements)
    statement = mapAccesses(statement, [&](Access access) {
      for (Poly &subscript : access.subscripts)
        subscript = resolved(subscript, statement.scope.domain);
      return access;
    });
}

} // namespace renest
