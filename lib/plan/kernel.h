// What the planner knows of one innermost loop's statements: strides, reuse and dependences.
#pragma once

#include "plan/draft.h"

namespace renest {

enum class Stride : uint8_t { None, Unit, Other };

struct Operand {
  Access access;
  bool isRead = false;
  bool isWritten = false;
  bool isTemporary = false;
  /// Whether it may be copied ahead of time.
  bool isPackable = true;

  Stride strideAlong(const std::string &loop) const;
  /// Whether a step of one loop moves it as far as a step of the other, as in a sliding window.
  bool movesAlike(const std::string &a, const std::string &b) const;
  /// Whether a step of the loop takes it to another cache line.
  bool jumpsAlong(const std::string &loop) const;
  bool dependsOn(const std::string &loop) const { return strideAlong(loop) != Stride::None; }
};

struct Kernel {
  Kernel(const Draft &draft, const std::string &piece);

  /// Its hottest piece, and all that share the innermost loop with it.
  std::string name;
  std::vector<std::string> pieces;
  Condition domain;
  /// The loops around it that are not tile loops, outermost first.
  std::vector<std::string> loops;
  /// Memory, and the temporaries that outlive the innermost loop.
  std::vector<Operand> operands;
  /// The loops across which a value accumulates.
  Names reductions;
  /// The loops that carry a dependence among these statements, all other loops being equal.
  Names chains;
  /// The loops across which these statements depend on others, or others on them.
  Names carried;
  /// The loops whose range a test, or an inner loop, cuts into.
  Names bordered;
  Names irregular;
  /// The loops along which a test can only be made one iteration at a time.
  Names guarded;
  /// The loops along which a subscript stops or wraps at an edge.
  Names clamped;
  /// The most iterations that each loop is thought to have.
  std::map<std::string, int64_t> trips;

  double volume = 1;
  int elementBytes = 1;
  int operations = 0;
  bool hasArithmetic = false;
  bool hasDivision = false;
  bool hasSquareRoot = false;
  bool hasLibraryCall = false;
  bool hasOpaqueValues = false;
  bool hasConditionalStore = false;
  bool isFloating = false;
  /// Whether the innermost loop accumulates something that its lanes could not share exactly.
  bool hasOrderedSum = false;

  size_t depthOf(const std::string &loop) const;
  const std::string &innermost() const { return loops.back(); }
};

/// How many times a piece runs, if each unknown size is about a thousand.
double volumeOf(const Program &program, const Placed &placed);

} // namespace renest
