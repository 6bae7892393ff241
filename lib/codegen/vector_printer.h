// Prints one statement for a whole vector of iterations.
#pragma once

#include "codegen/scalar_printer.h"
#include "codegen/vector_width.h"

namespace renest {

class VectorPrinter {
public:
  /// `lane` is the variable that the lanes differ in, and `first` its value in lane 0.
  VectorPrinter(ScalarPrinter &scalars, VectorWidth &width, std::string lane, Poly first)
      : scalars_(scalars), names_(scalars.names), width_(width), lane_(std::move(lane)),
        first_(std::move(first)) {}

  Lines print(const Statement &statement);
  /// The lvalue of a vector whose elements follow one another in memory.
  std::string contiguous(const Access &first, bool isRead);

private:
  bool varies(const ExprPtr &expr) const;
  bool isSafeAnyway(const ExprPtr &expr) const;
  std::optional<int64_t> strideOf(const Access &access) const;
  template <typename Item>
  Item atLane(const Item &item, const Poly &lane) const;
  Line forEachLane(const std::function<Line(const Poly &lane, const std::string &name)> &body);

  void printInto(const Statement &statement);
  void store(const Access &target, const Text &value, const std::optional<Text> &mask);
  /// A vector, or a scalar of the element type if all lanes agree.
  Text operand(const ExprPtr &expr);
  Text vector(const ExprPtr &expr);
  Text speculated(const ExprPtr &expr, int maskBytes = 0);
  Text mask(const ExprPtr &test, int bytes);
  Text load(const ExprPtr &expr);
  Text arithmetic(const Expr &expr);
  Text select(const ExprPtr &expr);
  Text call(const ExprPtr &expr);
  Text squareRoot(const ExprPtr &expr);
  Text extreme(const ExprPtr &expr);
  Text convert(const Text &value, const Type &from, const Type &to);
  Text blend(const Text &mask, const Text &then, const Text &otherwise, const Type &type);
  Text byLane(const ExprPtr &expr);
  Text named(const Text &value, const Type &type, const std::string &wanted, bool isConst = true);

  ScalarPrinter &scalars_;
  Vocabulary &names_;
  VectorWidth &width_;
  std::string lane_;
  Poly first_;
  Lines out_;
  /// Some lanes would not evaluate the current expression, so nothing in it may trap.
  bool isSpeculative_ = false;
  /// The accesses that all lanes of this statement make.
  Names loaded_;
  std::map<std::string, Text> gathered_;
};

} // namespace renest
