#include "driver/tuning.h"

#include "driver/outline.h"
#include "driver/subjects.h"
#include "schedule/recipe.h"
#include "verify/tuner.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace renest {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

/// The planner's own limit, past which a block is too long to review.
constexpr size_t mostLines = 400;

bool hasBlock(const Finding &finding) {
  return finding.status == Finding::Kept || !finding.insertion.empty();
}

/// One that is not in the file yet. It takes no room, so the file's offsets hold.
LoopDirective directiveFor(const Nest &nest, const SourceFile &source, const std::string &steps) {
  const size_t top = lineStart(source.text, nest.site.begin);
  return {{top, top}, steps};
}

std::string directiveLines(const std::string &steps, const Nest &nest, ByteRange span,
                           const SourceFile &source) {
  constexpr size_t width = 76;
  const std::string_view indentation = indentationAt(source.text, span.begin);
  std::vector<std::string> lines = {"renest:"};
  for (const auto &[number, version] : llvm::enumerate(parseRecipe(steps).versions))
    for (const Step &step : version) {
      const std::string text =
          (number > 0 && &step == &version.front() ? "else " : "") + step.str();
      if (lines.back() != "renest:" &&
          indentation.size() + lines.back().size() + text.size() > width)
        lines.push_back(text);
      else
        lines.back() += " " + text;
    }
  const Dialect &dialect = nest.versions.front().dialect;
  std::string text;
  for (const std::string &line : lines)
    text +=
        llvm::formatv(!dialect.isCxx && dialect.year < 1999 ? "{0}/* {1} */{2}" : "{0}// {1}{2}",
                      indentation, line, lineBreakAt(source.text, span.begin));
  return text;
}

/// Rewrites one nest of a file over and over, just as a later run would.
class Replanner {
public:
  Replanner(const Target &target, const Nest &nest, ByteRange span, const Options &options,
            const Optimizer &optimizer)
      : copy(target), nest(nest), span(span), options(options), optimizer(optimizer) {
    this->options.refresh = true;
    this->options.report = ReportFormat::None;
  }

  std::optional<Finding> planFor(const Tuning &machine) {
    Options changed = options;
    for (const MachineSetting &setting : machineSettings())
      if (machine.*setting.given)
        changed.tuning.*setting.given = machine.*setting.given;
    copy.source->directives.resize(ownDirectives);
    return rewrite(changed, span.end - 1);
  }

  std::optional<Subject> withRecipe(const std::string &steps) {
    copy.source->directives.resize(ownDirectives);
    copy.source->directives.push_back(directiveFor(nest, *copy.source, steps));
    const std::optional<Finding> finding = rewrite(options, span.begin);
    if (!finding || finding->insertion.empty() ||
        llvm::StringRef(finding->insertion.front().text).count('\n') > mostLines)
      return {};
    return subjectOf(*finding, copy, nullptr);
  }

private:
  std::optional<Finding> rewrite(Options changed, size_t last) {
    const LineTable &lines = copy.source->lines;
    changed.lines = {lines.lineOf(span.begin), lines.lineOf(last)};
    try {
      for (Finding &finding : rewriteNests(copy, changed, optimizer))
        if (finding.span == span && hasBlock(finding))
          return std::move(finding);
    } catch (const UserError &) { // NOLINT(bugprone-empty-catch): most variations are illegal
    }
    return {};
  }

  Target copy;
  const size_t ownDirectives = copy.source->directives.size();
  const Nest &nest;
  ByteRange span;
  Options options;
  const Optimizer &optimizer;
};

class FileTuner {
public:
  FileTuner(const std::vector<Compilation> &units, const Options &options,
            const Optimizer &optimizer, size_t nestCount)
      : units(units), options(options), optimizer(optimizer), nestsLeft(nestCount) {}

  void tuneFile(Target &target) {
    std::map<ByteRange, Tuned> results;
    for (const Finding &finding : target.findings) {
      if (!hasBlock(finding))
        continue;
      try {
        results[finding.span] = tuneNest(finding, target);
      } catch (const Refusal &refusal) {
        results[finding.span] = {.result = {.reason = refusal.what()}};
      }
      --nestsLeft;
    }
    for (const Finding &finding : target.findings)
      if (results.contains(finding.span) && results[finding.span].recipe)
        target.source->directives.push_back(
            directiveFor(*nestOf(finding, target), *target.source, *results[finding.span].recipe));
    if (llvm::any_of(results, [](const auto &each) { return each.second.recipe.has_value(); }))
      target.findings = rewriteNests(target, options, optimizer);
    for (Finding &finding : target.findings) {
      if (!results.contains(finding.span))
        continue;
      const Tuned &tuned = results[finding.span];
      finding.tuning = tuned.result;
      if (tuned.recipe && !finding.insertion.empty()) {
        finding.status = Finding::Rewritten;
        finding.insertion.front().text.insert(
            0,
            directiveLines(*tuned.recipe, *nestOf(finding, target), finding.span, *target.source));
      }
    }
  }

private:
  Tuned tuneNest(const Finding &finding, const Target &target) {
    const Nest *nest = nestOf(finding, target);
    const std::vector<ParseRequest> commands = commandsFor(target, units);
    if (!nest || commands.empty())
      throw Refusal("its loop is not compiled in this build");
    if (const std::optional<GivenRecipe> given = Outline(target, options).recipeFor(*nest))
      throw Refusal("its steps are given; remove them to tune it anew");
    const Clock::time_point now = Clock::now();
    if (now >= deadline)
      throw Refusal("the budget is spent");

    TuningTask task{
        .planned = subjectOf(finding, target,
                             finding.insertion.empty() ? blockAbove(finding, target) : nullptr),
        .deadline =
            now + std::max<Clock::duration>((deadline - now) / nestsLeft,
                                            std::min<Clock::duration>(deadline - now, leastShare))};
    const Location where = target.source->locate(finding.span.begin);
    task.progress = [&](const TuningResult &result) {
      showProgress(llvm::formatv("tuning {0}:{1}: {2} recipes timed, best {3:f2}x, {4} s left",
                                 shownPath(where.file), where.line, result.recipesTimed,
                                 result.gain, std::max<int64_t>((deadline - Clock::now()) / 1s, 0)),
                   options);
    };
    task.progress({});
    Harness harness(workshop, commands[0], task.planned, options.sizes);

    Replanner replanner(target, *nest, finding.span, options, optimizer);
    task.withRecipe = [&](const std::string &steps) { return replanner.withRecipe(steps); };
    for (const Loop &loop : nest->versions.front().loops)
      task.loops.push_back(loop.name);
    // A large core of today, and the present options, for a block from an older release.
    for (const Tuning &machine : {Tuning{48 << 10, 1 << 20, 32}, Tuning{}})
      if (machine.l1Bytes || finding.status == Finding::Kept)
        if (const std::optional<Finding> other = replanner.planFor(machine))
          task.otherPlans.push_back(other->recipe);
    return tune(harness, task);
  }

  /// With less, a nest's time would all go to building its harness.
  static constexpr std::chrono::seconds leastShare{10};

  const std::vector<Compilation> &units;
  const Options &options;
  const Optimizer &optimizer;
  const Clock::time_point deadline = Clock::now() + std::chrono::seconds(options.budgetSeconds);
  Workshop workshop;
  int64_t nestsLeft;
};

} // namespace

void tuneBlocks(const std::vector<Compilation> &units, Targets &targets, const Options &options,
                const Optimizer &optimizer) {
  size_t nestCount = 0;
  for (const Target &target : targets)
    nestCount += llvm::count_if(target.findings, hasBlock);
  FileTuner tuner(units, options, optimizer, nestCount);
  for (Target &target : targets)
    target.attempt([&] { tuner.tuneFile(target); });
  showProgress("", options);
}

} // namespace renest
