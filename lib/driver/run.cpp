#include "driver/run.h"

#include "driver/changes.h"
#include "driver/jobs.h"
#include "driver/outline.h"
#include "driver/output.h"
#include "driver/parsing.h"
#include "driver/subjects.h"
#include "driver/tuning.h"
#include "driver/verifying.h"
#include "support/bug.h"

#include <algorithm>

namespace renest {

ExitStatus run(const Options &options, const Optimizer &optimizer) {
  ConfigCache configs;
  Targets targets = findTargets(options, configs);
  const auto forEachFile = [&](const char *activity, const std::function<void(Target &)> &stage) {
    runJobs(activity, targets.size(), options,
            [&](size_t index) { targets[index].attempt([&] { stage(targets[index]); }); });
  };

  protectInputs(targets, options);
  if (options.changedSince)
    markChanges(targets, *options.changedSince);
  forEachFile("reading", [&](Target &target) { load(target, options); });

  const std::vector<Compilation> units = findUnits(targets, options);
  collectNests(units, targets, options);
  requireSelection(targets, options);

  const Optimizer contained = [&](const Nest &nest, const OptimizeRequest &request) {
    Outcome outcome;
    containCrashes([&] { outcome = optimizer(nest, request); });
    return outcome;
  };
  forEachFile("planning",
              [&](Target &target) { target.findings = rewriteNests(target, options, contained); });
  if (!options.sizes.empty())
    checkSizeNames(units, targets, options);
  if (options.tune)
    tuneBlocks(units, targets, options, contained);
  checkNewCode(units, options);
  if (options.verify)
    verifyBlocks(units, targets, options);

  forEachFile("writing", [&](Target &target) { writeResult(target, options); });
  writeReports(targets, options);

  if (std::ranges::any_of(targets, [](const Target &target) { return target.error.has_value(); }))
    return Error;
  const auto failsCheck = [&](const Target &target) {
    return (options.isCheck() && std::ranges::any_of(target.findings, &Finding::failsCheck)) ||
           std::ranges::any_of(target.findings, &Finding::differs);
  };
  return std::ranges::any_of(targets, failsCheck) ? CheckFailed : Done;
}

} // namespace renest
