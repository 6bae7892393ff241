#include "tests/algebra/convolutions.h"
#include "tests/support/compile.h"

#include <gmock/gmock.h>

#include <regex>
#include <sstream>

namespace renest::test {
namespace {

using testing::HasSubstr;
using testing::Not;

/// In units of epsilon * 3 * sqrt(channels), for elements within -1 and 1: see docs/winograd.md.
constexpr double boundOfTwo = 8;
constexpr double boundOfFour = 80;

std::string function(const std::string &name, const std::string &type, const std::string &body) {
  return std::regex_replace("void " + name + parameters + " {" + body + "}\n",
                            std::regex(R"(\bT\b)"), type);
}

std::string replaced(std::string text, const std::string &from, const std::string &to) {
  return text.replace(text.find(from), from.size(), to);
}

struct Trial {
  Spelling spelling;
  std::string recipe;
  std::string type = "float";
  std::string extension = ".c";
  Compiler compiler = Compiler::Gcc;
  Command options;
  Command flags = {"-march=native"};
};

void expectWithin(double bound, const Trial &trial) {
  const Folder folder;
  const std::string &body = trial.spelling.body;
  const std::string nest = "nest" + trial.extension;
  folder.write(nest, function("rewritten", trial.type, body));
  const std::string rewritten = folder.outputOf(
      Command{renestProgram(), "--reassociate", "--recipe", trial.recipe, nest} + trial.options);
  EXPECT_THAT(rewritten, HasSubstr("changes rounding"));
  EXPECT_LT(std::ranges::count(rewritten, '\n'), 300);
  folder.write("functions.h", "#include <float.h>\n" + rewritten +
                                  function("original", trial.type, body) +
                                  function("exact", "long double", body));
  const std::string main = "main" + trial.extension;
  folder.write(main, readFile(sourceRoot() / "tests/algebra/programs/convolve.c"));
  const Command flags = {"-O0",
                         "-Wno-unused-parameter",
                         "-Wshadow",
                         "-DELEMENT=" + trial.type,
                         trial.type == "float" ? "-DEPSILON=FLT_EPSILON" : "-DEPSILON=DBL_EPSILON",
                         trial.spelling.isPadded ? "-DIS_PADDED=1" : "-DIS_PADDED=0",
                         trial.spelling.hasChannelsLast ? "-DHAS_CHANNELS_LAST=1"
                                                        : "-DHAS_CHANNELS_LAST=0"};
  std::istringstream printed(
      compileAndRun(folder, main, trial.compiler, sanitizers() + flags + trial.flags));
  double error = 0;
  int skipped = 0;
  ASSERT_TRUE(printed >> error >> skipped) << printed.str();
  EXPECT_LT(error, bound);
  EXPECT_EQ(skipped, 0);
}

TEST(Winograd, RunTimeWindowStrideAndMargin) {
  expectWithin(boundOfFour, {runTimeWindow, "winograd(4)"});
}

TEST(Winograd, ValidBatchOfDoubles) {
  expectWithin(boundOfTwo, {validBatch, "winograd(2)", "double", ".cpp", Compiler::Clang, {}, {}});
}

TEST(Winograd, ChannelsLastWithActivationOnTheHeap) {
  expectWithin(
      boundOfFour,
      {channelsLast, "winograd(4)", "float", ".cpp", Compiler::Gcc, {"--scratch=1000000"}});
}

TEST(Winograd, FlippedFilterWithTwoSums) {
  expectWithin(boundOfFour, {flippedWithTwoSums, "winograd(4)", "double", ".c", Compiler::Clang});
}

// Compilers split vectors that are wider than the target's, so this runs anywhere.
TEST(Winograd, LoopsOverPixelsInTheWidestVectors) {
  expectWithin(
      boundOfFour,
      {loopsOverPixels, "winograd(4)", "float", ".c", Compiler::Clang, {}, {"-D__AVX512F__"}});
}

TEST(Winograd, ClampedWindowOnThreads) {
  expectWithin(boundOfTwo, {clampedWindow,
                            "strip_mine(f:8) parallel(f_tile) winograd(2)",
                            "float",
                            ".c",
                            Compiler::Gcc,
                            {"--scratch=1000000"},
                            {"-fopenmp"}});
}

Finished rewrite(const std::string &body, const Command &options,
                 const std::string &type = "float") {
  const Folder folder;
  folder.write("nest.c", function("f", type, body));
  return folder.renest(options + Command{"nest.c"});
}

void expectRefused(const std::string &body, const std::string &why,
                   const std::string &recipe = "winograd(4)", const std::string &type = "float") {
  const Finished finished = rewrite(body, {"--reassociate", "--recipe", recipe}, type);
  EXPECT_EQ(finished.status, 2) << body;
  EXPECT_THAT(finished.err, HasSubstr(why)) << body;
}

TEST(Winograd, NeedsPermission) {
  const Finished finished = rewrite(validBatch.body, {"--recipe", "winograd(4)"});
  EXPECT_EQ(finished.status, 2);
  EXPECT_THAT(finished.err, HasSubstr("needs --reassociate"));
  EXPECT_THAT(rewrite(validBatch.body, {}).out, Not(HasSubstr("winograd")));
}

TEST(Winograd, IsPlannedWhereItWins) {
  const auto planFor = [](const std::string &body) { return rewrite(body, {"--reassociate"}).err; };
  EXPECT_THAT(planFor(validBatch.body), HasSubstr(": winograd(4, f:4, y:4, x:6)"));
  EXPECT_THAT(planFor(replaced(validBatch.body, "c < nc", "c < 1")), Not(HasSubstr("winograd")));
  EXPECT_THAT(planFor(runTimeWindow.body), Not(HasSubstr("winograd")));
}

TEST(Winograd, LeavesSmallerSizesToTheStepsAfterElse) {
  const std::string code =
      rewrite(validBatch.body, {"--reassociate", "--recipe=winograd(2, c:16) else vectorize(x)"})
          .out;
  EXPECT_THAT(code, testing::ContainsRegex("nc >= 16.*in_points.*} else if"));
}

TEST(Winograd, KeepsALookupByTheSum) {
  const std::string body =
      replaced(runTimeWindow.body, "x] = sum", "x] = bias[(unsigned char)sum]");
  EXPECT_THAT(rewrite(body, {"--reassociate", "--recipe=winograd(2)"}).out,
              testing::ContainsRegex(R"(= bias\[[^;]*out\[)"));
}

TEST(Winograd, RefusesNearMisses) {
  const std::string &valid = validBatch.body;
  expectRefused(replaced(valid, "dx < 3", "dx < 5"), "`dx` takes 5 values");
  expectRefused(replaced(valid, "x + dx", "2 * x + dx"), "no window slides");
  expectRefused(replaced(valid, "x + dx", "x + 2 * dx"), "no window slides");
  expectRefused(replaced(valid, "y + dy", "y + 2 * dy"), "no window slides");
  expectRefused(replaced(valid, "x + dx", "(x + dx) % w"), "no window slides");
  expectRefused(valid, "this step is written", "winograd(3)");
  expectRefused(replaced(valid, "b * nc + c) * ih", "b * nc + c + f) * ih"), "filters that share");
  expectRefused(replaced(valid, "x < w", "x < y"), "rectangle of pixels");
  expectRefused(replaced(valid, "* tap", "+ tap"), "products of two elements");
  expectRefused(replaced(valid, " in[", " out["), "the array that is written");
  expectRefused(replaced(valid, "out[", "if (tap != 0) out["), "more than the counters");
  expectRefused(valid, "neither `float` nor `double`", "winograd(4)", "int");
  expectRefused(replaced(channelsLast.body, "? 0 :", "? 1 :"), "products of two elements");
  expectRefused(replaced(runTimeWindow.body, "col >= 0", "col >= 0 && col != 7"), "rectangle");
  expectRefused(replaced(runTimeWindow.body, "T sum", "double sum"), "the output's type");
  expectRefused(replaced(runTimeWindow.body, "x] = sum", "x] *= sum"), "partial sums");
  expectRefused(replaced(loopsOverPixels.body, "sum += bias[0]", "sum *= 2"), "partial sums");
  expectRefused(valid, "takes over the convolution's six loops", "winograd(4) vectorize(x)");
  expectRefused(valid, "cannot be packed", "strip_mine(f:4) pack(weights, f_tile) winograd(4)");
}

} // namespace
} // namespace renest::test
