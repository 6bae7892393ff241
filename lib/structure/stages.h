// A nest as a list of stores, whichever scalars and loops its source spends on them.
#pragma once

#include "analysis/reductions.h"

namespace renest {

struct Stage {
  /// It has no loops of one iteration, and no tile loops. Scalars are replaced by their values, and
  /// an accumulator by the element that receives it, or else has a subscript for each loop round
  /// it.
  Statement statement;
  /// Set only if there are loops in `reduced`.
  std::optional<Reduction> reduction;
  Names reduced;
  /// The loops whose iterations must keep their order, other than for a reduction.
  Names sequential;

  /// What is stored, or for a reduction what is taken in.
  const ExprPtr &body() const { return reduction ? reduction->term : statement.value; }
  /// The test that limits it, unless that is how it takes a minimum or maximum.
  ExprPtr mask() const;
  /// Each distinct element that the body or the mask reads.
  std::vector<Access> inputs() const;
};

std::vector<Stage> stagesOf(const Region &region);

/// Drops the loops that the others decide: those of one iteration, and tile loops.
/// Tests on counters that are not affine go too.
Statement withoutIdleLoops(Statement statement);

/// Each distinct element that an expression reads.
std::vector<Access> loadsOf(const ExprPtr &expr);
bool reads(const ExprPtr &expr, const std::string &array);

} // namespace renest
