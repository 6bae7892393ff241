// What a loop on OpenMP threads needs besides its pragma.
#pragma once

#include "codegen/scalar_printer.h"
#include "poly/set.h"
#include "schedule/loop_tree.h"

namespace renest {

/// A test that the statements below `node` have enough work to pay for threads. `outer` has the
/// variables that are set around it. Empty if that is certain, or cannot be told.
std::string paysForThreads(const Node &node, const Names &outer, const Set &known,
                           ScalarPrinter &printer);

/// Whether a thread could set its own errno, which must then be handed to the caller's.
bool forwardsErrno(const Node &loop, const Region &region);

/// The loop, on threads. `pays` is a test, or empty.
Lines onThreads(Line loop, const Node &node, const std::string &pays, Vocabulary &names);

} // namespace renest
