// The comments by which renest knows its own lines.
#pragma once

#include <string_view>

namespace renest {

/// A block starts with `#if`, then `renest v1 SOURCEHASH BLOCKHASH: generated`, then its recipe.
/// One that uses permissions names them before its recipe: `with --parallel.`
/// Lines that close it below the nest start with `#if`, then `renest v1 SOURCEHASH: end`.
inline constexpr std::string_view formatVersion = "1";

/// On the `#endif` above the original nest.
inline constexpr std::string_view reminder =
    "renest: after editing the loop below, run renest again";

/// On the `#endif` of the closing lines, to tell it from one of the user's.
inline constexpr std::string_view closingTag = "renest";

} // namespace renest
