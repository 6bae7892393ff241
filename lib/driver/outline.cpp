#include "driver/outline.h"

#include "rewrite/fingerprint.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace renest {

Outline::Outline(const Target &target, const Options &options)
    : target(target), options(options), source(*target.source), reach{0, source.text.size() + 1} {
  for (const Nest &nest : target.nests) {
    if (nest.site.isSequence)
      runs[spanOf(nest).begin].push_back(&nest);
    else
      nests[spanOf(nest).begin] = &nest;
    loopsByStart[source.statementAfter(nest.site.begin)] = spanOf(nest).begin;
  }
  for (const LoopDirective &directive : source.directives) {
    const size_t loop = loopAfter(directive.span.end);
    directives.emplace(loop, &directive);
    if (directive.isOff())
      turnedOff.push_back(nestAt(loop) ? spanOf(*nestAt(loop)) : source.statementAt(loop));
  }
  if (!options.lines)
    return;
  reach = spanOf(*options.lines);
  for (const Block &block : source.blocks)
    if (block.opening.overlaps(reach))
      reach.end = std::max(reach.end, loopAfter(block.opening.end) + 1);
  for (const Nest &nest : target.nests)
    if (!nest.site.isSequence && reach.overlaps({nest.site.begin, spanOf(nest).begin + 1}))
      reach.end = std::max(reach.end, nest.site.end);
}

void Outline::checkDirectives() const {
  for (const auto &[loop, directive] : directives) {
    const auto fail = [&, place = directive->span.begin](const std::string &message) {
      throw UserError(message, source.locate(place));
    };
    const std::string_view keyword = source.wordAt(loop);
    if (!directive->startsLine)
      fail("a `renest:` directive needs a line of its own, above its loop");
    if (directive->text.empty())
      fail("`renest:` must be followed by `off` or by steps");
    if (directiveAbove(loop) != directive)
      fail("this loop already has a `renest:` directive; put all its steps in one");
    if (!source.isForLoopAt(loop) && !nestAt(loop) &&
        !(directive->isOff() && (keyword == "while" || keyword == "do")))
      fail("this `renest:` directive does not stand directly above a `for` loop");
  }
}

ByteRange Outline::spanOf(const Nest &nest) const {
  const Location &loop = nest.site.where;
  return {source.lines.startOf(loop.line) + loop.column - 1, nest.site.end};
}

size_t Outline::loopAfter(size_t offset) const {
  const size_t statement = source.statementAfter(offset);
  const auto found = loopsByStart.find(statement);
  return found == loopsByStart.end() ? statement : found->second;
}

ByteRange Outline::spanOf(LineRange lines) const {
  return {source.lines.startOf(lines.first), source.lines.startOf(lines.last + 1)};
}

const Nest *Outline::nestAt(size_t loop) const {
  return nests.contains(loop) ? nests.at(loop) : nullptr;
}

std::vector<const Nest *> Outline::runsAt(size_t loop) const {
  return runs.contains(loop) ? runs.at(loop) : std::vector<const Nest *>();
}

bool Outline::isOff(size_t loop) const {
  return llvm::any_of(turnedOff, [&](ByteRange span) { return span.contains(loop); });
}

const LoopDirective *Outline::directiveAbove(size_t loop) const {
  return directives.contains(loop) ? directives.lower_bound(loop)->second : nullptr;
}

const LoopDirective *Outline::directiveInside(ByteRange span) const {
  const auto next = directives.upper_bound(span.begin);
  return next != directives.end() && next->first < span.end ? next->second : nullptr;
}

std::optional<std::string> Outline::configuredRecipe(const Site &site) const {
  const std::pair<const std::string, std::string> *best = nullptr;
  for (const auto &entry : target.config->recipes)
    if (namesFunction(entry.first, site) && (!best || entry.first.size() > best->first.size()))
      best = &entry;
  return best ? std::optional(best->second) : std::nullopt;
}

std::optional<GivenRecipe> Outline::recipeFor(const Nest &nest) const {
  if (options.recipe)
    return GivenRecipe{
        withPlainSpaces(*options.recipe),
        {{}, "--recipe applies to every nest that --function and --lines let through"}};
  if (const LoopDirective *directive = directiveAbove(spanOf(nest).begin))
    return GivenRecipe{directive->text,
                       {source.locate(directive->span.begin), "the steps are given here"}};
  if (const std::optional<std::string> steps = configuredRecipe(nest.site))
    return GivenRecipe{
        *steps,
        {{target.config->path}, "the steps for `" + nest.site.function + "` are given here"}};
  return std::nullopt;
}

std::string Outline::sourceHash(const Nest &nest, bool coversDeadArrays) const {
  std::vector<std::string> texts = nest.site.sourceTexts;
  const ByteRange span = spanOf(nest);
  for (const auto &[loop, directive] :
       llvm::make_range(directives.lower_bound(span.begin), directives.lower_bound(span.end)))
    texts.push_back((loop == span.begin ? "above " : "inside ") + directive->text);
  if (const std::optional<std::string> steps = configuredRecipe(nest.site);
      steps && !directiveAbove(span.begin))
    texts.push_back("above " + *steps);
  if (coversDeadArrays)
    for (const std::string &array : deadArraysOf(nest))
      texts.push_back("dead " + array);
  return fingerprint(texts);
}

bool Outline::passesFilters(ByteRange extent, const Nest *nest) const {
  const auto names = [&](const std::string &name) {
    return nest && namesFunction(name, nest->site);
  };
  const auto touches = [&](LineRange lines) { return spanOf(lines).overlaps(extent); };
  return (options.functions.empty() || llvm::any_of(options.functions, names)) &&
         (!target.changedLines || llvm::any_of(*target.changedLines, touches));
}

bool Outline::selects(const Nest &nest) const {
  const ByteRange span = spanOf(nest);
  const LoopDirective *directive = directiveAbove(span.begin);
  return reach.contains(span) &&
         passesFilters(
             {std::min(nest.site.begin, directive ? directive->span.begin : span.begin), span.end},
             &nest);
}

bool Outline::selectsBlock(ByteRange extent, const Nest *nest) const {
  return reach.overlaps(extent) && passesFilters(extent, nest);
}

Names deadArraysOf(const Nest &nest) {
  Names dead;
  for (const Region &region : nest.versions)
    for (const Statement &statement : region.statements)
      if (const Array &array = *region.findArray(statement.target.array);
          !array.isLiveAfter && array.origin != Array::Temporary &&
          !statement.target.subscripts.empty())
        dead.insert(identifierOf(array.name));
  return dead;
}

bool namesFunction(const std::string &name, const Site &site) {
  return name == site.function || name == "::" + site.qualifiedFunction ||
         ("::" + site.qualifiedFunction).ends_with("::" + name);
}

void requireSelection(const Targets &targets, const Options &options) {
  if (llvm::any_of(targets, [](const Target &target) { return target.error.has_value(); }) ||
      options.changedSince)
    return;
  for (const std::string &name : options.functions) {
    std::set<std::string> others;
    bool isFound = false;
    for (const Target &target : targets)
      for (const Nest &nest : target.nests) {
        isFound |= namesFunction(name, nest.site);
        others.insert(nest.site.function);
      }
    if (isFound)
      continue;
    std::vector<Note> notes;
    if (!others.empty())
      notes.push_back(
          {{},
           "the nearest name of a function with one is `" +
               std::ranges::min(others, {},
                                [&](llvm::StringRef other) { return other.edit_distance(name); }) +
               "`"});
    throw UserError("--function: no function named `" + name + "` has a `for` loop", {}, notes);
  }
  if (!options.lines && !options.recipe)
    return;
  for (const Target &target : targets) {
    if (!target.source)
      continue;
    const Outline outline(target, options);
    if (llvm::any_of(target.nests, [&](const Nest &nest) { return outline.selects(nest); }) ||
        llvm::any_of(target.source->blocks, [&](const Block &block) {
          return options.revert &&
                 outline.selectsBlock({block.opening.begin, block.opening.end + 1}, nullptr);
        }))
      return;
  }
  throw UserError(!options.lines
                      ? "--recipe: there is no `for` loop to apply it to"
                      : "--lines: no " +
                            std::string(options.revert ? "block" : "selected `for` loop") +
                            " starts in lines " + std::to_string(options.lines->first) + " to " +
                            std::to_string(options.lines->last));
}

} // namespace renest
