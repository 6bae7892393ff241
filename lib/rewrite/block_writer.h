// Generated code, laid out as the file is and put in its place.
#pragma once

#include "rewrite/source_file.h"
#include "support/code.h"

namespace renest {

/// The nest that code is written for.
struct Placement {
  Span nest;
  bool isUnbracedBody = false;
  bool isSequence = false;
  /// False for C89.
  bool hasLineComments = true;
  /// What must hold besides the code's own conditions.
  std::vector<std::string> buildConditions;
};

/// Throws Refusal unless whole lines can be inserted where the nest needs them.
void requireRoom(const SourceFile &file, const Placement &placement);

/// Inserts a block, with its markers and its switch.
Edits writeBlock(const SourceFile &file, const Placement &placement, const Code &code,
                 const std::string &recipe, const std::string &sourceHash);

/// Puts the bare code in place of the nest, which stays only where it is still needed.
Edits writeReplacement(const SourceFile &file, const Placement &placement, const Code &code);

} // namespace renest
