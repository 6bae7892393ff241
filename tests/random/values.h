// Random subscripts, values and conditions over the variables that are in scope.
#pragma once

#include "tests/random/setting.h"

#include <optional>

namespace renest::test {

/// It stays between 0 and `limit`.
struct Counter {
  std::string name;
  std::string limit;
};

/// An lvalue or a value, as text.
struct Operand {
  std::string text;
  Element element = Element::Double;
};

Element anyElement(Dice &dice);
bool isFloating(Element element);
/// A value that can be assigned to an `element`.
std::string converted(const Operand &operand, Element element);

class Values {
public:
  /// Chooses the ranks of the arrays and how often those that are written, a and b, are read.
  Values(Dice &dice, const Function &function, const Setting &setting);

  bool isVector(size_t array) const { return ranks_[array] == 1; }
  /// A vector takes only the column.
  Operand at(size_t array, const std::string &row, const std::string &column);
  /// An element of a or b.
  Operand target();
  /// An expression that can be assigned to an `element`.
  std::string value(Element element, int depth);
  /// The same, but sure to read `operand`.
  std::string valueWith(const Operand &operand, Element element);
  std::string condition();
  /// A read whose type can be compared with and converted to `element`, if there is one.
  std::optional<Operand> comparableRead(Element element);

  /// Loops are plain, and the two innermost walk through each array without a gap.
  bool isContiguous = false;
  /// Comes before the row of each array that the caller owns.
  std::string firstRow;
  std::vector<Counter> counters;
  std::vector<Operand> scalars;

private:
  std::string subscript(const Counter &counter, bool isPlain);
  Operand access(size_t array, bool isWritten);
  Operand read();
  std::string leaf(Element element);
  std::string affineCondition();
  std::string dataCondition();

  Dice &dice_;
  const Function &function_;
  const Setting &setting_;
  std::array<int, arrayCount> ranks_{};
  int percentOfWrittenReads_;
  int percentOfOddSubscripts_;
};

} // namespace renest::test
