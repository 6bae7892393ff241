// A model is made from one build's macros and conditionals. This keeps its block out of the builds
// in which the nest means something else.
#pragma once

#include "frontend/loops.h"
#include "frontend/region_builder.h"

namespace renest::sites {

/// The outcome of each conditional that is inside the nest, as expressions for `#if`.
std::vector<std::string> conditionsInside(Unit &unit, const Span &nest);

/// All the conditions that chose what was modelled. Throws Refusal if something can change from
/// build to build in a way that no `#if` above the nest can test.
std::vector<std::string> buildConditionsOf(Unit &unit, const Occurrence &occurrence,
                                           const Span &nest, const Region &region,
                                           const Provenance &provenance);

} // namespace renest::sites
