#include "driver/wording.h"

#include "rewrite/permission_flags.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <array>

namespace renest {
namespace {

std::string forShell(const std::string &word) {
  const auto isPlain = [](char c) {
    return llvm::isAlnum(c) || llvm::StringRef("-_./=:+,@").contains(c);
  };
  if (!word.empty() && llvm::all_of(word, isPlain))
    return word;
  return "'" + llvm::join(llvm::split(word, '\''), R"('\'')") + "'";
}

std::string counted(size_t count, const std::string &noun) {
  return std::to_string(count) + " " + noun + (count == 1 ? "" : "s");
}

/// " with --reassociate (changes rounding)", or what a new block no longer uses.
std::string permissionsOf(const Finding &finding) {
  std::string text;
  if (finding.uses != Permissions())
    text = " with " + llvm::join(flagsOf(finding.uses), " ");
  if (const std::string consequences = consequencesOf(finding.uses); !consequences.empty())
    text += " (" + consequences + ")";
  if (const Permissions lost = beyond(finding.used, finding.uses); lost != Permissions())
    text += ", no longer with " + llvm::join(flagsOf(lost), " ");
  return text;
}

std::string withVariants(const std::string &name, const std::vector<std::string> &variants) {
  return variants.empty() ? name : name + " (" + llvm::join(variants, ", ") + ")";
}

} // namespace

const char *nameOf(Finding::Status status) {
  static constexpr std::array names = {"rewritten", "kept",    "unchecked",  "stale",
                                       "edited",    "removed", "left-alone", "failed"};
  return names.at(status);
}

std::string describe(const Finding &finding, const Options &options, bool withRecipe) {
  const std::string steps =
      permissionsOf(finding) + (finding.recipe.empty() || !withRecipe ? "" : ": " + finding.recipe);
  const std::string reason = finding.reason ? std::string(": ") + finding.reason->what() : "";
  switch (finding.status) {
  case Finding::Rewritten:
    return (!options.writes() ? "this nest could be faster" : "rewritten") + steps;
  case Finding::Kept:
    return "block kept" + steps;
  case Finding::Unchecked:
    return "block kept, but not checked" + reason;
  case Finding::Stale:
    if (!options.writes())
      return "the block above is stale: it was generated from other source";
    return finding.insertion.empty() ? "stale block removed" + reason
                                     : "stale block regenerated" + steps;
  case Finding::Edited:
    return "the block above was edited by hand; --refresh overwrites it";
  case Finding::Removed:
    return (!options.writes() ? "the block above would be removed" : "block removed") + reason;
  case Finding::LeftAlone:
  case Finding::Failed:
    break;
  }
  return "left alone" + reason;
}

std::string describe(const Operation &operation) {
  return withVariants(operation.name, operation.variants);
}

std::string describe(const NamedStage &stage) {
  const std::string inputs =
      llvm::join(llvm::map_range(llvm::drop_end(stage.maps), std::mem_fn(&IndexingMap::str)), ", ");
  const auto typed = [](const LoopType &each) { return each.loop + " " + each.type; };
  return stage.statement + " " + withVariants(stage.name, stage.variants) + ": " + inputs +
         (inputs.empty() ? "-> " : " -> ") + stage.maps.back().str() +
         (stage.loops.empty() ? "" : "; ") + llvm::join(llvm::map_range(stage.loops, typed), ", ");
}

std::string mendingCommand(const Finding &finding, const Target &target, const Options &options) {
  std::vector<std::string> words = {"renest", "-i"};
  llvm::append_range(words, options.repeatedArguments);
  if (finding.status == Finding::Edited) {
    words.emplace_back("--refresh");
    // `--refresh` forgets what the block used.
    llvm::append_range(words,
                       flagsOf(beyond(target.config->permissions(options.tuning, finding.used),
                                      target.config->permissions(options.tuning))));
    if (!finding.function.empty() && options.functions.empty())
      words.insert(words.end(), {"--function", finding.function});
  }
  for (const std::string &path :
       llvm::concat<const std::string>(llvm::ArrayRef(target.path), target.includers))
    words.push_back((shownPath(path).starts_with('-') ? "./" : "") + shownPath(path));
  if (options.compilerFlags) {
    words.emplace_back("--");
    llvm::append_range(words, *options.compilerFlags);
  }
  return llvm::join(llvm::map_range(words, forShell), " ");
}

std::string summarize(const Targets &targets, const Options &options) {
  std::map<Finding::Status, size_t> counts;
  for (const Target &target : targets)
    for (const Finding &finding : target.findings)
      ++counts[finding.status == Finding::Failed ? Finding::LeftAlone : finding.status];
  std::vector<std::string> parts;
  const auto add = [&](size_t count, const std::string &noun, const std::string &rest) {
    if (count > 0)
      parts.push_back(counted(count, noun) + rest);
  };
  add(counts[Finding::Rewritten], "nest", !options.writes() ? " could be faster" : " rewritten");
  add(counts[Finding::Stale], "stale block", !options.writes() ? "" : " regenerated or removed");
  add(counts[Finding::Edited], "edited block", "");
  add(counts[Finding::Removed], "block", !options.writes() ? " to remove" : " removed");
  add(counts[Finding::Kept], "block", " kept");
  add(counts[Finding::Unchecked], "block", " not checked");
  add(counts[Finding::LeftAlone], "nest",
      options.report == ReportFormat::None && (options.mode != Mode::Print || !options.writes())
          ? " left alone (--report text says why)"
          : " left alone");
  add(llvm::count_if(targets, [](const Target &target) { return target.isUnbuilt; }), "file",
      " that no compile command reads");
  add(llvm::count_if(targets, [](const Target &target) { return target.error.has_value(); }),
      "file", " failed");
  return counted(targets.size(), "file") + ": " +
         (parts.empty() ? "nothing to do" : llvm::join(parts, ", "));
}

} // namespace renest
