#include "driver/verdict_wording.h"

#include "support/text.h"

#include "llvm/Support/FormatVariadic.h"

#include <array>

namespace renest {
namespace {

using llvm::formatv;

std::string durationText(double seconds) {
  static constexpr std::array units = {"s", "ms", "us", "ns"};
  size_t unit = 0;
  for (; seconds < 1 && unit + 1 < units.size(); ++unit)
    seconds *= 1000;
  return formatv(seconds < 10    ? "{0:f2} {1}"
                 : seconds < 100 ? "{0:f1} {1}"
                                 : "{0:f0} {1}",
                 seconds, units[unit]);
}

std::string describe(const Timing &timing, const std::string &compiler) {
  const std::string where = "at " + timing.sizes + ", with " + ticked(compiler);
  if (!timing.isFast)
    return where + ": the block's guard chooses the original, which takes " +
           durationText(timing.originalSeconds);
  return formatv("{0}: the original takes {1}, the block {2} ({3:f2}x)", where,
                 durationText(timing.originalSeconds), durationText(timing.blockSeconds),
                 timing.originalSeconds / timing.blockSeconds);
}

} // namespace

const char *nameOf(Verdict::Kind kind) {
  static constexpr std::array names = {"verified", "differs", "not-verified"};
  return names.at(kind);
}

std::vector<std::string> describe(const Verdict &verdict) {
  if (verdict.kind == Verdict::NotVerified)
    return {"not verified: " + verdict.reason};
  if (verdict.kind == Verdict::Differs)
    return {"the block differs from the original: " + verdict.reason, "input: " + verdict.input};
  std::vector<std::string> lines = {
      formatv("verified: {0} on {1} input{2}, of which {3} took the fast path",
              verdict.isBounded ? "within the bound on rounding" : "the same bits", verdict.inputs,
              verdict.inputs == 1 ? "" : "s", verdict.fastInputs)};
  if (verdict.timing)
    lines.push_back(describe(*verdict.timing, verdict.compiler));
  if (!verdict.reason.empty())
    lines.push_back(verdict.reason);
  return lines;
}

std::string describe(const TuningResult &result) {
  if (result.sizes.empty())
    return "not tuned: " + result.reason;
  const std::string search = formatv("{0} other recipe{1} timed at {2}", result.recipesTimed,
                                     result.recipesTimed == 1 ? "" : "s", result.sizes);
  if (result.gain > 1)
    return formatv("tuned: {0:f2}x as fast as the planner's recipe ({1})", result.gain, search);
  return "the planner's recipe stays: " + result.reason + " (" + search + ")";
}

std::string summarizeVerdicts(const Targets &targets) {
  std::map<Verdict::Kind, size_t> counts;
  for (const Target &target : targets)
    for (const Finding &finding : target.findings)
      if (finding.verdict)
        ++counts[finding.verdict->kind];
  static constexpr std::array words = {" verified", " with a difference", " not verified"};
  std::vector<std::string> parts;
  for (const auto &[kind, count] : counts)
    parts.push_back(std::to_string(count) + words.at(kind));
  return parts.empty() ? "no block to verify" : "blocks: " + joined(parts, ", ");
}

} // namespace renest
