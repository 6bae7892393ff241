// Finds a loop's counter and bounds, and formulas for the variables that run along with it.
#pragma once

#include "frontend/builder/draft.h"

namespace renest::builder {

/// An integer, or a pointer's offset, that a loop changes.
struct Runner {
  /// Stands for its value just before the loop's condition is evaluated.
  std::string placeholder;
  ExprPtr symbol;
  bool isPointer = false;
  /// Its value before the loop, after the condition, and after an iteration. Null if unknown.
  ExprPtr entry, tested, end;
  /// A guess at `entry`. Subscripts are simpler with it, so it is assumed.
  std::optional<int64_t> likelyEntry;

  /// Set by countLoop: its value after the loop, or null.
  ExprPtr exit;
  bool isCounter = false;
};

/// One iteration of a loop, executed with placeholders.
struct Iteration {
  std::string loop;
  Context outside;
  /// The loop goes on while all of these hold.
  std::vector<ExprPtr> tests;
  /// And while none of these, the tests for a `break`, does.
  std::vector<ExprPtr> breaks;
  std::vector<Runner> runners;
  /// The user's own counter would have bounds that are not affine.
  bool countsFromZero = false;
  /// The condition in the user's words.
  std::string quoted;
};

/// Completes the draft's loop. Throws Refusal.
void countLoop(Draft &draft, Iteration &iteration);

} // namespace renest::builder
