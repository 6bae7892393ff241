// Reads a flat subscript such as `i * n + j` as coordinates times strides.
#pragma once

#include "poly/bounds.h"

namespace renest {

/// An expression, and the iterations in which it is evaluated.
struct Evaluated {
  Poly poly;
  Condition domain;
};

struct Shape {
  /// Invariant, and largest first. The last is 1.
  std::vector<Poly> strides;
  /// For each expression, an affine coordinate for each stride; nothing if there are none.
  std::vector<std::optional<std::vector<Poly>>> coordinates;
};

Shape shapeOf(const std::vector<Evaluated> &subscripts);

/// Whether neighbouring iterations of the loop reach neighbouring elements.
bool isContiguousAlong(const Access &access, const std::string &loop);

/// What a guard needs to know about a group of expressions.
struct Extent {
  /// Over all of them, in terms of invariants.
  Bounds bounds;
  /// What must hold for those bounds to be right.
  Condition valid;
  /// What must hold, besides, for different coordinates to give different values.
  Condition distinct;
};

/// Nothing if some expression has no known bounds.
std::optional<Extent> extentOf(const std::vector<Evaluated> &subscripts, const Set &known);
/// Of those expressions that have coordinates in their shape.
std::optional<Extent> extentOf(const Shape &shape, const std::vector<Evaluated> &subscripts,
                               const Set &known);

/// The bounds of affine expressions over their domains, in terms of invariants.
std::optional<Bounds> rangeOf(const std::vector<Evaluated> &values, const Set &known);

} // namespace renest
