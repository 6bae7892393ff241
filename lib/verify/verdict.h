#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace renest {

struct Timing {
  /// `rows=512 cols=512`
  std::string sizes;
  double originalSeconds = 0;
  double blockSeconds = 0;
  /// False if the guard sends these sizes to the original.
  bool isFast = true;
};

/// What running a block beside its original showed.
struct Verdict {
  enum Kind : uint8_t { Verified, Differs, NotVerified };
  Kind kind = NotVerified;
  /// How it differs, why it is not verified, or what a verified one leaves open.
  std::string reason;
  /// The one on which it differs.
  std::string input;
  int64_t inputs = 0;
  /// Those that took the fast path and stored something.
  int64_t fastInputs = 0;
  /// Held to an error bound, rather than bit for bit.
  bool isBounded = false;
  /// The compiler and its optimization flags.
  std::string compiler;
  std::optional<Timing> timing;
};

/// What a search for a better recipe came to.
struct TuningResult {
  /// Why there was no search, or why its best recipe is not kept.
  std::string reason;
  std::string plannersRecipe;
  std::string sizes;
  int64_t recipesTimed = 0;
  /// Over the planner's. 1 if its recipe stays.
  double gain = 1;
};

} // namespace renest
