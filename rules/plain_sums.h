// Brings the innermost sum of a nest to the form `element += element * element`.
#pragma once

#include "rules/rule.h"

namespace renest {

/// Of the statements that add to their target, the first with most loops. Throws UserError.
const Statement &deepestSumOf(const Region &region);

/// Where a loop round it runs from `y - 1` to `y + 1`, say, makes it run from -1 to 1.
void countWindowsFromOutputs(Region &region);

/// Its subscripts, seen through the scalars and tests that hide them. It computes something else.
Statement outlineOfDeepestSum(const Region &region);

/// Puts the loads in place of scalars that hold them, leaves out the terms in which a factor is
/// padded with zero, and adds straight to the element that the sum ends in. That changes rounding.
/// Throws UserError if there is no such element.
void makeDeepestSumPlain(RegionEdit &edit);

} // namespace renest
