// The run-time tests without which a block could be wrong, or slow.
#pragma once

#include "analysis/legality.h"
#include "codegen/scalar_printer.h"

namespace renest {

enum class SizeTest : uint8_t {
  None,     ///< the block runs at every size
  NotEmpty, ///< loops that never run are left to the original, which makes the block simpler
  Pays,     ///< so are sizes too small for a tile
};

struct Guard {
  /// Cheap tests in the user's own terms, for the `if` that opens the block.
  std::vector<std::string> head;
  /// Loads the invariants, and tests all the rest.
  Lines lines;
  /// What holds once both have passed.
  Set known;
};

/// `bail` is the statement that runs the original. Throws Refusal if something cannot be tested.
Guard guardFor(const CheckedSchedule &schedule, SizeTest sizeTest, const std::string &bail,
               ScalarPrinter &printer);

/// `if (a || b || ...) bail;`, or nothing.
Lines bailIfAny(const std::vector<std::string> &failures, const std::string &bail);

} // namespace renest
