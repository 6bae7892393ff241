// Wavefronts, and what the planner does with --parallel.
#include "tests/rules/cases.h"

#include <gmock/gmock.h>

namespace renest::test {
namespace {

using testing::HasSubstr;

const Function upAndLeft = overDoubles(R"(
  for (int i = 1; i < n; i++)
    for (int j = 1; j < m; j++)
      a[i * ld + j] = 0.5 * (a[(i - 1) * ld + j] + a[i * ld + j - 1]);
)");

const Function backwards = overDoubles(R"(
  for (int i = n - 2; i >= 0; i--)
    for (int j = m - 2; j >= i; j--)
      a[i * ld + j] = 0.5 * (a[(i + 1) * ld + j] + a[i * ld + j + 1]);
)");

TEST(Steps, Wavefront) {
  const std::string waves = "wave.*omp parallel for schedule";
  expectApplied({
      {"tile(i:4, j:8) wavefront(i_tile, j_tile)", upAndLeft, "", waves},
      {"tile(i:3, j:5) wavefront(i_tile, j_tile)", backwards, "", waves},
      {"skew(j, i:1) tile(i:4, j:8) jam(i:2) wavefront(i_tile, j_tile)", wavefront, "", waves},
  });
}

TEST(Steps, WavefrontRefusesWhatPointsBackAlongARow) {
  const Folder folder;
  folder.write("nest.c", wavefront.text("f"));
  // Tiles of one row keep the order of the source, so only the diagonals can be at fault.
  const Finished finished =
      folder.renest({"nest.c", "--recipe", "tile(i:1, j:8) wavefront(i_tile, j_tile)"});
  EXPECT_EQ(finished.status, 2);
  EXPECT_THAT(finished.err, HasSubstr("would run at the same time"));
}

const std::string program = R"(
#include <errno.h>
#include <math.h>
#include <stdio.h>
enum { size = 150 };
static double x[size * size], y[size * size], z[size * size];
static _Thread_local double own[size * size];

static void product(int n, const double *a, const double *b, double *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++)
      for (int k = 0; k < n; k++)
        c[i * n + j] += a[i * n + k] * b[k * n + j];
}
static void relax(int n, int steps, double *a, double *b) {
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        b[i * n + j] = 0.25 * (a[i * n + j - 1] + a[i * n + j + 1] + a[i * n + j - n] + a[i * n + j + n]);
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        a[i * n + j] = b[i * n + j];
  }
}
static void sweep(int n, double *a) {
  for (int i = 1; i < n; i++)
    for (int j = 1; j < n; j++)
      a[i * n + j] = (a[(i - 1) * n + j] + a[i * n + j - 1] + a[i * n + j]) / 3;
}
static void grow(int n, const double *a, double *b) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      b[i * n + j] = exp(a[i * n + j]);
}
static void keep(int n, const double *a) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      own[i * n + j] = a[i * n + j] / 3 + a[j] / 7;
}
static void show(const double *a) {
  double sum = 0;
  int at = 0;
  while (at < size * size)
    sum = sum * 0.999 + a[at++];
  printf("%a %d\n", sum, errno);
}
int main(void) {
  int at = 0;
  while (at < size * size)
    x[at] = at % 17 * 0.1, y[at] = at % 13 * 0.3, at++;
  product(size, x, y, z); // starting OpenMP may set errno
  errno = 0;
  product(size, x, y, z), show(z);
  relax(size, 40, x, y), show(x);
  sweep(size, x), show(x);
  keep(size, x), show(own);
  errno = 5;
  grow(size, x, y), show(y);
  x[size * size - 1] = 1e9;
  grow(size, x, y), show(x);
}
)";

TEST(Parallel, GivesTheSameResultsAndErrnoWithAnyThreadsOrNone) {
  const Folder folder;
  folder.write("before.c", program);
  const std::string expected = compileAndRun(folder, "before.c");
  const std::string after = folder.outputOf({renestProgram(), "--parallel", "before.c"});
  for (const char *part :
       {"parallel(j_tile)", "wavefront(t_tile", "wavefront(i_tile", "reduction("})
    EXPECT_THAT(after, HasSubstr(part));
  folder.write("after.c", after);
  EXPECT_EQ(compileAndRun(folder, "after.c"), expected);
  for (const Compiler compiler : {Compiler::Gcc, Compiler::Clang}) {
    folder.outputOf(compilerFor("after.c", compiler) +
                    Command{"-fopenmp", "after.c", "-lm", "-o", "threaded"});
    for (const std::string threads : {"1", "2", "5"})
      EXPECT_EQ(folder.outputOf(
                    {"env", "OMP_NUM_THREADS=" + threads, "OMP_WAIT_POLICY=passive", "./threaded"}),
                expected);
  }
}

} // namespace
} // namespace renest::test
