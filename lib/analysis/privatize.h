#pragma once

#include "analysis/program.h"

namespace renest {

/// Gives each iteration its own copy of the variables that it sets before it reads them, so that
/// they constrain no order. Storage for the copies is found once the schedule is known.
void privatize(Program &program, const Names &expanded);

std::string freshStatementName(const Program &program);

} // namespace renest
