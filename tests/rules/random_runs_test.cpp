// Random runs of passes, folded and fused by the planner. `--gtest_random_seed=N` picks others.
#include "tests/random/dice.h"
#include "tests/rules/cases.h"

#include <gtest/gtest.h>

namespace renest::test {
namespace {

class RunMaker : Dice {
public:
  using Dice::Dice;

  Function make() {
    isMatrix_ = chance(50);
    stored_ = {};
    std::string passes;
    for (int count = between(2, 4); count > 0; --count)
      passes += pass(count == 1);
    if (chance(15))
      passes = "  for (int step = 0; step < 2; step++) {\n" + passes + "  }\n";
    const std::string length = isMatrix_ ? "[74 * 74]" : "[80]";
    return overDoubles("\n  double t" + length + " = {0}, u" + length +
                       " = {0};\n  double r[80] = {0};\n" + "  (void)t, (void)u, (void)r;\n" +
                       passes + (chance(15) ? "  out[0] = t[2];\n" : ""));
  }

private:
  std::string element(const std::string &array) {
    const bool isUsual = !chance(20);
    if (!isMatrix_)
      return array + (isUsual ? "[i]" : pick({"[i + 1]", "[n - i]", "[1]"}));
    if (isFlat_)
      return (array == "r" ? "t" : array) + "[i]";
    if (array == "r")
      return isUsual ? "r[i]" : "r[j]";
    const std::string row = array == "c" || array == "d" ? "ld" : "m";
    return array + (isUsual ? "[i * " + row + " + j]"
                            : pick({"[j * n + i]", "[j]", "[i * " + row + " + m - 1 - j]"}));
  }

  std::string operand() {
    return element(stored_.empty() || chance(25) ? pick({"a", "c", "c", "d"}) : pick(stored_));
  }

  std::string pass(bool isLast) {
    isFlat_ = isMatrix_ && chance(20);
    const std::string rows = "for (int i = 0; i < n; i++)\n    ";
    const std::string columns = "for (int j = 0; j < m; j++)\n    ";
    std::string loops = chance(25) ? columns + rows : rows + columns;
    if (isFlat_)
      loops = "for (int i = 0; i < n * m; i++)\n    ";
    else if (!isMatrix_)
      loops =
          !chance(25)
              ? rows
              : pick({"for (int i = n - 1; i >= 0; i--)\n    ", "for (int i = 1; i < n; i++)\n    ",
                      "for (int i = 0; i < n && i < m; i++)\n    "});
    const std::string first = operand();
    const std::string second = operand();
    const std::string array = isLast ? pick({"a", "b"}) : pick({"t", "t", "u", "u", "r", "a", "b"});
    const std::string target = element(array);
    stored_.push_back(array);
    return "  " + loops +
           pick({target + " = 7", target + " = " + first, target + " = " + first,
                 target + " = " + first + " * 1", target + " = " + first + " - 2 * " + second,
                 target + " += " + first, "if (" + first + " > 0) " + target + " = " + second,
                 "{ double v = " + first + "; " + target + " = v * v; }"}) +
           ";\n";
  }

  bool isMatrix_ = false;
  bool isFlat_ = false;
  std::vector<std::string> stored_;
};

TEST(RandomRuns, KeepTheirResults) {
  constexpr int count = 40;
  RunMaker maker(GTEST_FLAG_GET(random_seed));
  std::vector<Function> functions;
  std::string file = prelude;
  for (int at = 0; at < count; ++at)
    file += functions.emplace_back(maker.make()).text("f" + std::to_string(at));
  const Folder folder;
  folder.write("runs.c", file);
  std::vector<Rewrite> rewrites;
  size_t original = 0;
  for (const std::string &body :
       bodiesIn(folder.outputOf({renestProgram(), "--ignore-cost", "runs.c"}))) {
    if (body.find(": end") != std::string::npos)
      rewrites.push_back({original, body});
    ++original;
  }
  EXPECT_GE(rewrites.size(), count / 5);
  const std::vector<Verdict> verdicts = compare(functions, rewrites, {".c", Compiler::Clang});
  for (size_t at = 0; at < verdicts.size(); ++at)
    EXPECT_EQ(verdicts[at].problem, "") << rewrites[at].body;
}

} // namespace
} // namespace renest::test
