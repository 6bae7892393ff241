// Changes to a text, and the forms in which they leave renest.
#pragma once

#include "rewrite/text.h"

#include <string>

namespace renest {

struct Edit {
  ByteRange span;
  std::string text;
};

using Edits = std::vector<Edit>;

/// In order, and with edits that touch or overlap made one. Insertions at one place keep theirs.
Edits coalesce(const Edits &edits);

std::string applyEdits(std::string_view text, const Edits &edits);

/// A string literal, for C and for a patch.
std::string stringLiteral(std::string_view text);

/// A patch for `git apply` and `patch -p1`. Empty if nothing changes.
std::string unifiedDiff(const std::string &path, std::string_view text, const Edits &edits);

} // namespace renest
