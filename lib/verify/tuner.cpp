#include "verify/tuner.h"

#include "verify/variations.h"

#include "llvm/ADT/STLExtras.h"

namespace renest {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

/// Where code and arrays lie in memory can change this much between a harness and the real program.
constexpr double leastGain = 1.1;
/// The search moves on for less, because gains add up.
constexpr double leastStep = 1.02;
constexpr int confirmingRounds = 7;

struct Candidate {
  Subject subject;
  Harness::Program program;
  double seconds = 0;
};

class Tuner {
public:
  Tuner(Harness &harness, const TuningTask &task) : harness(harness), task(task) {}

  Tuned run() {
    const Clock::time_point start = Clock::now();
    planned = {task.planned, harness.buildTimed(task.planned)};
    const Clock::duration buildTime = Clock::now() - start;
    const Timing timing = harness.time(task.planned, planned.program);
    if (!timing.isFast)
      throw Refusal("at " + timing.sizes + ", the block's guard chooses the original");
    // Verifying the winner takes about as long as all this did.
    const Clock::duration verifyingTime = (Clock::now() - start) * 5 / 4;
    planned.seconds = timing.blockSeconds;
    const Clock::time_point beforeRace = Clock::now();
    planned.seconds = race(planned).value_or(planned.seconds);
    const Clock::duration raceTime = Clock::now() - beforeRace;
    best = planned;
    result = {.plannersRecipe = task.planned.recipe, .sizes = timing.sizes};
    tried.insert(task.planned.recipe);

    const Clock::duration reserve =
        buildTime + verifyingTime + raceTime * (2 * confirmingRounds + 3);
    do {
      task.progress(result);
      isOutOfTime = Clock::now() + reserve > task.deadline;
    } while (!isOutOfTime && tryNext());
    return conclude();
  }

private:
  std::optional<double> race(const Candidate &candidate) {
    return harness.race(candidate.program,
                        5s + std::chrono::seconds(static_cast<int>(20 * planned.seconds)));
  }

  /// Takes the change that has failed least often. False if there is none left.
  bool tryNext() {
    std::vector<Variation> variations;
    for (const std::string &plan : task.otherPlans)
      variations.push_back({plan, {plan}});
    llvm::append_range(variations, variationsOf(best.subject.recipe, task.loops));
    llvm::erase_if(variations, [&](const Variation &variation) {
      return tried.contains(variation.recipes[0]);
    });
    if (variations.empty())
      return false;
    const Variation &next = *std::ranges::min_element(
        variations, {}, [&](const Variation &variation) { return failures[variation.change]; });
    std::optional<Subject> subject;
    for (const std::string &recipe : next.recipes)
      if (!subject && tried.insert(recipe).second)
        subject = task.withRecipe(recipe);
    if (!subject || !beatsBest(*subject))
      ++failures[next.change];
    return true;
  }

  bool beatsBest(const Subject &subject) {
    Candidate candidate{subject};
    try {
      candidate.program = harness.buildTimed(subject);
    } catch (const Refusal &) {
      return false;
    }
    ++result.recipesTimed;
    const std::optional<double> first = race(candidate);
    // The machine's speed drifts, so whatever comes near is timed again beside the best.
    if (!first || *first > best.seconds * leastStep)
      return false;
    const std::optional<double> rival = race(best);
    const std::optional<double> second = race(candidate);
    if (!rival || !second)
      return false;
    best.seconds = *rival;
    candidate.seconds = *second;
    if (std::max(*first, *second) * leastStep > *rival)
      return false;
    result.gain *= *rival / *second;
    best = std::move(candidate);
    return true;
  }

  Tuned conclude() {
    result.gain = 1;
    if (best.subject.recipe == planned.subject.recipe) {
      result.reason = isOutOfTime
                          ? "the budget ran out first; give a larger --budget or smaller sizes"
                          : "no other is faster";
      return {.result = result};
    }
    std::vector<Times> times;
    for (int round = 0; round < confirmingRounds; ++round) {
      const std::optional<double> before = race(planned);
      const std::optional<double> after = race(best);
      times.emplace_back(before.value_or(0), after.value_or(1));
    }
    const std::optional<double> gain = clearGain(times);
    if (!gain) {
      result.reason = "no other is faster by more than the noise";
      return {.result = result};
    }
    if (const Verdict verdict = harness.verify(best.subject); verdict.kind != Verdict::Verified) {
      result.reason = "the fastest, " + best.subject.recipe +
                      (verdict.kind == Verdict::Differs ? ", differs from the original, which is a "
                                                          "bug in renest: "
                                                        : ", is not verified: ") +
                      verdict.reason;
      return {.result = result};
    }
    result.gain = *gain;
    return {best.subject.recipe, result};
  }

  Harness &harness;
  const TuningTask &task;
  Candidate planned;
  Candidate best;
  bool isOutOfTime = false;
  Names tried;
  std::map<std::string, int> failures;
  TuningResult result;
};

} // namespace

std::optional<double> clearGain(const std::vector<Times> &beforeAndAfter) {
  std::vector<double> gains;
  for (const auto &[before, after] : beforeAndAfter)
    gains.push_back(before / after);
  llvm::sort(gains);
  const double median = gains[gains.size() / 2];
  const double ofBest = std::ranges::min(beforeAndAfter, {}, &Times::first).first /
                        std::ranges::min(beforeAndAfter, {}, &Times::second).second;
  // One pair may have been disturbed.
  return gains[1] > 1 && median > leastGain && ofBest > leastGain ? std::optional(median)
                                                                  : std::nullopt;
}

Tuned tune(Harness &harness, const TuningTask &task) { return Tuner(harness, task).run(); }

} // namespace renest
