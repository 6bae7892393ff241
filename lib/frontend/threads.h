// Whether a block can keep the meaning of the pragmas in and around its nest.
#pragma once

#include "frontend/placement.h"
#include "frontend/region_builder.h"

namespace renest::sites {

/// Throws Refusal if a pragma above or inside the nest, or on a loop around it, forbids a block.
void requireHarmlessPragmas(Unit &unit, const Occurrence &occurrence, const Placement &placement);

/// The same for what only the model shows. Sets `isThreaded`.
void honourPragmas(Unit &unit, const Occurrence &occurrence, const Placement &placement,
                   const Provenance &provenance, Region &region);

} // namespace renest::sites
