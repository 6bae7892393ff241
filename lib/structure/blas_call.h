// The loops round a sum of products, as the arguments of a BLAS routine.
#pragma once

#include "model/region.h"
#include "poly/bounds.h"

namespace renest {

/// The distance between neighbours: so many rows of one of the array's dimensions.
struct Pitch {
  size_t dimension = 0;
  Poly rows;
};

/// A vector, or a matrix as it is stored: by rows.
struct BlasOperand {
  /// Its first element.
  Access first;
  /// From one element of a vector to the next, or from one row to the next.
  Pitch pitch;
  /// The least that the pitch may be.
  Poly rowLength = 1;
  bool isTransposed = false;
};

/// `c += alpha * a * b`, where a is m by k and b is k by n. A size that the routine lacks is 1.
struct BlasCall {
  enum Routine : uint8_t { Dot, Gemv, Ger, Gemm, Syrk };
  Routine routine = Dot;
  Poly m = 1;
  Poly n = 1;
  Poly k = 1;
  /// Null for one.
  ExprPtr alpha;
  BlasOperand a;
  BlasOperand b;
  BlasOperand c;
  /// Syrk: which triangle of c.
  bool isLower = false;

  /// With fewer products than this, calling costs more than the loops do.
  int64_t leastProducts() const;
};

/// The call that does the work of exactly these loops round a statement.
std::optional<BlasCall> blasCallFor(const Statement &statement, const Names &loops,
                                    const Region &region);

/// The most of the statement's loops that one call can do, the innermost if there is a choice.
Names blasLoopsOf(const Statement &statement, const Region &region);

} // namespace renest
