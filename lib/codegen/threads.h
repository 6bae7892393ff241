// What a loop on OpenMP threads needs besides its pragma.
#pragma once

#include "codegen/scalar_printer.h"
#include "schedule/loop_tree.h"

namespace renest {

/// The variable in which threads hand errno to the caller's.
inline const std::string raisedErrno = "raised_errno";

/// A test that the statements in `node` have enough work to pay for threads. Empty if that is
/// certain, or cannot be told.
std::string paysForThreads(const Node &node, ScalarPrinter &printer);

/// The loop, on threads. `pays` is a test, or empty.
Lines onThreads(Line loop, const Node &node, const std::string &pays, Vocabulary &names);

} // namespace renest
