// Prints the model's expressions and statements as ordinary C.
#pragma once

#include "codegen/index_printer.h"

namespace renest {

/// The type of a call that is a whole statement, whose target only says what it writes.
inline const Type noValue{Type::Opaque, 0, "void"};

class ScalarPrinter {
public:
  explicit ScalarPrinter(const Region &region)
      : names(region), indices(names, [this](const ExprPtr &expr) { return print(expr); }) {}
  ScalarPrinter(const ScalarPrinter &) = delete;
  ScalarPrinter &operator=(const ScalarPrinter &) = delete;
  ~ScalarPrinter() = default;

  Text print(const ExprPtr &expr);
  std::string print(const Access &access);
  Line print(const Statement &statement);
  /// What an array's subscripts follow.
  std::string baseOf(const std::string &array) const;
  /// The same, but never a vector.
  std::string pointerTo(const std::string &array) const;
  /// `for (offset name = 0; name < count; name++)`, which compilers unroll fully.
  Line unrolledLoop(const std::string &name, const std::string &count, int64_t most, Lines body);

  Vocabulary names;
  IndexPrinter indices;
  /// Local arrays whose elements are vectors, and the lane of them that scalar code means.
  Names vectorArrays;
  std::string laneText;

private:
  bool hasNestedVectors(const std::string &array) const;
  Text invariant(const Expr &expr);
  Text binary(const Expr &expr);
  Text cast(const Expr &expr);
};

Text unaryText(const std::string &op, const Text &operand);
/// With the parentheses that C needs, and those that `-Wparentheses` asks for.
Text binaryText(const std::string &op, const Text &left, const Text &right);
/// The operator, if the statement can be written `target op= operand`.
std::optional<std::string> compoundOperatorOf(const Statement &statement);

} // namespace renest
