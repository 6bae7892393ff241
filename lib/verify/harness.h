// Builds the programs that run one nest and its blocks, and reads what they say.
#pragma once

#include "verify/harness_tables.h"
#include "verify/verdict.h"
#include "verify/workshop.h"

namespace renest {

class Harness {
public:
  /// A harness on disk, for one block.
  struct Program {
    std::string path;
    std::string tables;
  };

  /// `unit` is the command that compiles the nest. Throws Refusal, as do all but `verify`.
  Harness(Workshop &workshop, const ParseRequest &unit, const Subject &subject, Sizes sizes);

  /// The subjects here and below differ from the first only in their blocks.
  /// It also times the block, unless `time` has been called.
  Verdict verify(const Subject &subject);
  /// Finds sizes to time at, and times both versions there.
  Timing time(const Subject &subject, const Program &timed);
  Program buildTimed(const Subject &subject) { return build(subject, Build::Timed); }
  /// The block's time at the sizes that `time` found. Nothing unless it takes the fast path.
  std::optional<double> race(const Program &timed, std::chrono::seconds limit);

private:
  enum class Build : uint8_t {
    Traced, ///< unoptimized, with every access and undefined operation seen
    Exact,  ///< the user's flags, but for those that change rounding
    Timed,  ///< the user's flags
  };
  /// The lines that a run printed, by their first word.
  struct Answer : std::map<std::string, Words> {
    Words all(const std::string &tag) const;
    std::string text(const std::string &tag) const;
    double number(const std::string &tag) const;
  };

  Words flagsFor(Build build, const Subject &subject) const;
  Program build(const Subject &subject, Build build);
  Answer ask(const Program &program, const char *task, const Words &inputs, bool isTraced,
             std::chrono::seconds limit = std::chrono::minutes(5));
  Timing timeAt(const Program &timed, const Words &ladder);
  /// Its kind is never Verified.
  Verdict compareAll(const Program &program, const Words &inputs, bool isTraced);
  void compareLarge(const Program &traced, const Program &exact, Verdict &verdict);

  Workshop &workshop;
  const std::string directory;
  const Sizes sizes;
  inputs::Context context;
  /// The compiler and the user's flags.
  Words command;
  const Workshop::Compiler *compiler = nullptr;
  /// Which instantiation is asked.
  int entry = 0;
  int timedEntry = 0;
  std::string timedInput;
  /// The same sizes with other data.
  Words otherLargeInputs;
};

} // namespace renest
