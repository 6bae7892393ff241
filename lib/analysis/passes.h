// A region as a row of passes: its outermost loops, and the statements between them.
// The steps that fold and fuse passes work on this.
#pragma once

#include "analysis/flow.h"
#include "analysis/program.h"

namespace renest {

std::vector<Group> passesOf(const Region &region);

class Passes {
public:
  /// Throws UserError or Refusal.
  explicit Passes(const Region &source);

  /// Its dependences are those before any change to its statements.
  Program program;

  /// Whether nothing can read the array after the region. No pointer then reaches it either.
  bool isDead(const std::string &array) const;
  /// Whether these sizes cannot occur, given what has been assumed.
  bool excludes(const Set &sizes) const { return (sizes & assumed_).isEmpty(); }
  /// Leaves these sizes, at which a dead array would be read before it is set, to the original.
  /// False if the statement's large sizes would all go with them.
  bool exclude(const Set &sizes, const Statement &reader);
  /// The region, for the next step or the analysis.
  Region finished() const;

private:
  void keepRowsApart();

  Set assumed_;
};

/// Whether the region reads only elements of the array that it has stored itself.
/// Opens its own PolySession.
bool setsBeforeReading(const Region &region, const std::string &array);

} // namespace renest
