// Moves consecutive nests into common loops, and shrinks the arrays that pass values among them.
#pragma once

#include "analysis/passes.h"

namespace renest {

/// The nests inside one copy of `loops`, which are around one statement, outermost first. Loops of
/// other nests join those that step through the same array in the same way.
/// Throws UserError, also if the new order would change a result.
Region fusedInto(const Passes &passes, const std::vector<std::string> &loops);

} // namespace renest
