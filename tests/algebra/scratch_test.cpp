#include "tests/support/compile.h"

#include <gmock/gmock.h>

#include <iterator>
#include <sstream>

namespace renest::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::Ge;
using testing::HasSubstr;
using testing::Le;

const std::string head = "(int n, int m, double *a, const double *b) {";

/// After `distribute(S1, j)`, `t` needs a row of `m` elements.
const std::string rowOfRoots = R"(
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      const double t = __builtin_sqrt(b[i * m + j]);
      a[i * m + j] += t > 1 ? t : 1;
    }
}
)";

const std::string rowOfSquares = R"(
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      const double t = b[i * m + j] * b[j];
      a[i * m + j] += t * t;
    }
}
)";

Finished rewrite(const std::string &body, const Command &options) {
  const Folder folder;
  folder.write("nest.c", "void rewritten" + head + body);
  return folder.renest(options + Command{"nest.c"});
}

/// The bytes that the block allocates for each of the sizes.
std::vector<long> allocations(const std::string &body, const Command &options, const Command &sizes,
                              const std::string &extension, Compiler compiler,
                              const Command &flags) {
  const Folder folder;
  const std::string nest = "nest" + extension;
  // In C++, a block has least access to the C library from an anonymous namespace.
  const bool isCxx = extension == ".cpp";
  folder.write(nest, (isCxx ? "namespace {\n" : "") + ("void rewritten" + head + body) +
                         (isCxx ? "}\n" : ""));
  folder.write("functions.h", folder.outputOf(Command{renestProgram(), nest} + options) +
                                  "void original" + head + body);
  const std::string main = "main" + extension;
  folder.write(main, readFile(sourceRoot() / "tests/algebra/programs/scratch.c"));
  folder.outputOf(compilerFor(main, compiler) + flags +
                  Command{main, "-Wl,--wrap=malloc,--wrap=free", "-lm", "-o", "program"});
  std::istringstream printed(
      folder.outputOf(Command{"env", "OMP_NUM_THREADS=3", "./program"} + sizes));
  return {std::istream_iterator<long>(printed), {}};
}

auto about(long bytes) { return AllOf(Ge(bytes), Le(bytes + 512)); }

TEST(Scratch, HoldsABufferOfRunTimeSizeUpToTheLimit) {
  const Command options = {"--scratch=200000", "--recipe=distribute(S1, j)"};
  const Command sizes = {"100", "24984", "24985"};
  const auto expected = ElementsAre(about(800), AllOf(Ge(8 * 24984), Le(200000)), 0);
  EXPECT_THAT(allocations(rowOfRoots, options, sizes, ".c", Compiler::Gcc, sanitizers()), expected);
  EXPECT_THAT(allocations(rowOfRoots, options, sizes, ".cpp", Compiler::Clang, {"-O2"}), expected);
}

TEST(Scratch, HoldsAPackThatTheStackCannot) {
  const std::string recipe = "--recipe=tile(j:4096, i:4) pack(a, i_tile) vectorize(j)";
  EXPECT_THAT(rewrite(rowOfSquares, {recipe}).err, HasSubstr("allow the heap with --scratch"));
  EXPECT_THAT(rewrite(rowOfSquares, {recipe, "--scratch=100000"}).err, HasSubstr("more heap"));
  EXPECT_THAT(allocations(rowOfSquares, {recipe, "--scratch=200000"}, {"9001"}, ".cpp",
                          Compiler::Gcc, {"-O2", "-march=native"}),
              ElementsAre(about(8L * 4096 * 4)));
}

TEST(Scratch, GivesEachThreadAPartAndStartsNoMoreThanFit) {
  const Command options = {"--scratch=400000", "--recipe=distribute(S1, j) parallel(i)"};
  EXPECT_THAT(allocations(rowOfSquares, options, {"10000", "20000", "30000"}, ".c", Compiler::Gcc,
                          sanitizers() + Command{"-fopenmp"}),
              ElementsAre(about(3L * 80000), about(2L * 160000), about(240000)));
  EXPECT_THAT(allocations(rowOfSquares, options, {"10000"}, ".c", Compiler::Clang, {}),
              ElementsAre(about(80000)));
}

TEST(Scratch, ChangesNothingThatFitsTheStack) {
  const std::string recipe = "--recipe=tile(j:256, i:4) pack(a, i_tile)";
  const Finished plain = rewrite(rowOfSquares, {recipe});
  EXPECT_THAT(plain.out, HasSubstr("a_panel"));
  EXPECT_EQ(rewrite(rowOfSquares, {recipe, "--scratch=1000000"}).out, plain.out);
}

TEST(Scratch, LeavesThePlansAsTheyAre) {
  const Folder folder;
  const std::string sample = sourceRoot() / "samples/lu_in_place.c";
  EXPECT_EQ(folder.renest({sample, "--scratch=1M"}).out, folder.renest({sample}).out);
}

} // namespace
} // namespace renest::test
