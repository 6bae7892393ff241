// What became of the recipes of a run.
#pragma once

#include <iosfwd>
#include <map>
#include <string>
#include <vector>

namespace renest::test {

class Tally {
public:
  struct Counts {
    int accepted = 0;
    /// Accepted, and the generated code was seen to do the work.
    int ranFast = 0;
    /// Refused for a dependence.
    int illegal = 0;
    /// Refused for any other reason.
    int unfit = 0;
  };

  /// Counts the recipe in the total and under each of its rules. An empty one is the planner's.
  void count(const std::string &recipe, int Counts::*field);
  /// Counts a reason for leaving something alone, without the names in it.
  void noteReason(const std::string &reason);
  void fail(const std::string &problem, const std::string &reproducer);

  const Counts &total() const { return total_; }
  bool hasFailed() const { return !failures_.empty(); }
  void print(std::ostream &stream) const;

private:
  Counts total_;
  std::map<std::string, Counts> rules_;
  std::map<std::string, int> reasons_;
  /// Reproducers, by the kind of problem.
  std::map<std::string, std::vector<std::string>> failures_;
};

} // namespace renest::test
