#include "driver/verifying.h"

#include "driver/subjects.h"

#include "llvm/ADT/STLExtras.h"

namespace renest {
namespace {

class Verifier {
public:
  Verifier(const std::vector<Compilation> &units, const Options &options)
      : units(units), options(options) {}

  void verify(Finding &finding, const Target &target) {
    const Block *old = blockAbove(finding, target);
    // Unless this run replaces it, a stale block is what the user's builds will run.
    const bool isOld = finding.status == Finding::Kept || finding.status == Finding::Edited ||
                       finding.status == Finding::Unchecked ||
                       (finding.status == Finding::Stale && !options.writes() && !options.refresh &&
                        !options.recipe);
    if (!isOld && finding.insertion.empty())
      return;
    showProgress("verifying " + shownPath(target.path) + ":" +
                     std::to_string(target.source->lines.lineOf(finding.span.begin)),
                 options);
    if (isOld && !old)
      finding.verdict = {.reason = "its loop is gone"};
    else
      finding.verdict = verdictOn(subjectOf(finding, target, isOld ? old : nullptr), target);
    if (finding.verdict->kind != Verdict::Differs)
      return;
    if (!isOld) {
      finding.failWith("the new block differs from the original");
      finding.isDemanded = false;
    } else if (!options.output.empty() && realPath(options.output) != target.path) {
      finding.removal = old->removal();
    }
  }

private:
  /// A header may have many units, of which only some instantiate the nest.
  Verdict verdictOn(const Subject &subject, const Target &target) {
    constexpr int mostTries = 3;
    if (subject.recipe.find("cyclic(") != std::string::npos)
      return {.reason = "`cyclic` changes what one call computes"};
    std::optional<Verdict> verdict;
    std::string excuse = "no compile command reads it";
    int tries = 0;
    for (const ParseRequest &command : commandsFor(target, units)) {
      try {
        Harness harness(workshop, command, subject, options.sizes);
        verdict = harness.verify(subject);
        if (verdict->kind != Verdict::NotVerified || ++tries == mostTries)
          break;
      } catch (const Refusal &refusal) {
        excuse = refusal.what();
      }
    }
    return verdict.value_or(Verdict{.reason = excuse});
  }

  const std::vector<Compilation> &units;
  const Options &options;
  Workshop workshop;
};

} // namespace

// One at a time, so that nothing else runs while a block is timed.
void verifyBlocks(const std::vector<Compilation> &units, Targets &targets, const Options &options) {
  Verifier verifier(units, options);
  for (Target &target : targets)
    target.attempt([&] {
      for (Finding &finding : target.findings)
        verifier.verify(finding, target);
    });
  showProgress("", options);
}

} // namespace renest
