#pragma once

#include "model/index.h"
#include "rewrite/edit.h"
#include "support/permissions.h"

namespace renest {

/// A block and its nest, as texts.
struct Subject {
  /// A real path.
  std::string path;
  /// The whole file, with every block blanked out.
  std::string_view text;
  /// From the first `for` to the end of the last statement.
  ByteRange nest;
  /// They put the block into the text. The first ends where the original starts, or replaces it.
  TextEdits block;
  std::string recipe;
  Permissions uses;
  /// It calls `fmin` or `fmax`, for which C leaves open whether they prefer +0 or -0.
  bool ignoresSignOfZero = false;
  /// Local arrays that nothing reads after the nest, so that a block need not fill them.
  Names unread;
  /// Sizes that are the sides of a sliding window, which are timed small unless they are given.
  Names windows;
};

} // namespace renest
