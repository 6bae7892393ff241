// Reaches errno in a file that may not include <errno.h>.
#pragma once

#include "codegen/syntax.h"
#include "codegen/vocabulary.h"

namespace renest {

/// What a block that uses `errnoAddress` needs of its build.
inline const std::string errnoBuildCondition =
    "defined errno || (defined __x86_64__ && defined __linux__ && !defined __ANDROID__)";

/// Declares `name` as a pointer to this thread's errno.
Lines errnoAddress(const std::string &name, Vocabulary &names);

} // namespace renest
