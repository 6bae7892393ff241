#include "driver/rewriter.h"

#include "driver/review.h"
#include "plan/sequences.h"
#include "rewrite/block_writer.h"
#include "rewrite/permission_flags.h"
#include "support/bug.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace renest {
namespace {

BlockSite blockSiteOf(const Nest &nest) {
  const auto isC89 = [](const Region &region) {
    return !region.dialect.isCxx && region.dialect.year < 1999;
  };
  return {{nest.site.begin, nest.site.end},
          nest.site.isUnbracedBody,
          nest.site.isSequence,
          llvm::none_of(nest.versions, isC89),
          nest.site.buildConditions};
}

llvm::SmallVector<llvm::StringRef> wordsOf(const std::string &steps) {
  llvm::SmallVector<llvm::StringRef> words;
  llvm::SplitString(steps, words, " \t\r\n(),:\"");
  return words;
}

/// Whether the steps name a loop that the run has and the shorter one lacks.
bool needsRun(const std::string &steps, const Nest &shorter, const Nest &run) {
  if (shorter.versions.empty() || run.versions.empty())
    return false;
  return llvm::any_of(wordsOf(steps), [&](llvm::StringRef word) {
    return run.versions.front().findLoop(word.str()) &&
           !shorter.versions.front().findLoop(word.str());
  });
}

/// What to try the steps on, in turn. `runs` start with the nest, and the longest comes first.
std::vector<const Nest *> subjectsOf(const std::string &steps, const Nest &nest,
                                     std::vector<const Nest *> runs) {
  const auto words = wordsOf(steps);
  std::vector<const Nest *> subjects = {&nest};
  if (!runs.empty() && runs.back()->refusal && steps.find('#') != std::string::npos &&
      steps.find("fuse") != std::string::npos)
    subjects.push_back(runs.back());
  std::erase_if(runs, [](const Nest *run) { return run->versions.empty(); });
  if (llvm::is_contained(words, "fold") || llvm::is_contained(words, "fuse_tiles")) {
    subjects.insert(subjects.begin(), runs.begin(), runs.end());
    return subjects;
  }
  for (const Nest *run : llvm::reverse(runs))
    if (needsRun(steps, *subjects.back(), *run) || llvm::is_contained(words, "inline"))
      subjects.push_back(run);
  return subjects;
}

/// Planning all neighbouring loops together would cost much and gain little.
bool isIdleRun(const Nest &nest) {
  return nest.site.isSequence && (nest.versions.empty() || !sharesData(nest.versions.front()));
}

Permissions grantedBy(const Tuning &flags) {
  return {flags.parallel == true, flags.reassociate == true, flags.blas == true,
          flags.scratchBytes.value_or(0)};
}

class Rewriter {
public:
  Rewriter(const Target &target, const Options &options, const Optimizer &optimizer)
      : target(target), options(options), optimizer(optimizer), source(*target.source),
        outline(target, options), blocks(reviewBlocks(source, outline, options)) {}

  std::vector<Finding> run() {
    if (!options.revert && !target.isUnbuilt)
      outline.checkDirectives();
    if (!options.revert && options.mode != Mode::CheckStale) {
      for (OldBlock &old : blocks)
        if (old.stays && old.isSelected && old.state == OldBlock::Fresh)
          old.stays = !flagsChange(old);
      reserveNames();
      for (const Nest &nest : target.nests)
        if (nest.site.begin >= settledUpTo && outline.selects(nest))
          visit(nest);
    }
    addBlockFindings(source, blocks, options, findings);
    if (options.report != ReportFormat::None)
      nameOperations();
    return std::move(findings);
  }

private:
  /// Whether the command line forbids what a block uses, or allows more that a new plan would use.
  bool flagsChange(const OldBlock &old) {
    const Permissions &uses = old.block->uses;
    const Permissions allowed = permissionsFor(*old.nest);
    if (beyond(uses, allowed) != Permissions())
      return true;
    if (beyond(grantedBy(options.tuning), uses) == Permissions() || outline.recipeFor(*old.nest))
      return false;
    const Outcome outcome = attempt(*old.nest, std::nullopt);
    return outcome.code && outcome.recipe != old.block->recipe &&
           beyond(outcome.uses, uses) != Permissions();
  }

  /// What this run allows, and what the block that stood for this nest used.
  Permissions permissionsFor(const Nest &nest) const {
    const auto owner = llvm::find_if(
        blocks, [&](const OldBlock &old) { return old.covers.contains(outline.spanOf(nest)); });
    return target.config->permissions(options.tuning,
                                      owner == blocks.end() ? Permissions() : owner->bequest);
  }

  /// Whether a block for all of this nest would lose what a block for a part of it may use.
  bool partMayUseMore(const Nest &nest) const {
    return llvm::any_of(blocks, [&](const OldBlock &old) {
      return outline.spanOf(nest).contains(old.covers.begin) &&
             beyond(target.config->permissions(options.tuning, old.bequest),
                    permissionsFor(nest)) != Permissions();
    });
  }

  void nameOperations() {
    std::map<ByteRange, const Region *> models;
    for (const Nest &nest : target.nests)
      if (!nest.versions.empty())
        models[outline.spanOf(nest)] = &nest.versions.front();
    for (Finding &finding : findings)
      if (const auto model = models.find(finding.span); model != models.end())
        finding.operation = operationOf(*model->second);
  }

  void visit(const Nest &nest) {
    const ByteRange span = outline.spanOf(nest);
    if (llvm::any_of(blocks, [&](const OldBlock &old) {
          return old.stays && old.covers.contains(span.begin);
        }))
      return;
    const std::optional<GivenRecipe> recipe = outline.recipeFor(nest);
    if (outline.isOff(span.begin)) {
      if (!nest.site.isSequence)
        record(nest, {.refusal = Refusal("`renest: off` covers it")});
    } else if (recipe && !nest.site.isSequence) {
      follow(*recipe, nest);
    } else if (isForPlanner(nest)) {
      plan(nest);
    }
  }

  bool isForPlanner(const Nest &nest) {
    const ByteRange span = outline.spanOf(nest);
    return !isIdleRun(nest) && !outline.recipeFor(nest) && !outline.directiveInside(span) &&
           !blockInside(span) && !partMayUseMore(nest);
  }

  /// Passes may gain from fusion although the loop that repeats them has nothing to gain.
  bool holdsGainingRun(const Nest &nest) {
    const Nest *end = std::to_address(target.nests.end());
    for (const Nest *inner = &nest + 1; inner != end && inner->site.begin < nest.site.end; ++inner)
      if (inner->site.isSequence && isForPlanner(*inner) && attempt(*inner, std::nullopt).code)
        return true;
    return false;
  }

  OldBlock *blockInside(ByteRange span) {
    const auto found = llvm::find_if(
        blocks, [&](const OldBlock &old) { return old.stays && span.contains(old.covers.begin); });
    return found == blocks.end() ? nullptr : &*found;
  }

  void plan(const Nest &nest) {
    try {
      Outcome outcome = attempt(nest, std::nullopt);
      if (!outcome.code && outcome.next == Next::SkipInner && holdsGainingRun(nest))
        outcome.next = Next::OfferInner;
      if (outcome.code || !nest.site.isSequence)
        record(nest, outcome);
    } catch (const std::exception &bug) {
      findings.push_back({.span = outline.spanOf(nest), .function = nest.site.function});
      findings.back().failWith(bug.what());
      if (!nest.site.isSequence)
        settledUpTo = nest.site.end;
    }
  }

  void follow(const GivenRecipe &recipe, const Nest &nest) {
    const ByteRange span = outline.spanOf(nest);
    // Steps for a whole file or function give way to a directive further in.
    if (outline.directiveInside(span) && !outline.directiveAbove(span.begin))
      return;
    try {
      applyToFirstThatFits(recipe.steps,
                           subjectsOf(recipe.steps, nest, outline.runsAt(span.begin)));
    } catch (Problem &error) {
      if (error.where.line == 0)
        error.where = source.locate(span.begin);
      error.notes.push_back(recipe.origin);
      throw;
    }
  }

  /// If none fits, the error is that of the first which has all the loops that the steps name.
  void applyToFirstThatFits(const std::string &steps, const std::vector<const Nest *> &subjects) {
    std::exception_ptr error;
    const Nest *blamed = nullptr;
    for (const Nest *subject : subjects) {
      try {
        return apply(steps, *subject);
      } catch (const UserError &) {
        if (!blamed || subject->refusal || needsRun(steps, *blamed, *subject)) {
          error = std::current_exception();
          blamed = subject;
        }
      }
    }
    std::rethrow_exception(error);
  }

  void apply(const std::string &steps, const Nest &nest) {
    const ByteRange span = outline.spanOf(nest);
    if (const LoopDirective *inner = outline.directiveInside(span))
      throw UserError("this directive is inside a nest that has steps of its own",
                      source.locate(inner->span.begin));
    const Outcome outcome = attempt(nest, steps);
    if (!outcome.code) {
      const Refusal why = outcome.refusal.value_or(Refusal("they change nothing"));
      throw UserError(std::string("the steps cannot be applied: ") + why.what(), why.where,
                      why.notes);
    }
    while (OldBlock *old = blockInside(span)) {
      if (old->state == OldBlock::Edited)
        throw UserError("this block was edited by hand; add --refresh to overwrite it",
                        source.locate(old->block->opening.begin));
      old->stays = false;
    }
    record(nest, outcome);
    findings.back().isDemanded = true;
  }

  Outcome attempt(const Nest &nest, const std::optional<std::string> &steps) {
    try {
      if (nest.versions.empty())
        return {.refusal = nest.refusal, .next = Next::OfferInner};

      return optimizer(nest, {.options = target.config->planOptions(options.tuning),
                              .allowed = permissionsFor(nest),
                              .recipe = steps,
                              .replace = options.replace,
                              .explain = options.report != ReportFormat::None,
                              .label = freeLabel(nest)});
    } catch (const Refusal &refusal) {
      return {.refusal = refusal, .next = Next::OfferInner};
    }
  }

  void record(const Nest &nest, const Outcome &outcome) {
    Finding finding{.status = outcome.code ? Finding::Rewritten : Finding::LeftAlone,
                    .span = outline.spanOf(nest),
                    .function = nest.site.function,
                    .recipe = outcome.code ? outcome.recipe : "",
                    .uses = outcome.uses,
                    .reason = outcome.refusal,
                    .loops = outcome.loops,
                    .statements = outcome.statements,
                    .dependences = outcome.dependences};
    if (outcome.refusal && isBugReport(*outcome.refusal))
      finding.status = Finding::Failed;
    if (outcome.code) {
      finding.insertion = options.replace
                              ? replacement(nest, *outcome.code)
                              : writeBlock(source, blockSiteOf(nest), *outcome.code, outcome.recipe,
                                           outline.sourceHash(nest), outcome.uses);
      reserveNames(tokenize(finding.insertion.front().text));
    }
    if (outcome.code || outcome.next == Next::SkipInner)
      settledUpTo = nest.site.end;
    findings.push_back(std::move(finding));
  }

  /// A directive goes with its loop: left behind, it would apply to the result.
  TextEdits replacement(const Nest &nest, const Code &code) const {
    TextEdits edits = writeReplacement(source, blockSiteOf(nest), code);
    if (const LoopDirective *directive = outline.directiveAbove(outline.spanOf(nest).begin)) {
      const ByteRange line{directive->span.end, lineEnd(source.text, directive->span.end)};
      const bool endsLine = llvm::StringRef(line.of(source.text)).trim().empty();
      edits.push_back({endsLine ? ByteRange{lineStart(source.text, directive->span.begin),
                                            nextLineStart(source.text, line.end)}
                                : directive->span,
                       {}});
    }
    return edits;
  }

  void reserveNames(const Tokens &tokens) {
    for (const Token &token : tokens)
      if (token.text.starts_with(firstLabel))
        labels.insert(token.text);
  }

  void reserveNames() {
    reserveNames(source.tokens);
    for (const OldBlock &old : blocks)
      if (old.stays)
        reserveNames(tokenize(std::string(old.block->opening.of(source.text))));
  }

  std::string freeLabel(const Nest &nest) {
    const auto labelOf = [&](int number) {
      return number == 1 ? firstLabel : firstLabel + "_" + std::to_string(number);
    };
    while (labels.contains(labelOf(leastFreeNumber)))
      ++leastFreeNumber;
    for (int number = leastFreeNumber;; ++number) {
      std::string label = labelOf(number);
      if (!labels.contains(label) && llvm::none_of(nest.versions, [&](const Region &region) {
            return region.isNameTaken(label);
          }))
        return label;
    }
  }

  const Target &target;
  const Options &options;
  const Optimizer &optimizer;
  const SourceFile &source;
  const Outline outline;
  std::vector<OldBlock> blocks;
  std::vector<Finding> findings;
  /// Nests that start before this offset are part of one that has been dealt with.
  size_t settledUpTo = 0;
  const std::string firstLabel = OptimizeRequest().label;
  std::set<std::string> labels;
  int leastFreeNumber = 1;
};

} // namespace

std::vector<Finding> rewriteNests(const Target &target, const Options &options,
                                  const Optimizer &optimizer) {
  target.config->permissions(
      options.tuning); // refuses a contradiction, even in a file with no nest
  if (!target.source || !(target.needsNests || options.revert) ||
      !target.config->admits(target.path))
    return {};
  return Rewriter(target, options, optimizer).run();
}

} // namespace renest
