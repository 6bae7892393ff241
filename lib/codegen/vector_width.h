// The part of a block that depends on the target: how many lanes, and the macros that name lanes.
#pragma once

#include "analysis/legality.h"
#include "codegen/syntax.h"
#include "codegen/vocabulary.h"

namespace renest {

class VectorWidth {
public:
  VectorWidth(const CheckedSchedule &schedule, Vocabulary &names);

  /// Makes a whole number of vectors fit each register tile of a constant size.
  void narrowToFit(const Node &tree);
  int64_t mostLanes() const { return mostLanes_; }
  /// Whether a vector of these fills a register on every target, so that its builtins apply.
  bool fillsRegister(const Type &element) const;

  // Each returns the name of a macro, and sees that it is defined.
  std::string reverse() { return names_.word("RENEST_REVERSE"); }
  /// `(type, row, to, from)` copies a square of vectors, each an lvalue in terms of `row`.
  std::string transpose();
  /// `(a, zeros)` has the bytes of `a` with each lane twice as wide.
  std::string widen() { return names_.word("RENEST_WIDEN"); }
  std::string squareRoot() { return names_.word("RENEST_SQRT"); }
  /// Whether any lane of a mask is set.
  std::string any() { return names_.word("RENEST_ANY"); }

  /// For after the loops are printed.
  Lines prologue();
  Lines epilogue();
  std::vector<std::string> buildConditions() const;

private:
  bool usesTargetBuiltins() const;
  Lines definitions(int vectorBytes);
  Line transposeDefinition();
  std::string typedefOf(const std::string &name, const Type &element);

  Vocabulary &names_;
  int laneBytes_;
  int widest_;
  int64_t mostLanes_;
};

} // namespace renest
