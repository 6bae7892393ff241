// Permissions as the user types them, which is also how a block records them.
#pragma once

#include "support/permissions.h"

#include <optional>
#include <string>
#include <vector>

namespace renest {

/// `65536`, `512K`, `1M` or `1G`.
std::optional<int64_t> parseBytes(const std::string &text);
std::string bytesText(int64_t bytes);
/// For a message: what `parseBytes` takes.
inline constexpr const char *bytesForm = "a size from 0 to 1024G, such as 65536, 512K or 1M";

/// `--parallel`, `--scratch=1M`: one word for each.
std::vector<std::string> flagsOf(const Permissions &permissions);
/// What a reader must know of a block that uses them: "changes rounding". Empty if nothing.
std::string consequencesOf(const Permissions &permissions);
/// What a program must be linked with if a block calls CBLAS.
inline constexpr const char *blasLibrary = "a CBLAS, such as -lopenblas";
/// The permissions that the words of the text name.
Permissions permissionsIn(const std::string &text);
/// Those of `all` that go beyond `given`.
Permissions beyond(Permissions all, const Permissions &given);

} // namespace renest
