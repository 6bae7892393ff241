// The texts whose change makes a block stale.
#pragma once

#include "frontend/loops.h"
#include "frontend/references.h"

namespace renest::sites {

/// The nest, then in no order the project's declarations, functions and macros that it leads to.
/// They follow from the source alone, whatever was modelled of it, and hold the definitions that a
/// macro has in any build. What a file that includes the nest's defines is left out.
std::vector<std::string> sourceTextsOf(Unit &unit, const Occurrence &occurrence, const Span &nest,
                                       UseCounts &inFunction);

} // namespace renest::sites
