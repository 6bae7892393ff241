// Climbs from the planner's recipe to a faster one, by measuring.
#pragma once

#include "verify/harness.h"

namespace renest {

struct TuningTask {
  /// With the planner's block.
  Subject planned;
  std::vector<std::string> loops;
  /// What the planner would do on other machines.
  std::vector<std::string> otherPlans;
  /// The same nest with another recipe. Nothing if that is illegal or otherwise no use.
  std::function<std::optional<Subject>(const std::string &)> withRecipe;
  std::function<void(const TuningResult &)> progress;
  std::chrono::steady_clock::time_point deadline;
};

struct Tuned {
  /// Set only if it is verified, and faster than the planner's by more than the noise.
  std::optional<std::string> recipe;
  TuningResult result;
};

/// Throws Refusal if the planner's block cannot be timed.
Tuned tune(Harness &harness, const TuningTask &task);

using Times = std::pair<double, double>;

/// Given times that were taken in pairs, the median gain. Nothing if noise could explain it.
std::optional<double> clearGain(const std::vector<Times> &beforeAndAfter);

} // namespace renest
