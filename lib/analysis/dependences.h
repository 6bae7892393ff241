#pragma once

#include "analysis/program.h"

namespace renest {

/// Exact for affine accesses: every pair of conflicting iterations, not only the nearest.
std::vector<Dependence> dependencesOf(const Region &region);

} // namespace renest
