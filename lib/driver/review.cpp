#include "driver/review.h"

#include "rewrite/fingerprint.h"

#include "llvm/ADT/STLExtras.h"

namespace renest {
namespace {

/// Whether the block was made from this nest, and still encloses just that.
bool standsFor(const Block &block, const Nest *nest, const SourceFile &source,
               const Outline &outline) {
  return nest &&
         (block.sourceHash == outline.sourceHash(*nest) ||
          block.sourceHash == outline.sourceHash(*nest, false)) &&
         block.opening.end <= nest->site.begin &&
         (!block.closing || source.isBlank({nest->site.end, block.closing->begin}));
}

OldBlock review(const Block &block, const SourceFile &source, const Outline &outline) {
  const size_t loop = outline.loopAfter(block.opening.end);
  const Nest *single = outline.nestAt(loop);
  const Nest *own = standsFor(block, single, source, outline) ? single : nullptr;
  for (const Nest *run : outline.runsAt(loop))
    if (standsFor(block, run, source, outline))
      own = run;
  OldBlock old{.block = &block, .nest = own};
  old.covers = own      ? outline.spanOf(*own)
               : single ? outline.spanOf(*single)
                        : source.statementAt(loop);
  if (block.closing && !own)
    old.covers.end = std::max(loop, block.closing->begin);
  old.function = single ? single->site.function : "";
  old.isSelected = outline.selectsBlock({block.opening.begin, old.covers.end}, single);
  if (block.isEdited)
    old.state = OldBlock::Edited;
  else if (outline.isOff(loop))
    old.state = OldBlock::Stale;
  else if (own && !block.isForeign)
    old.state = OldBlock::Fresh;
  else if (block.isForeign || (single ? single->readings.empty() : source.isForLoopAt(loop)))
    old.state = OldBlock::Unchecked;
  return old;
}

bool stays(const OldBlock &old, const Options &options) {
  if (!old.isSelected)
    return true;
  if (options.revert)
    return false;
  switch (old.state) {
  case OldBlock::Fresh:
    return !options.refresh && !options.recipe && !options.replace;
  case OldBlock::Edited:
    return !options.refresh;
  case OldBlock::Unchecked:
    return !options.refresh || !old.block->isForeign;
  case OldBlock::Stale:
    break;
  }
  return false;
}

/// Whether the new block is the old one but for its layout, which is then the user's to keep.
bool repeats(const Finding &finding, const OldBlock &old, const SourceFile &source) {
  std::vector<std::string> before;
  std::vector<std::string> after;
  for (const TextEdit &edit : old.block->removal())
    before.emplace_back(edit.span.of(source.text));
  for (const TextEdit &edit : finding.insertion)
    after.push_back(edit.text);
  return old.state == OldBlock::Fresh && finding.uses == old.block->uses &&
         fingerprint(before) == fingerprint(after);
}

} // namespace

std::vector<OldBlock> reviewBlocks(const SourceFile &source, const Outline &outline,
                                   const Options &options) {
  std::vector<OldBlock> blocks;
  for (const Block &block : source.blocks) {
    OldBlock &old = blocks.emplace_back(review(block, source, outline));
    old.stays = stays(old, options);
    if (!options.refresh && !options.recipe)
      old.bequest = block.uses;
    if (old.state == OldBlock::Edited && old.isSelected && old.stays &&
        (options.recipe || options.replace))
      throw UserError("this block was edited by hand; add --refresh to overwrite it",
                      source.locate(block.opening.begin));
  }
  return blocks;
}

void addBlockFindings(const SourceFile &source, const std::vector<OldBlock> &blocks,
                      const Options &options, std::vector<Finding> &findings) {
  std::map<size_t, size_t> byLoop;
  for (const auto &[index, finding] : llvm::enumerate(findings))
    byLoop[finding.span.begin] = index;
  for (const OldBlock &old : blocks) {
    if (old.stays && !old.isSelected)
      continue;
    const auto shared = byLoop.extract(old.covers.begin);
    Finding &finding =
        shared ? findings[shared.mapped()]
               : findings.emplace_back(Finding{.span = old.covers, .function = old.function});
    finding.used = old.block->uses;
    if (old.stays || options.mode == Mode::CheckStale)
      finding.uses = old.block->uses;
    if (old.stays) {
      finding.status = old.state == OldBlock::Edited  ? Finding::Edited
                       : old.state == OldBlock::Fresh ? Finding::Kept
                                                      : Finding::Unchecked;
      if (finding.status == Finding::Unchecked)
        finding.reason.emplace(
            old.block->isForeign
                ? "another release of renest made it, in a format that this one does not know"
                : "its loop is not compiled in this build");
      finding.recipe = old.block->recipe;
    } else if (repeats(finding, old, source)) {
      finding.status = Finding::Kept;
      finding.insertion.clear();
    } else {
      if (options.mode != Mode::CheckStale) // without a plan, removing it is not the mend
        finding.removal = old.block->removal();
      if (finding.status != Finding::Failed && old.state == OldBlock::Stale && !options.revert)
        finding.status = Finding::Stale;
      else if (finding.status == Finding::LeftAlone)
        finding.status = Finding::Removed;
    }
  }
  llvm::sort(findings,
             [](const Finding &a, const Finding &b) { return a.span.begin < b.span.begin; });
}

} // namespace renest
