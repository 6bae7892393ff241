// Nests that index one array must agree on the length of its rows before they can be compared.
#pragma once

#include "model/region.h"

namespace renest {

/// Takes the multiples of `stride` out of `rest`, and returns how many they were.
Poly divideOut(Poly &rest, const Poly &stride);

/// Cuts a loop over `rows * columns` elements in two where another nest sees rows; the outer loop
/// is called `i_row`. Failing that, flattens the nests. Throws UserError if neither helps.
Region withCommonRows(const Region &region);

} // namespace renest
