// Changes to a text, and the forms in which they leave renest.
#pragma once

#include "rewrite/text.h"

#include <string>

namespace renest {

struct TextEdit {
  ByteRange span;
  std::string text;
};

using TextEdits = std::vector<TextEdit>;

/// In order, and with edits that touch or overlap made one. Insertions at one place keep theirs.
TextEdits coalesce(const TextEdits &edits);

std::string applyEdits(std::string_view text, const TextEdits &edits);

/// A string literal, for C and for a patch.
std::string stringLiteral(std::string_view text);

/// A patch for `git apply` and `patch -p1`. Empty if nothing changes.
std::string unifiedDiff(const std::string &path, std::string_view text, const TextEdits &edits);

} // namespace renest
