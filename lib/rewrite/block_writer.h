// Generated code, laid out as the file is and put in its place.
#pragma once

#include "rewrite/source_file.h"
#include "support/code.h"

namespace renest {

/// The nest that code is written for. It starts its line.
struct BlockSite {
  ByteRange nest;
  bool isUnbracedBody = false;
  bool isSequence = false;
  /// False for C89.
  bool hasLineComments = true;
  /// What must hold besides the code's own conditions.
  std::vector<std::string> buildConditions;
};

/// Inserts a block, with its markers and its switch. Both throw Refusal if they need a line below
/// the nest, and something else shares its last line.
TextEdits writeBlock(const SourceFile &file, const BlockSite &site, const Code &code,
                     const std::string &recipe, const std::string &sourceHash,
                     const Permissions &uses = {});

/// Puts the bare code in place of the nest, which stays only where it is still needed.
TextEdits writeReplacement(const SourceFile &file, const BlockSite &site, const Code &code);

} // namespace renest
