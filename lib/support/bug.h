// Faults in renest itself: surviving them, and telling the user.
#pragma once

#include "support/error.h"

#include <functional>

namespace renest {

/// Does the work on a large stack. If it crashes or overflows that stack, throws std::logic_error
/// and leaks what the work held. Other exceptions pass. Calls may be nested.
void containCrashes(const std::function<void()> &work);

/// Says what went wrong, and how to report it.
Problem bugReport(const std::string &bug);
bool isBugReport(const Problem &problem);

} // namespace renest
