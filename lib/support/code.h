#pragma once

#include <string>
#include <vector>

namespace renest {

/// A generated line, before it takes on the file's indentation and line ends.
/// A line that starts with `#` is a directive, and stands in the first column.
struct CodeLine {
  int depth = 0;
  std::string text;
};

/// What is inserted above a nest.
struct Code {
  /// With `fallsBack`, the head of one `if` statement, whose last branch is the original nest.
  /// Without, one whole compound statement.
  std::vector<CodeLine> lines;
  bool fallsBack = true;
  /// Preprocessor conditions without which the lines do not build or are wrong.
  std::vector<std::string> buildConditions;
};

} // namespace renest
