#include "structure/coordinates.h"

#include "analysis/strides.h"

#include <algorithm>

namespace renest {
namespace {

/// A constant up to this is more likely a window's stride than a row's length.
constexpr int64_t longestSlide = 8;

struct Dimension {
  size_t bracket = 0;
  Poly stride;
  Poly coordinate;
};

/// Cuts `64*i + k` at its constant strides.
void addDimensions(const Dimension &whole, std::vector<Dimension> &dimensions) {
  std::map<int64_t, Poly, std::greater<>> levels;
  for (const std::string &counter : countersOf(whole.coordinate)) {
    const int64_t slope = whole.coordinate.slope(counter).value_or(0).constant().value_or(0);
    if (slope == 0)
      return dimensions.push_back(whole);
    levels[std::abs(slope)] += (slope < 0 ? -1 : 1) * Poly::variable(counter);
  }
  Dimension rest = whole;
  for (; levels.size() > 1; levels.erase(levels.begin())) {
    const auto &[stride, counters] = *levels.begin();
    const int64_t offset = rest.coordinate.constantTerm();
    const Poly coordinate =
        counters + (offset + (offset < 0 ? -1 : 1) * ((stride - 1) / 2)) / stride;
    dimensions.push_back({whole.bracket, whole.stride * stride, coordinate});
    rest.coordinate = rest.coordinate - coordinate * stride;
  }
  dimensions.push_back(rest);
}

/// The single term that takes one stride to the other, if there is one.
std::optional<Poly> ratioOf(const Poly &multiple, const Poly &stride) {
  const auto &[factors, coefficient] = *multiple.terms().begin();
  const auto &[divisors, divisor] = *stride.terms().begin();
  Monomial rest;
  std::ranges::set_difference(factors, divisors, std::back_inserter(rest), {}, &Atom::key,
                              &Atom::key);
  const Poly ratio(rest, coefficient / divisor);
  return ratio * stride == multiple ? std::optional(ratio) : std::nullopt;
}

/// Two dimensions that may be one: a position, and an offset in the window at that position.
struct Slide {
  size_t coarse = 0;
  size_t fine = 0;
  Poly ratio;
  /// The fine one stays below the ratio, as a column does in its row.
  bool fitsRow = false;
};

class WindowFinder {
public:
  WindowFinder(const std::vector<Dimension> &dimensions, const Stage &stage)
      : dimensions_(dimensions), stage_(stage) {
    for (size_t coarse = 0; coarse < dimensions.size(); ++coarse)
      for (size_t fine = coarse + 1; fine < dimensions.size(); ++fine)
        consider(coarse, fine);
  }

  /// `a[i*s + k]` alone is a matrix as much as a window, so a symbolic stride counts only where
  /// two slides agree: they have the same one, or they cannot be four dimensions of one array.
  std::vector<Slide> find() const {
    for (const bool needsSameRatio : {true, false})
      for (const Slide &outer : slides_)
        for (const Slide &inner : slides_)
          if (outer.coarse < inner.coarse && outer.fine < inner.fine &&
              outer.fine != inner.coarse && agree(outer, inner, needsSameRatio))
            return {outer, inner};
    for (const Slide &slide : slides_)
      if (!slide.fitsRow && slide.ratio.constant().value_or(INT64_MAX) <= longestSlide)
        return {slide};
    return {};
  }

private:
  /// Whether its counters are all reduced, or none. Nothing if it has both kinds, or no counter.
  std::optional<bool> isReduced(const Dimension &dimension) const {
    std::set<bool> kinds;
    for (const std::string &counter : countersOf(dimension.coordinate))
      kinds.insert(stage_.reduced.contains(counter));
    return kinds.size() == 1 ? std::optional(*kinds.begin()) : std::nullopt;
  }

  void consider(size_t coarse, size_t fine) {
    const Dimension &a = dimensions_[coarse];
    const Dimension &b = dimensions_[fine];
    const auto ratio = ratioOf(a.stride, b.stride);
    if (a.bracket != b.bracket || !ratio || ratio->terms().begin()->first.size() > 1 ||
        !isReduced(a) || !isReduced(b) || isReduced(a) == isReduced(b))
      return;
    const Condition &domain = stage_.statement.scope.domain;
    const auto range = rangeOf({{b.coordinate, domain}}, Set(domain).keeping({}));
    const auto spare = range ? (*ratio - (range->upper - range->lower + 1)).constant() : -1;
    slides_.push_back({coarse, fine, *ratio, spare >= 0});
  }

  bool agree(const Slide &outer, const Slide &inner, bool needsSameRatio) const {
    const Dimension &row = dimensions_[outer.fine];
    const Dimension &position = dimensions_[inner.coarse];
    if (isReduced(row) == isReduced(position))
      return false;
    if (row.bracket != position.bracket)
      return true;
    const auto length = ratioOf(row.stride, position.stride);
    if (needsSameRatio)
      return outer.ratio == inner.ratio && length != inner.ratio &&
             inner.ratio.constant().value_or(0) <= longestSlide;
    return !outer.fitsRow && !inner.fitsRow && !length &&
           ratioOf(row.stride, dimensions_[inner.fine].stride);
  }

  const std::vector<Dimension> &dimensions_;
  const Stage &stage_;
  std::vector<Slide> slides_;
};

} // namespace

Names countersOf(const Poly &poly) {
  Names counters = poly.variables();
  std::erase_if(counters, [](const std::string &name) { return isInvariant({name}); });
  return counters;
}

std::vector<Poly> coordinatesOf(const Access &access, const Stage &stage) {
  std::vector<Dimension> dimensions;
  for (size_t bracket = 0; bracket < access.subscripts.size(); ++bracket) {
    const Shape shape = shapeOf({{access.subscripts[bracket], stage.statement.scope.domain}});
    const auto &coordinates = shape.coordinates[0];
    if (!coordinates)
      return access.subscripts;
    for (size_t at = 0; at < shape.strides.size(); ++at)
      if ((*coordinates)[at] != 0 || shape.strides.size() == 1)
        addDimensions({bracket, shape.strides[at], (*coordinates)[at]}, dimensions);
  }
  std::set<size_t> merged;
  for (const Slide &slide : WindowFinder(dimensions, stage).find()) {
    dimensions[slide.fine].coordinate += slide.ratio * dimensions[slide.coarse].coordinate;
    merged.insert(slide.coarse);
  }
  std::vector<Poly> coordinates;
  for (size_t at = 0; at < dimensions.size(); ++at)
    if (!merged.contains(at))
      coordinates.push_back(dimensions[at].coordinate);
  return coordinates;
}

} // namespace renest
