// Reads a statement as a 3x3 convolution of stride 1, from its subscripts and bounds alone.
#pragma once

#include "analysis/program.h"

namespace renest {

/// `output[f][y][x] += filter[f][c][dy][dx] * input[c][y + dy][x + dx]`, in any layout.
struct Convolution {
  static constexpr int64_t taps = 3;

  struct Span {
    std::string loop;
    Bounds bounds;
  };
  /// A loop over outputs, and the loop over the window that slides along it.
  struct Slide : Span {
    std::string tap;
    /// The values of position plus tap at which the input is read. Elsewhere it counts as zero.
    Bounds pixels;
  };

  Access output;
  /// Its taps run from 0 to 2.
  Access filter;
  /// At tap 0, so that a position stands for position plus tap.
  Access input;
  Span filters;
  Span channels;
  Slide rows;
  Slide columns;
  /// The part of the domain that names none of the six loops.
  Condition outer;
  /// Where this holds, the statement reaches every output, tap and pixel within the bounds.
  Condition isDense;

  Names loops() const;
};

/// What a statement adds to its target, or null.
ExprPtr addendOf(const Statement &statement);

/// The values that run-time strides, dilations and window sizes must have, if the statement is to
/// be such a convolution. Throws UserError if none will do.
Substitution convolutionSizesOf(const Statement &statement, const Region &region);

/// For a statement whose scope names its loops. Throws UserError, which says what does not fit.
Convolution convolutionOf(const Statement &statement);

} // namespace renest
