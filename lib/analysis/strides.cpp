#include "analysis/strides.h"

#include "analysis/rows.h"
#include "analysis/uses.h"

#include <algorithm>
#include <numeric>

namespace renest {
namespace {

bool varies(const AtomPtr &atom) { return !isInvariant(atom->variables); }

/// The factor of each varying atom, in the order in which the domain's loops nest.
std::vector<Poly> slopesOf(const Evaluated &subscript) {
  std::map<size_t, std::map<std::string, Poly>> slopes;
  const std::vector<Condition> bounds = subscript.domain.conjuncts();
  for (const auto &[monomial, coefficient] : subscript.poly.terms()) {
    if (std::ranges::count_if(monomial, varies) != 1)
      continue;
    Monomial rest = monomial;
    const AtomPtr atom = *std::ranges::find_if(monomial, varies);
    std::erase(rest, atom);
    Names counters = atom->variables;
    std::erase_if(counters, [](const std::string &name) { return isInvariant({name}); });
    const auto first = std::ranges::find_if(
        bounds, [&](const Condition &bound) { return bound.mentionsAny(counters); });
    slopes[first - bounds.begin()][atom->key] += Poly(rest, coefficient);
  }
  std::vector<Poly> ordered;
  for (const auto &level : slopes)
    for (const auto &entry : level.second)
      ordered.push_back(entry.second);
  return ordered;
}

const Poly::Terms::value_type &leadOf(const Poly &poly) { return *poly.terms().begin(); }

void addStride(std::vector<Poly> &strides, Poly slope) {
  while (!slope.constant()) {
    const Monomial lead = leadOf(slope).first;
    const int64_t factor = leadOf(slope).second;
    const auto known = std::ranges::find_if(strides, [&](const Poly &stride) {
      return Poly(leadOf(stride).first, 1) == Poly(lead, 1);
    });
    if (known == strides.end()) {
      // `width - window + 1` is a stride as it stands, whichever name comes first.
      const bool isBackward = std::ranges::all_of(
          slope.terms(), [](const auto &term) { return term.first.empty() || term.second < 0; });
      strides.push_back(isBackward ? -slope : slope);
      return;
    }
    if (factor % leadOf(*known).second != 0)
      *known = Poly(lead, std::gcd(factor, leadOf(*known).second));
    slope = slope - (factor / leadOf(*known).second) * *known;
  }
}

/// `a[i * n + n - 1]` divides into (i + 1, -1), but other accesses would call it (i, n - 1).
void borrowForNegatives(std::vector<Poly> &coordinates, const std::vector<Poly> &strides,
                        const Condition &domain) {
  for (size_t at = coordinates.size() - 1; at > 0; --at) {
    Poly rest = strides[at - 1];
    const Poly ratio = divideOut(rest, strides[at]);
    if (rest == 0 && Set(domain).implies(below(coordinates[at], 0))) {
      coordinates[at] += ratio;
      coordinates[at - 1] += -1;
    }
  }
}

/// Stands a bounded variable in for each part of an expression that is not affine.
class Relaxer {
public:
  explicit Relaxer(const Condition &domain) : domain_(domain) {}

  Condition valid;

  Evaluated relax(const Poly &poly) {
    const Poly result = relaxed(poly);
    return {result, domain_};
  }

private:
  Poly relaxed(const Poly &poly) {
    return poly.mapAtoms([&](const AtomPtr &atom) {
      Poly whole({atom}, 1);
      if (isAffine(whole))
        return whole;
      if (atom->kind == Atom::Value)
        return anyValueOf(atom->value);
      const Poly &divisor = atom->operands[1];
      if (atom->kind == Atom::Remainder && isAffine(divisor) && isInvariant(divisor.variables())) {
        valid = valid && atLeast(divisor, 1);
        return anyValue(
            Bounds{isNonNegative(atom->operands[0], Set(domain_)) ? 0 : 1 - divisor, divisor - 1});
      }
      std::vector<Poly> operands;
      for (const Poly &operand : atom->operands) {
        const Poly inner = relaxed(operand);
        operands.push_back(isAffine(inner) ? inner : anyValue({}));
      }
      whole = atom->with(operands);
      return isAffine(whole) ? whole : anyValue({});
    });
  }

  Poly anyValueOf(const ExprPtr &value) {
    const Type &type = value->type;
    if (type.kind == Type::Bool)
      return anyValue(Bounds{0, 1});
    if (type.bytes <= 2) {
      const int64_t count = int64_t{1} << (8 * type.bytes);
      const int64_t least = type.kind == Type::Signed ? -count / 2 : 0;
      return anyValue(Bounds{least, least + count - 1});
    }
    if (value->kind == Expr::Cast) {
      const Type &from = value->operands[0]->type;
      const bool keepsSign = from.kind != Type::Signed || type.kind == Type::Signed;
      if (from.bytes < type.bytes && from.kind != Type::Float && keepsSign)
        return anyValueOf(value->operands[0]);
    }
    return anyValue({});
  }

  Poly anyValue(const std::optional<Bounds> &bounds) {
    Poly value = Poly::variable("$any" + std::to_string(++count_));
    if (bounds)
      domain_ = domain_ && bounds->contain(value);
    return value;
  }

  Condition domain_;
  int count_ = 0;
};

} // namespace

Shape shapeOf(const std::vector<Evaluated> &subscripts) {
  // A diagonal's slope is the sum of two strides, so the accesses with most counters go first.
  std::multimap<size_t, std::vector<Poly>, std::greater<>> slopes;
  for (const Evaluated &subscript : subscripts) {
    const std::vector<Poly> group = slopesOf(subscript);
    slopes.emplace(group.size(), group);
  }
  std::vector<Poly> strides;
  for (const auto &entry : slopes)
    for (const Poly &slope : entry.second)
      addStride(strides, slope);
  std::multimap<size_t, Poly, std::greater<>> byDegree;
  for (const Poly &stride : strides)
    byDegree.emplace(leadOf(stride).first.size(), stride);
  Shape shape;
  for (const auto &entry : byDegree)
    shape.strides.push_back(entry.second);
  shape.strides.emplace_back(1);

  for (const Evaluated &subscript : subscripts) {
    Poly rest = subscript.poly;
    std::vector<Poly> coordinates;
    coordinates.reserve(shape.strides.size());
    for (const Poly &stride : shape.strides)
      coordinates.push_back(divideOut(rest, stride));
    if (!std::ranges::all_of(coordinates, [](const Poly &each) { return isAffine(each); })) {
      shape.coordinates.emplace_back();
      continue;
    }
    borrowForNegatives(coordinates, shape.strides, subscript.domain);
    shape.coordinates.emplace_back(std::move(coordinates));
  }
  return shape;
}

bool isContiguousAlong(const Access &access, const std::string &loop) {
  for (size_t at = 0; at < access.subscripts.size(); ++at)
    if (access.subscripts[at].slope(loop) != Poly(at + 1 == access.subscripts.size() ? 1 : 0))
      return false;
  return access.field.empty() && !access.subscripts.empty();
}

std::optional<Bounds> rangeOf(const std::vector<Evaluated> &values, const Set &known) {
  Set reached = Set::nothing();
  Names seen;
  for (const Evaluated &each : values)
    if (seen.insert(each.poly.str() + each.domain.str()).second)
      reached = reached | (footprintOf({each.poly}, each.domain) & known);
  return boundsOf(reached, cellName(0), known);
}

std::optional<Extent> extentOf(const Shape &shape, const std::vector<Evaluated> &subscripts,
                               const Set &known) {
  Extent extent;
  for (size_t at = shape.strides.size(); at-- > 0;) {
    std::vector<Evaluated> coordinates;
    for (size_t each = 0; each < subscripts.size(); ++each)
      if (const auto &all = shape.coordinates[each])
        coordinates.push_back({(*all)[at], subscripts[each].domain});
    const auto range = rangeOf(coordinates, known);
    if (!range)
      return {};
    const Poly &stride = shape.strides[at];
    extent.valid = extent.valid && atLeast(stride, 0);
    extent.distinct = extent.distinct && below(extent.bounds.upper - extent.bounds.lower, stride);
    extent.bounds.lower += range->lower * stride;
    extent.bounds.upper += range->upper * stride;
  }
  return extent;
}

std::optional<Extent> extentOf(const std::vector<Evaluated> &subscripts, const Set &known) {
  Condition valid;
  std::vector<Evaluated> relaxed;
  for (const Evaluated &subscript : subscripts) {
    Relaxer relaxer(subscript.domain);
    relaxed.push_back(relaxer.relax(subscript.poly));
    valid = valid && relaxer.valid;
  }
  const Shape shape = shapeOf(relaxed);
  if (std::ranges::any_of(shape.coordinates, [](const auto &each) { return !each; }))
    return {};
  auto extent = extentOf(shape, relaxed, known);
  if (extent)
    extent->valid = valid && extent->valid;
  return extent;
}

} // namespace renest
