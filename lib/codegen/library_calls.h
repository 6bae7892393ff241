// Puts CBLAS calls in the place of the loops that a schedule gives to the library.
#pragma once

#include "codegen/guard.h"

namespace renest {

struct LibraryCalls {
  /// With a statement for each call.
  Node tree;
  /// Tests that the arguments are ones that the routines take, and declares those.
  Lines lines;
  /// What holds after that.
  Set known;
  std::vector<std::string> buildConditions;
};

bool callsLibrary(const Node &tree);

/// Throws UserError if later steps have left loops that no routine matches.
LibraryCalls withLibraryCalls(const CheckedSchedule &schedule, const Set &known, SizeTest sizeTest,
                              const std::string &bail, ScalarPrinter &printer);

} // namespace renest
