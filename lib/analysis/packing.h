#pragma once

#include "analysis/program.h"
#include "schedule/loop_tree.h"

namespace renest {

/// Carries out each loop's packs: declares buffers, copies into and out of them, and redirects the
/// accesses. Throws UserError if a copy could be stale or reach an element that the source doesn't.
Node withPacks(const Program &program, const Node &tree);

} // namespace renest
