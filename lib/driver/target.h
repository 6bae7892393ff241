// The files of a run, and what each stage learns about them.
#pragma once

#include "driver/config.h"
#include "driver/finding.h"
#include "frontend/nest.h"
#include "rewrite/source_file.h"

#include <deque>
#include <set>

namespace renest {

/// A file that may be rewritten.
struct Target {
  /// A real path.
  std::string path;
  /// Named on the command line, rather than found in a folder.
  bool isNamed = false;
  const Config *config = nullptr;
  /// With `--changed-since`.
  std::optional<std::vector<LineRange>> changedLines;

  /// Absent if the run has no use for the file.
  std::optional<SourceFile> source;
  bool needsNests = false;
  /// It needs parsing, but no compile command reads it.
  bool isUnbuilt = false;
  /// Other files without which it cannot be parsed, because no database names them.
  std::vector<std::string> includers;
  std::set<std::string> dependencies;
  /// In source order, and each before those that it holds.
  std::vector<Nest> nests;
  std::vector<Finding> findings;

  /// Why it is not written.
  std::optional<Problem> error;
  std::string compilerMessages;

  TextEdits edits() const;
  /// Runs one stage, unless an earlier one failed. A failure becomes this file's error.
  void attempt(const std::function<void()> &stage);
};

/// In the order of their paths.
using Targets = std::deque<Target>;

bool isSourceName(const FilePath &path);

/// The files that the paths name or hold, each once. Throws UserError.
Targets findTargets(const Options &options, ConfigCache &configs);

/// Reads the file, and decides whether it has to be parsed.
void load(Target &target, const Options &options);

} // namespace renest
