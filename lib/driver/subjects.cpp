#include "driver/subjects.h"

#include "analysis/reductions.h"
#include "analysis/uses.h"
#include "driver/outline.h"
#include "support/text.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/raw_ostream.h"

namespace renest {
namespace {

/// The loops that slide along those which pick the result, as `dr` does in `src[r * step + dr]`.
Names slidingLoops(const Statement &statement, const Names &picking, const Poly &step) {
  Names sliding;
  for (const Use &use : usesOf(statement))
    for (const Poly &subscript : use.access.subscripts)
      for (const std::string &loop : statement.scope.loops)
        if (const Poly own = subscript.slope(loop).value_or(0) * step;
            !picking.contains(loop) && !(own == 0) &&
            llvm::any_of(statement.scope.loops, [&](const std::string &other) {
              const Poly slope = subscript.slope(other).value_or(0);
              return picking.contains(other) && (slope == own || slope == -own);
            }))
          sliding.insert(loop);
  return sliding;
}

/// The sides and the step of each window that slides in two dimensions or more.
void addWindows(const Region &region, Names &windows) {
  Names picking;
  for (const Statement &statement : region.statements)
    picking.merge(statement.target.variables());
  std::erase_if(picking, [&](const std::string &name) { return !region.findLoop(name); });
  std::vector<Poly> steps = {1};
  for (const Invariant &invariant : region.invariants)
    steps.push_back(Poly::variable(invariant.name));
  for (const Statement &statement : region.statements)
    for (const Poly &step : steps) {
      const Names sliding = slidingLoops(statement, picking, step);
      if (sliding.size() < 2)
        continue;
      Names names = step.variables();
      for (const Condition &bound : statement.scope.domain.conjuncts())
        if (bound.mentionsAny(sliding) && !bound.mentionsAny(picking))
          names.merge(bound.variables());
      for (const std::string &name : names)
        if (const Invariant *size = region.findInvariant(name))
          windows.insert(size->text.starts_with("this->") ? size->text.substr(6) : size->text);
    }
}

std::vector<inputs::Knob> knobsOf(const Finding &finding, const Target &target,
                                  ParseRequest command) try {
  command.overlays[target.path] = target.source->clean;
  const inputs::Context context =
      inputs::contextOf(command, target.path, finding.span.begin, finding.span.end);
  return context.instances.empty() ? std::vector<inputs::Knob>()
                                   : context.instances[0].memory.knobs;
} catch (const Refusal &) { // its verdict will give the reason
  return {};
}

} // namespace

const Nest *nestOf(const Finding &finding, const Target &target) {
  const auto found = llvm::find_if(target.nests, [&](const Nest &nest) {
    return nest.site.end == finding.span.end && !nest.versions.empty() &&
           nest.site.where.line == target.source->lines.lineOf(finding.span.begin);
  });
  return found == target.nests.end() ? nullptr : &*found;
}

const Block *blockAbove(const Finding &finding, const Target &target) {
  const SourceFile &source = *target.source;
  const Nest *nest = nestOf(finding, target);
  const size_t first = source.statementAfter(nest ? nest->site.begin : finding.span.begin);
  const auto found = llvm::find_if(source.blocks, [&](const Block &block) {
    return source.statementAfter(block.opening.end) == first;
  });
  return found == source.blocks.end() ? nullptr : &*found;
}

Subject subjectOf(const Finding &finding, const Target &target, const Block *old) {
  const SourceFile &source = *target.source;
  Subject subject{.path = target.path,
                  .text = source.clean,
                  .nest = finding.span,
                  .block = old ? old->removal() : finding.insertion,
                  .recipe = old ? old->recipe : finding.recipe,
                  .uses = old ? old->uses : finding.uses};
  if (old) {
    for (TextEdit &edit : subject.block)
      edit.text = edit.span.of(source.text);
    if (old->closing)
      subject.nest.end = old->closing->begin;
  }
  // With `--replace`, the last edit removes the directive above.
  if (subject.block.back().span.begin < subject.block.front().span.begin)
    subject.block.pop_back();
  if (const Nest *nest = nestOf(finding, target)) {
    subject.unread = deadArraysOf(*nest);
    for (const Region &region : nest->versions) {
      addWindows(region, subject.windows);
      for (const Statement &statement : region.statements)
        forEachNode(statement, [&](const ExprPtr &node) {
          subject.ignoresSignOfZero |= isFloatExtreme(*node);
        });
    }
  }
  return subject;
}

std::vector<ParseRequest> commandsFor(const Target &target, const std::vector<Compilation> &units) {
  std::vector<ParseRequest> commands;
  for (const Compilation &unit : units)
    if (llvm::is_contained(unit.targets, &target))
      commands.push_back(unit.command);
  return commands;
}

void checkSizeNames(const std::vector<Compilation> &units, const Targets &targets,
                    const Options &options) {
  Sizes unknown = options.sizes;
  Names known;
  for (const Target &target : targets)
    for (const Finding &finding : target.findings)
      for (const ParseRequest &command : commandsFor(target, units))
        if (!unknown.empty() && (!finding.insertion.empty() || blockAbove(finding, target)))
          for (const inputs::Knob &knob : knobsOf(finding, target, command)) {
            if (!knob.isData)
              known.insert(ticked(knob.name));
            std::erase_if(unknown, [&](const auto &size) { return namesKnob(size.first, knob); });
          }
  if (!unknown.empty() && !known.empty())
    throw UserError("--size: no nest with a block has a size named " +
                        ticked(unknown.begin()->first),
                    {}, {{{}, "their sizes are " + joined(known, ", ")}});
}

void showProgress(const std::string &text, const Options &options) {
  if (options.showsProgress)
    llvm::errs() << "\r\033[K" << (text.empty() ? "" : "renest: " + text);
}

} // namespace renest
