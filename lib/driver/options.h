// What the user asked for on the command line.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace renest {

enum class Mode : uint8_t {
  Print, ///< one file, to standard output or to `output`
  InPlace,
  Diff,
  Check,
  CheckStale,
};

enum class ReportFormat : uint8_t { None, Text, Json, Sarif };

/// Both ends are included.
struct LineRange {
  unsigned first = 0;
  unsigned last = 0;
};

/// Settings that flags and `.renest.yaml` can both give.
struct Tuning {
  std::optional<int64_t> l1Bytes;
  std::optional<int64_t> l2Bytes;
  std::optional<int64_t> vectorRegisters;
  std::optional<bool> ignoreCost;
  std::optional<bool> parallel;
  std::optional<bool> reassociate;
  std::optional<bool> blas;
  std::optional<int64_t> scratchBytes;
};

struct Options {
  std::vector<std::string> paths;
  Mode mode = Mode::Print;
  std::string output;

  /// What follows `--`, if that was given.
  std::optional<std::vector<std::string>> compilerFlags;
  std::string database;

  std::vector<std::string> functions;
  std::optional<LineRange> lines;
  std::optional<std::string> changedSince;

  std::optional<std::string> recipe;
  Tuning tuning;
  bool revert = false;
  bool refresh = false;
  bool replace = false;

  bool verify = false;
  bool tune = false;
  /// To time at, by name.
  std::map<std::string, int64_t> sizes;
  /// For all the tuning of a run.
  int64_t budgetSeconds = 60;

  ReportFormat report = ReportFormat::None;
  std::string reportFile;
  std::string fixesFile;
  std::string depfile;
  bool lineDirectives = false;
  bool quiet = false;
  /// 0 for all cores.
  unsigned jobs = 0;

  /// The arguments that a command must repeat to mend what a check finds.
  std::vector<std::string> repeatedArguments;
  std::string version;
  bool colour = false;
  bool showsProgress = false;

  bool isCheck() const { return mode == Mode::Check || mode == Mode::CheckStale; }
  bool printsReport() const { return report != ReportFormat::None && reportFile.empty(); }
  /// Whether the rewritten source goes anywhere: to a file, into a patch or to standard output.
  bool writes() const {
    return !isCheck() && (mode != Mode::Print || !output.empty() || !(printsReport() || verify));
  }
};

} // namespace renest
