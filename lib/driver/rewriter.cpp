#include "driver/rewriter.h"

#include "driver/review.h"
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

/// Whether the steps name a loop that the pair has and its first nest lacks.
bool needsPair(const std::string &steps, const Nest &first, const Nest &pair) {
  if (first.versions.empty() || pair.versions.empty())
    return false;
  llvm::SmallVector<llvm::StringRef> words;
  llvm::SplitString(steps, words, " \t\r\n(),:\"");
  return llvm::any_of(words, [&](llvm::StringRef word) {
    return pair.versions.front().findLoop(word.str()) &&
           !first.versions.front().findLoop(word.str());
  });
}

/// Planning every two neighbouring loops together would cost much and gain little.
bool isShallowPair(const Nest &nest) {
  std::set<std::string> deep;
  if (!nest.versions.empty())
    for (const Statement &statement : nest.versions.front().statements)
      if (statement.scope.loops.size() > 1)
        deep.insert(statement.scope.loops.front());
  return nest.site.isSequence && deep.size() < 2;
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
    } else if (!recipe && !isShallowPair(nest) && !outline.directiveInside(span) &&
               !blockInside(span) && !partMayUseMore(nest)) {
      plan(nest);
    }
  }

  OldBlock *blockInside(ByteRange span) {
    const auto found = llvm::find_if(
        blocks, [&](const OldBlock &old) { return old.stays && span.contains(old.covers.begin); });
    return found == blocks.end() ? nullptr : &*found;
  }

  void plan(const Nest &nest) {
    try {
      const Outcome outcome = attempt(nest, std::nullopt);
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
    const Nest *pair = outline.nestAt(span.begin, true);
    try {
      try {
        apply(recipe.steps, nest);
      } catch (const UserError &) {
        const bool namesRefusedPair = pair && pair->refusal &&
                                      recipe.steps.find("fuse") != std::string::npos &&
                                      recipe.steps.find('#') != std::string::npos;
        if (!pair || !(namesRefusedPair || needsPair(recipe.steps, nest, *pair)))
          throw;
        apply(recipe.steps, *pair);
      }
    } catch (Problem &error) {
      if (error.where.line == 0)
        error.where = source.locate(span.begin);
      error.notes.push_back(recipe.origin);
      throw;
    }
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
