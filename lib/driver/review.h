// What becomes of the blocks that a file already has.
#pragma once

#include "driver/outline.h"

namespace renest {

struct OldBlock {
  enum State : uint8_t {
    Fresh,
    Stale, ///< its source changed, or its loop is gone or turned off
    Edited,
    Unchecked, ///< its loop is under a false `#if` or in an unused template, or its format is
               ///< unknown
  };

  const Block *block = nullptr;
  State state = Stale;
  /// From its loop's `for` to the end of what it stands for.
  ByteRange covers;
  /// The nest that it was made from, if that is unchanged.
  const Nest *nest = nullptr;
  /// What a block that takes its place may use, besides what this run allows.
  Permissions bequest;
  std::string function;
  bool isSelected = true;
  bool stays = false;
};

/// Throws UserError if `--recipe` or `--replace` would overwrite an edited block.
std::vector<OldBlock> reviewBlocks(const SourceFile &source, const Outline &outline,
                                   const Options &options);

/// Adds the old blocks' fates to what was found for the nests, so that each loop has one finding.
void addBlockFindings(const SourceFile &source, const std::vector<OldBlock> &blocks,
                      const Options &options, std::vector<Finding> &findings);

} // namespace renest
