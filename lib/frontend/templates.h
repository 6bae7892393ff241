// Tests that hold a block in a template to the instantiation that it was made for.
#pragma once

#include "frontend/loops.h"
#include "frontend/region_builder.h"

namespace renest::sites {

/// Constant expressions that pin each template parameter that is in scope in `pattern` to its
/// argument in `instantiation`. Adds the types that they name to the provenance. Throws Refusal.
std::vector<std::string> templateTests(Unit &unit, const clang::FunctionDecl &pattern,
                                       const clang::FunctionDecl &instantiation, const Span &nest,
                                       Provenance &provenance);

} // namespace renest::sites
