// Hashes of source text that no formatter changes.
#pragma once

#include "rewrite/tokens.h"

namespace renest {

/// Eight hex digits for the texts' tokens, without comments, layout and optional braces.
std::string fingerprint(const std::vector<std::string> &texts);

/// The index just past the statement that starts at `index`, as far as tokens alone can tell.
size_t endOfStatement(const Tokens &tokens, size_t index);

} // namespace renest
