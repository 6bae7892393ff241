#include "driver/parsing.h"

#include "driver/jobs.h"
#include "support/bug.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace renest {
namespace {

struct Parsed {
  ParseResult result;
  std::vector<Nest> nests;
  std::optional<Problem> bug;
};

ParseRequest requestWithoutBlocks(const Compilation &unit) {
  ParseRequest request = unit.command;
  for (const Target *target : unit.targets)
    request.overlays[target->path] = target->source->clean;
  return request;
}

Parsed parse(const Compilation &unit) {
  ParseRequest request = requestWithoutBlocks(unit);
  request.wantsFile = [&](const std::string &path) { return request.overlays.contains(path); };
  request.offersEveryPair = true;
  Parsed parsed;
  try {
    containCrashes([&] {
      parsed.result = findNests(request, [&](const Nest &nest) {
        parsed.nests.push_back(nest);
        return Next::OfferInner;
      });
    });
  } catch (const std::exception &bug) {
    parsed.bug = bugReport(bug.what());
  }
  return parsed;
}

void fail(Target &target, const Compilation &unit, const Parsed &parsed) {
  const std::string compiled = realPath(FilePath(unit.command.directory) / unit.command.file);
  target.compilerMessages = parsed.result.diagnostics;
  target.error = parsed.bug.value_or(
      Problem(compiled == target.path ? "left as it is, because it does not compile"
                                      : "left as it is, because `" + shownPath(compiled) +
                                            "`, which may include it, does not compile"));
  target.error->where = {target.path};
  const bool hasNoFlags = unit.command.command.size() == 1;
  if (hasNoFlags && !parsed.bug && compiled == target.path)
    target.error->notes.push_back({{target.path},
                                   "no compiler flags were found; give them last, as in "
                                   "`-- -Iinclude`, or name a compile_commands.json with -p"});
}

struct OuterFirst {
  bool operator()(ByteRange a, ByteRange b) const {
    return std::pair(a.begin, b.end) < std::pair(b.begin, a.end);
  }
};

struct NewCode {
  const Target *target;
  Finding *finding;
};

/// Clang's errors, without their places, with just this new code in place. Old blocks stay out, so
/// that a fault in one of them is not laid on the new.
std::vector<std::string> errorsWith(const Compilation &unit, llvm::ArrayRef<NewCode> additions) {
  ParseRequest request = requestWithoutBlocks(unit);
  request.withBlocks = true;
  request.colour = false;
  std::map<std::string, TextEdits> edits;
  for (const NewCode &addition : additions)
    llvm::append_range(edits[addition.target->path], addition.finding->insertion);
  for (auto &[path, text] : request.overlays)
    text = applyEdits(text, edits[path]);
  std::string diagnostics;
  try {
    containCrashes([&] { diagnostics = checkSyntax(request).diagnostics; });
  } catch (const std::logic_error &crash) {
    return {std::string("Clang ") + crash.what()};
  }
  std::vector<std::string> errors;
  for (const llvm::StringRef line : llvm::split(diagnostics, '\n'))
    if (!line.starts_with(" ") && line.contains("error: ")) // quoted source is indented
      errors.push_back(line.split("error: ").second.str());
  return errors;
}

using Faults = std::vector<std::pair<Finding *, std::string>>;

/// Halves the additions until those that do not compile are found. This parse is as strict as
/// Clang, and the first was as lenient as gcc, so the file may have errors of its `own`.
Faults faultsAmong(const Compilation &unit, llvm::ArrayRef<NewCode> additions,
                   std::optional<std::vector<std::string>> own = {}) {
  std::vector<std::string> errors;
  if (!additions.empty())
    errors = errorsWith(unit, additions);
  if (!errors.empty() && !own)
    own = errorsWith(unit, {});
  std::erase_if(errors, [&](const std::string &error) { return llvm::is_contained(*own, error); });
  if (errors.empty())
    return {};
  Faults faults;
  if (additions.size() > 1)
    for (const auto half :
         {additions.take_front(additions.size() / 2), additions.drop_front(additions.size() / 2)})
      llvm::append_range(faults, faultsAmong(unit, half, own));
  if (faults.empty())
    for (const NewCode &addition : additions)
      faults.emplace_back(addition.finding, errors.front());
  return faults;
}

} // namespace

void collectNests(const std::vector<Compilation> &units, Targets &targets, const Options &options) {
  std::vector<Parsed> all(units.size());
  runJobs("parsing", units.size(), options,
          [&](size_t index) { all[index] = parse(units[index]); });

  std::map<std::string, std::map<ByteRange, std::vector<Nest>, OuterFirst>> views;
  std::set<const Target *> read;
  for (auto [unit, parsed] : llvm::zip(units, all)) {
    for (Target *target : unit.targets) {
      if (!parsed.result.compiled && !target->error)
        fail(*target, unit, parsed);
      if (llvm::is_contained(parsed.result.dependencies, target->path))
        read.insert(target);
      if (!options.depfile.empty())
        target->dependencies.insert(parsed.result.dependencies.begin(),
                                    parsed.result.dependencies.end());
    }
    for (Nest &nest : parsed.nests)
      views[nest.site.where.file][{nest.site.begin, nest.site.end}].push_back(std::move(nest));
  }
  for (Target &target : targets)
    target.attempt([&] {
      target.isUnbuilt = target.needsNests && !read.contains(&target);
      for (auto &[span, nests] : views[target.path])
        target.nests.push_back(mergeNests(nests));
    });
}

void checkNewCode(const std::vector<Compilation> &units, const Options &options) {
  std::vector<Faults> all(units.size());
  runJobs("checking", units.size(), options, [&](size_t index) {
    std::vector<NewCode> additions;
    for (Target *target : units[index].targets)
      for (Finding &finding : target->findings)
        if (!finding.insertion.empty())
          additions.push_back({target, &finding});
    all[index] = faultsAmong(units[index], additions);
  });
  for (const Faults &faults : all)
    for (const auto &[finding, error] : faults)
      finding->failWith("the generated code does not compile: " + error);
}

} // namespace renest
