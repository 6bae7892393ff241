#include "driver/changes.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/Regex.h"

#include <climits>

namespace renest {
namespace {

class Capture {
public:
  Capture() {
    if (const std::error_code error = llvm::sys::fs::createTemporaryFile("renest", "txt", path))
      throw UserError("cannot make a temporary file: " + error.message());
    remover.setFile(path);
  }

  std::string text() const { return llvm::StringRef(readFile(path.str().str())).rtrim('\n').str(); }

  llvm::SmallString<64> path;

private:
  llvm::FileRemover remover;
};

std::string git(const std::string &folder, const std::vector<llvm::StringRef> &arguments) {
  const llvm::ErrorOr<std::string> program = llvm::sys::findProgramByName("git");
  if (!program)
    throw UserError("--changed-since needs git, which is not installed");
  std::vector<llvm::StringRef> words = {"git", "--literal-pathspecs", "-C", folder};
  llvm::append_range(words, arguments);
  const Capture out;
  const Capture err;
  if (llvm::sys::ExecuteAndWait(*program, words, std::nullopt,
                                {llvm::StringRef(), out.path.str(), err.path.str()}) != 0)
    throw UserError(
        "--changed-since: `git " + llvm::join(arguments, " ") + "` failed: " +
        (err.text().empty() ? "the commits share no history; is the clone shallow?" : err.text()));
  return out.text();
}

std::set<std::string> filesIn(const std::string &root, const std::string &listing) {
  std::set<std::string> paths;
  for (const llvm::StringRef name : llvm::split(listing, '\0'))
    paths.insert(FilePath(root) / name.str());
  return paths;
}

std::vector<LineRange> linesChangedBy(const std::string &patch) {
  static const llvm::Regex header("^@@ -[0-9,]+ \\+([0-9]+)(,([0-9]+))? @@");
  std::vector<LineRange> ranges;
  llvm::SmallVector<llvm::StringRef> parts;
  for (const llvm::StringRef line : llvm::split(patch, '\n')) {
    if (!header.match(line, &parts))
      continue;
    unsigned first = 0;
    unsigned count = 1;
    llvm::to_integer(parts[1], first, 10);
    llvm::to_integer(parts[3], count, 10);
    // A deletion touches the lines on both sides of it.
    ranges.push_back({first, count == 0 ? first + 1 : first + count - 1});
  }
  return ranges;
}

} // namespace

void markChanges(Targets &targets, const std::string &reference) {
  if (targets.empty())
    return;
  const std::string root =
      realPath(git(FilePath(targets.front().path).parent_path(), {"rev-parse", "--show-toplevel"}));
  const std::string base = git(root, {"merge-base", "--end-of-options", reference, "HEAD"});
  const std::set<std::string> changed =
      filesIn(root, git(root, {"diff", "--name-only", "-z", base, "--"}));
  const std::set<std::string> untracked =
      filesIn(root, git(root, {"ls-files", "--others", "--exclude-standard", "-z"}));
  for (Target &target : targets) {
    target.changedLines.emplace();
    if (untracked.contains(target.path))
      target.changedLines->push_back({1, UINT_MAX - 1});
    else if (changed.contains(target.path))
      target.changedLines =
          linesChangedBy(git(root, {"diff", "-U0", "--inter-hunk-context=0", "--text", "--no-color",
                                    "--no-ext-diff", "--no-textconv", base, "--", target.path}));
  }
}

} // namespace renest
