#include "driver/target.h"

#include "support/bug.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/ConvertUTF.h"

namespace renest {
namespace {

namespace fs = std::filesystem;

bool isHeaderName(const FilePath &path) {
  return llvm::is_contained(
      {".h", ".hh", ".hpp", ".hxx", ".h++", ".H", ".inc", ".inl", ".ipp", ".tcc", ".tpp", ".txx"},
      path.extension().string());
}

bool isFolder(const FilePath &path) {
  std::error_code ignored; // reading it reports the cause
  return fs::is_directory(path, ignored);
}

bool isBuildFolder(const FilePath &folder) {
  std::error_code ignored;
  return (fs::exists(folder / "CMakeCache.txt", ignored) &&
          !fs::exists(folder / "CMakeLists.txt", ignored)) ||
         fs::exists(folder / "meson-private", ignored);
}

using Found = std::map<std::string, Target>;

/// Links are passed over: what they lead to is found anyway, or is not the project's.
void walk(const FilePath &folder, Found &found, ConfigCache &configs) {
  const Config &config = configs.forFolder(folder);
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    const FilePath &path = entry->path();
    if (path.filename().string().starts_with('.') || entry->is_symlink())
      continue;
    if (entry->is_directory() && !isBuildFolder(path) && !config.excludes(path))
      walk(path, found, configs);
    else if (entry->is_regular_file() && (isSourceName(path) || isHeaderName(path)))
      found[path].config = &config;
  }
  if (error) {
    found[folder].config = &config;
    found[folder].error.emplace("cannot read `" + shownPath(folder) + "`: " + error.message());
  }
}

bool needsNests(const Target &target, const Options &options) {
  const SourceFile &source = *target.source;
  if (!target.config->admits(target.path) || (target.changedLines && target.changedLines->empty()))
    return false;
  if (options.revert)
    return !options.functions.empty() && source.hasForLoop();
  if (!source.blocks.empty() || !source.directives.empty())
    return true;
  if (options.mode == Mode::CheckStale && options.functions.empty() && !options.lines)
    return false;
  // A file that is given alone is told if it does not compile. In a build, the compiler tells it.
  return source.hasForLoop() || (target.isNamed && options.paths.size() == 1 &&
                                 options.depfile.empty() && !isHeaderName(target.path));
}

} // namespace

TextEdits Target::edits() const {
  TextEdits all;
  for (const Finding &finding : findings)
    llvm::append_range(all, llvm::concat<const TextEdit>(finding.removal, finding.insertion));
  return all;
}

void Target::attempt(const std::function<void()> &stage) {
  if (error)
    return;
  try {
    containCrashes(stage);
  } catch (const Problem &problem) {
    error = problem;
  } catch (const std::exception &bug) {
    error = bugReport(bug.what());
    error->where.file = path;
  }
  if (error)
    findings.clear();
}

bool isSourceName(const FilePath &path) {
  return llvm::is_contained({".c", ".cc", ".cpp", ".cxx", ".c++", ".C", ".cp"},
                            path.extension().string());
}

Targets findTargets(const Options &options, ConfigCache &configs) {
  Found found;
  for (const std::string &given : options.paths) {
    const FilePath path = realPath(given);
    if (isFolder(path)) {
      walk(path, found, configs);
    } else {
      found[path].isNamed = true;
      found[path].config = &configs.forFolder(path.parent_path());
    }
  }
  if (options.paths.size() > 1 || isFolder(options.paths.front())) {
    if (options.mode == Mode::Print && options.writes())
      throw UserError("only one file can be printed or written with -o; for a folder or several "
                      "files, use -i, --diff, --check or --report");
    if (options.lines)
      throw UserError("--lines needs exactly one file");
  }
  Targets targets;
  for (auto &[path, target] : found) {
    target.path = path;
    // An excluded file is still printed, or copied by a build, as it is.
    if (target.config->admits(path) || (target.isNamed && options.mode == Mode::Print))
      targets.push_back(std::move(target));
  }
  return targets;
}

void load(Target &target, const Options &options) {
  const SourceFile &source = target.source.emplace(target.path, readFile(target.path));
  if (target.isNamed && llvm::hasUTF16ByteOrderMark({source.text.data(), source.text.size()}))
    throw UserError("the file is in UTF-16, which gcc and clang do not read; save it as UTF-8",
                    {target.path});
  target.needsNests = needsNests(target, options);
  if (!target.needsNests && !target.isNamed && source.blocks.empty())
    target.source.reset();
}

} // namespace renest
