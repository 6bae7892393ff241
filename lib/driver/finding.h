#pragma once

#include "rewrite/edit.h"
#include "structure/operation.h"
#include "support/error.h"
#include "support/permissions.h"
#include "verify/verdict.h"

#include <cstdint>
#include <optional>

namespace renest {

/// What was done to one nest or its block, or why nothing was.
struct Finding {
  enum Status : uint8_t {
    Rewritten, ///< gets new code
    Kept,      ///< has a block that is up to date
    Unchecked, ///< has a block that this run cannot judge, which stays
    Stale,     ///< had a block for other source, which goes; a new one may come
    Edited,    ///< has a block that was changed by hand, which stays
    Removed,   ///< had a block, which goes because the user said so
    LeftAlone,
    Failed, ///< left alone because of a bug in renest
  };

  Status status = LeftAlone;
  /// From `for` to the end of the nest.
  ByteRange span;
  std::string function;
  std::string recipe;
  /// What its block uses: the new one, if it gets one.
  Permissions uses;
  /// What the block that it had used.
  Permissions used;
  /// The steps are the user's, so failing to apply them is an error.
  bool isDemanded = false;
  /// Why it has no block, or an unchecked one.
  std::optional<Problem> reason;
  /// What the nest computes, if it has a model and a report is asked for.
  std::optional<Operation> operation;
  std::vector<Note> loops;
  std::vector<Note> statements;
  std::vector<std::string> dependences;
  TextEdits removal;
  TextEdits insertion;
  std::optional<Verdict> verdict;
  std::optional<TuningResult> tuning;

  bool failsCheck() const {
    return status == Stale || status == Edited || !removal.empty() || !insertion.empty();
  }
  bool differs() const { return verdict && verdict->kind == Verdict::Differs; }
  TextEdits edits() const;
  /// Gives up the new code.
  void failWith(const std::string &bug);
};

} // namespace renest
