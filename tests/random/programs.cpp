// programs_test COUNT SEED: has renest rewrite that many random programs as its planner sees fit,
// and compares each with its original. Each batch is one file, and follows from its own seed
// alone: SEED, SEED + 1, ...
#include "tests/random/nests.h"
#include "tests/random/setting.h"
#include "tests/random/tally.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/JSON.h"

#include <iostream>
#include <regex>

namespace renest::test {
namespace {

constexpr int programsInBatch = 200;
const std::string separator = "// ----\n";

/// The period has no factor in common with those of `buildFor`.
Command optionsFor(uint64_t seed) {
  const uint64_t turn = seed % 11;
  return (turn % 3 != 2 ? Command{"--ignore-cost"} : Command{}) +
         (turn % 4 == 2 ? Command{"--parallel"} : Command{}) +
         (turn % 5 == 4 ? Command{"--scratch", "1000000"} : Command{});
}

/// Makes the original of each block report that it ran. A `switch` can stand before any statement.
std::string withProbes(const std::string &text) {
  static const std::regex reminder("#endif // renest: after.*\n");
  return std::regex_replace(text, reminder, "$&switch (" + fallbackProbe + ") default:\n");
}

class Batch {
public:
  Batch(uint64_t seed, int count, Tally &tally)
      : seed_(seed), build_(buildFor(seed)), tally_(tally) {
    build_.declarations = settingDeclarations;
    build_.flags.emplace_back("-fno-strict-aliasing"); // arrays of structs overlap by one field
    Dice dice(seed);
    for (int i = 0; i < count; ++i)
      programs_.push_back(
          {randomProgram(dice, build_.extension == ".cpp", "_" + std::to_string(i))});
  }

  void run() {
    try {
      rewrite();
      compareAll();
    } catch (const std::exception &error) {
      tally_.fail(error.what(), heading());
    }
  }

private:
  struct Program {
    Function function;
    std::string rewritten;
    std::string recipes;
  };

  std::string heading() const {
    return "// seed " + std::to_string(seed_) + ": renest " + llvm::join(optionsFor(seed_), " ") +
           "; " + compilerFor(build_.extension, build_.compiler)[0] + " " +
           llvm::join(build_.flags, " ") + "\n";
  }

  void fail(const std::string &problem, const Program &program) {
    tally_.fail(problem, heading() + "// " + program.recipes + "\n" + program.function.above +
                             program.function.text("f"));
  }

  void rewrite() {
    std::string source = "#include \"shared.h\"\n";
    for (size_t i = 0; i < programs_.size(); ++i) {
      const Function &function = programs_[i].function;
      programAtLine_[std::ranges::count(source, '\n') + 1] = &programs_[i];
      source += separator + function.above + separator + function.text("f" + std::to_string(i));
    }
    const Folder folder;
    const std::string file = "programs" + build_.extension;
    folder.write("shared.h", prelude + build_.declarations);
    folder.write(file, source);
    const Command command = {"timeout", "900", renestProgram(), "-q",
                             "-i",      file,  "--report",      "json"};
    readReport(folder.outputOf(command + optionsFor(seed_) + Command{"--"}));

    const std::string result = folder.read(file);
    llvm::SmallVector<llvm::StringRef> parts;
    llvm::StringRef(result).split(parts, separator);
    for (size_t i = 0; i < programs_.size(); ++i)
      programs_[i].rewritten = parts[2 * i + 1].str();
  }

  void readReport(const std::string &text) {
    const llvm::json::Value report = llvm::cantFail(llvm::json::parse(text));
    const llvm::json::Object &file =
        *report.getAsObject()->getArray("files")->front().getAsObject();
    for (const llvm::json::Value &value : *file.getArray("nests")) {
      const llvm::json::Object &nest = *value.getAsObject();
      Program &program = *std::prev(programAtLine_.upper_bound(*nest.getInteger("line")))->second;
      const std::string message = nest.getString("message")->str();
      if (nest.getString("status") == "failed")
        fail(message, program);
      else if (nest.getString("status") == "rewritten")
        program.recipes += nest.getString("recipe")->str() + "; ";
      else
        tally_.noteReason(message);
    }
  }

  void compareAll() {
    std::vector<const Program *> changed;
    std::vector<Function> originals;
    std::vector<Rewrite> rewrites;
    for (const Program &program : programs_) {
      tally_.count(program.recipes,
                   program.recipes.empty() ? &Tally::Counts::unfit : &Tally::Counts::accepted);
      if (program.recipes.empty())
        continue;
      changed.push_back(&program);
      rewrites.push_back({originals.size(), program.function.body, withProbes(program.rewritten)});
      originals.push_back(program.function);
    }
    const std::vector<Verdict> verdicts = compare(originals, rewrites, build_);
    for (size_t i = 0; i < verdicts.size(); ++i) {
      if (!verdicts[i].problem.empty())
        fail(verdicts[i].problem, *changed[i]);
      if (verdicts[i].fastCalls > 0)
        tally_.count(changed[i]->recipes, &Tally::Counts::ranFast);
    }
  }

  uint64_t seed_;
  Build build_;
  Tally &tally_;
  std::vector<Program> programs_;
  std::map<int64_t, Program *> programAtLine_;
};

} // namespace
} // namespace renest::test

int main(int argc, char **argv) {
  using namespace renest::test;
  int count = 0;
  uint64_t seed = 0;
  if (argc != 3 || !llvm::to_integer(argv[1], count) || !llvm::to_integer(argv[2], seed)) {
    std::cerr << "usage: programs_test COUNT SEED\n";
    return 2;
  }

  Tally tally;
  for (int left = count; left > 0; left -= programsInBatch)
    Batch(seed++, std::min(left, programsInBatch), tally).run();
  if (10 * tally.total().ranFast < count)
    tally.fail("too few programs were seen to run new code", "");
  tally.print(std::cout);
  return tally.hasFailed() ? 1 : 0;
}
