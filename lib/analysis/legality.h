// The one place that decides whether a schedule computes what the source does.
#pragma once

#include "analysis/program.h"
#include "schedule/loop_tree.h"

namespace renest {

/// A schedule that is proved right, with storage for its temporaries and packed arrays.
/// Code generation takes nothing else.
class CheckedSchedule {
public:
  const Program &program() const { return *program_; }
  const Node &tree() const { return tree_; }
  /// The most bytes that a vector may have, if the buffers are to fit on the stack.
  int widestVector() const { return widestVector_; }
  /// The bytes of the widest element in a vector, which decides how many lanes there are.
  int laneBytes() const { return laneBytes_; }

private:
  friend CheckedSchedule check(const Program &program, const Node &tree);
  CheckedSchedule() = default;

  const Program *program_ = nullptr;
  Node tree_;
  int widestVector_ = 0;
  int laneBytes_ = 0;
};

/// Checks order, lanes, threads and storage, for every vector width and wherever tiles start.
/// Throws UserError, with two accesses and two iterations if they would trade places.
CheckedSchedule check(const Program &program, const Node &tree);

/// The part of that check that concerns order, lanes and threads, for those who search.
bool keepsOrder(const Program &program, const Node &tree);

/// The pairs of iterations of two pieces that a dependence relates. The second is primed.
Condition dependentPairs(const Dependence &dependence, const Piece &source, const Piece &target);
/// What is known of the vector width.
Condition lanesRange();

/// The values of a loop's variable, with those of the loops outside it.
Set iterationsOf(const Node &loop, const Names &outer);

/// Visits the dependent pairs inside one run of `loop`, given the loops around it.
using PairVisitor =
    std::function<void(const Dependence &, const Placed &, const Placed &, const Set &)>;
void forEachPairIn(const Program &program, const Node &loop, const Path &outer,
                   const PairVisitor &visit);

} // namespace renest
