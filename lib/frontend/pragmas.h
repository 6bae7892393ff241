// Pragmas and attributes, read from the text: they count whether or not this build heeds them.
#pragma once

#include "frontend/unit.h"

namespace renest::sites {

struct Pragma {
  enum Kind : uint8_t {
    Standalone,    ///< binds no statement: `scop`, `GCC diagnostic`
    FloatingPoint, ///< changes how the code after it rounds or traps
    Barrier,       ///< an OpenMP or OpenACC directive that binds no statement
    Hint,          ///< binds a loop, but leaves its meaning alone
    ParallelFor,   ///< `omp parallel for`, with no clause that a block could not honour
    Construct,     ///< any other OpenMP or OpenACC construct
  };

  Kind kind = Hint;
  Span span;
  /// How many nested loops it binds.
  int depth = 1;
  /// ParallelFor only: the variables of its `private` clauses.
  std::vector<std::string> privateNames;
  /// `default(none)` and the like: the code under it may name no further variable.
  bool listsVariables = false;

  bool binds() const { return kind >= Hint; }
};

/// Those that bind the statement that starts here in any build, in the order of the source.
std::vector<Pragma> pragmasBinding(Unit &unit, const Span &statement);

std::vector<Pragma> pragmasIn(Unit &unit, const Span &span);

/// The uses of macros that are a hint or nothing in every build, and so change no meaning.
std::vector<Span> hintMacrosIn(Unit &unit, const Span &span);

} // namespace renest::sites
