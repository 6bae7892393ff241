#pragma once

#include "frontend/nest.h"

namespace renest {

/// The compiler of a build's command, then the flags that decide what code it makes. They name no
/// file, language or action, and have the compiler write nothing else. Throws UserError.
std::vector<std::string> compilingCommand(const ParseRequest &request);

} // namespace renest
