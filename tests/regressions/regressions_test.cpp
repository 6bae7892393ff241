// Nests that need care in one corner of the back end each.
#include "tests/rules/cases.h"

#include <gtest/gtest.h>

namespace renest::test {
namespace {

const Function narrowedOperand = over(Element::Int, R"(
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      a[i * ld + j] = c[i] * (unsigned char)d[j];
)");

const Function skippedPlanes = overDoubles(R"(
  for (int t = 0; t < 3; t++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < 8; j++)
        if (t % 2 == 0)
          a[(t * 8 + j) * ld + i] = c[i * ld + t * 8 + j];
)");

const Function flagDeclaredOutside = over(Element::Float, R"(
#include <stdbool.h>
  bool isLarge;
  for (int i = 0; i < n; i++) {
    isLarge = c[i] > 0.5f;
    a[i] = isLarge ? c[i] : d[i];
  }
)");

const Function flagReadAfterwards = over(Element::Float, R"(
#include <stdbool.h>
  bool isPositive = false;
  for (int i = 0; i < n; i++) {
    isPositive = c[i] > 0;
    a[i] = isPositive;
  }
  out[0] = isPositive;
)");

const Function byteMinimum = overDoubles(R"(
  unsigned char bytes[160], least = 255;
  for (int i = 0; i < 160; i++)
    bytes[i] = (unsigned char)(200 - i * 7 % 90);
  for (int i = 0; i < n; i++)
    if (bytes[i] < least)
      least = bytes[i];
  out[0] = least;
)");

const Function complexTemporary = overDoubles(R"(
  double _Complex z[160] = {0};
  for (int i = 0; i < n; i++) {
    double _Complex t = c[i];
    z[i] = t + t;
  }
  out[0] = __real__ z[1];
)");

const Function maskedOverflow = over(Element::Int, R"(
  int large[2] = {1000000 + p, 1000000 + m};
  for (int i = 0; i < n; i++) {
    b[i] = large[0] - large[1];
    a[i] = c[i] > 1000000000 ? large[0] * large[1] : 0;
  }
)");

const Function maskedTruncation = over(Element::Int, R"(
  float large = 1e20f * (float)ld;
  for (int i = 0; i < n; i++)
    a[i] = c[i] > 1000000000 ? (int)large : 0;
)");

const Function testInEmptyLoop = overDoubles(R"(
  for (int k = 0; k < n; k++) {
    double scale = 1e30 * (k == 0);
    b[k] = scale;
    for (int j = 0; j < k; j++)
      if ((int)scale < 5)
        a[k * ld + j] += c[j];
  }
)");

const Function attributeMacros = overDoubles(R"(
#define aligned(bytes) __attribute__((__aligned__(bytes)))
#define vector_size 16
  for (int i = 0; i < n; i++)
    a[i] = c[i] * d[i];
#undef aligned
#undef vector_size
)");

const Function counterAsDivisor = over(Element::Int, R"(
  for (int i = 0; i < n; i++)
    if (c[i] > 1000000000)
      a[i] = d[i] / i;
)");

const Function stepsReadAfterSwaps = overDoubles(R"(
  int t;
  for (t = 0; t < p; t++) {
    for (int i = 1; i < n - 1; i++)
      b[i] = 0.5 * (a[i - 1] + a[i + 1]);
    double *old = a;
    a = b;
    b = old;
  }
  out[0] = t;
)");

const Function testOnEachLane = overDoubles(R"(
  for (int i = 0; i < n; i++) {
    double weight = c[i];
    for (int j = 0; j < m; j++)
      if (weight > 0)
        a[j * ld + i] += d[j];
  }
)");

const Function hugeStrides = overDoubles(R"(
  int planes = n == 9 ? 2 : 1, x = n == 9 ? 3 : 1 << 30, y = x + 1, z = x + 2;
  for (int plane = 0; plane < planes; plane++)
    for (int i = 0; i < m; i++)
      a[plane * x * y * z + i] = c[i];
)");

const Function reversedArm = overDoubles(R"(
  for (int i = 0; i < n; i++)
    a[i] = c[n - i] < d[i] ? c[n - i] : d[i];
)");

const Function longLiteral = over(Element::Int, R"(
  for (long i = 0; i < n; i++)
    a[i] = c[i] + (int)((i + d[i]) & 63);
)");

const Function fewerSumsThanLanes = over(Element::Short, R"(
  for (int i = 0; i < n; i++)
    for (int k = 0; k < 4; k++)
      a[k] += c[i * ld + k];
)");

const Function comparedWithItself = over(Element::Int, R"(
  for (int i = 0; i < n; i++) {
    const int *next = c + 1;
    a[i] = (next[i] < c[i + 1]) + 2 * (next[i] >= c[i + 1]) + d[i];
  }
)");

TEST(Regressions, GiveTheResultsOfTheOriginal) {
  expectApplied({
      {"pack(d, i)", narrowedOperand},
      {"tile(i:16, j:8) vectorize(j) pack(a, j_tile)", skippedPlanes},
      {"vectorize(i)", flagDeclaredOutside},
      {"expand(isPositive) vectorize(i)", flagReadAfterwards},
      {"vectorize(i)", complexTemporary},
      {"vectorize(i)", byteMinimum},
      {"vectorize(i)", maskedOverflow},
      {"vectorize(i)", maskedTruncation},
      {"vectorize(j)", testInEmptyLoop},
      {"vectorize(i)", attributeMacros},
      {"peel(i:1)", counterAsDivisor},
      {"unswap(t)", stepsReadAfterSwaps},
      {"vectorize(i)", testOnEachLane},
      {"vectorize(i)", hugeStrides},
      {"vectorize(i)", reversedArm},
      {"vectorize(i)", longLiteral},
      {"vectorize(k)", fewerSumsThanLanes},
      {"vectorize(i)", comparedWithItself},
  });
}

TEST(Regressions, CompareNestedVectorsThatAreMembers) {
  const Folder folder;
  folder.write("nest.cpp", R"(#include <vector>
struct Grids {
  std::vector<std::vector<float>> &a, &b;
  void add(int n) {
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        a[j][i] += b[j][i];
  }
};
)");
  const Finished finished = folder.renest({"nest.cpp", "--recipe", "interchange(j, i)"});
  EXPECT_EQ(finished.status, 0) << finished;
}

TEST(Regressions, DeclareASizeThatOnlyAPragmaUses) {
  const Folder folder;
  folder.write("nest.c", R"(struct Job { int n, m, p, ld; short *a, *b; };
void f(struct Job job) {
  for (int t = 0; t < job.p; t++) {
    for (int i = 0; i < job.n; i++)
      for (int j = 0; j < job.m; j++)
        job.b[i * job.ld + j] = job.a[i * job.ld + j];
    for (int i = 0; i < job.m; i++)
      for (int j = 0; j < i; j += job.p + 1)
        job.a[i * job.ld + j] = job.b[i * job.ld + j + 1];
  }
}
)");
  folder.outputOf({renestProgram(), "-i", "nest.c", "--parallel", "--ignore-cost", "--recipe",
                   "interchange(j#2, i#2) parallel(j#2)"});
  EXPECT_EQ(folder.run({"gcc", "-fopenmp", "-fsyntax-only", "nest.c"}).err, "");
}

TEST(Regressions, RefuseStepsThatWouldUndoTheSharingOfALoop) {
  Function rows = overDoubles(R"(
  for (int t = 0; t < 4; t++)
    for (int i = 0; i < 8; i++)
      a[t * 8 + i] = c[i];
)");
  rows.isRestrict = true;
  const Folder folder;
  folder.write("nest.c", rows.text("f"));
  const auto statusOf = [&](const std::string &steps) {
    return folder.renest({"nest.c", "--replace", "--recipe", steps}).status;
  };
  EXPECT_EQ(statusOf("cyclic(i, p, n) pack(c, t)"), 2);
  EXPECT_EQ(statusOf("cyclic(i, p, n)"), 0);
  EXPECT_EQ(statusOf("cyclic(i, p, n) pack(a, t)"), 2);
  EXPECT_EQ(statusOf("cyclic(i, p, n) unroll(i:2)"), 2);
  EXPECT_EQ(statusOf("parallel(i) unroll(i:2)"), 2);
}

TEST(Regressions, PartialTilesDrawNoWarning) {
  const Folder folder;
  folder.write("tiles.c", R"(
float sums[64][64], rows[64][64];
void accumulate(void) {
  // renest: tile(i:1v) strip_mine(j:16) vectorize(i) pack(rows, j_tile)
  for (int i = 0; i < 64; i++)
    for (int j = 1; j < 64; j++)
      sums[j][i] = sums[j - 1][i] + rows[i][j];
}
void spread(int n, int m, const float *x, const float *centres, float *y) {
  for (int i = 0; i < n; i++) {
    float centre = centres[i], sum = 0;
    for (int j = 0; j < m; j++)
      sum += (x[i * m + j] - centre) * x[i * m + j];
    for (int j = 0; j < m; j++)
      y[i * m + j] += (x[i * m + j] - centre) * sum;
  }
}
)");
  folder.write("after.c", folder.outputOf({renestProgram(), "tiles.c"}));
  ASSERT_NE(folder.read("after.c").find("float centre["), std::string::npos);
  EXPECT_EQ(folder.run(compilerFor("after.c", Compiler::Gcc) + Command{"-O3", "-c", "after.c"}).err,
            "");
}

TEST(Regressions, AnArrayParameterIsMeasuredWithoutWarning) {
  const Folder folder;
  folder.write("fill.c", R"(
void keep(int **);
void fill(int n, int values[]) {
  keep(&values);
  // renest: vectorize(i)
  for (int i = 0; i < n; i++)
    values[i] = i;
}
)");
  folder.write("after.c", folder.outputOf({renestProgram(), "fill.c"}));
  ASSERT_NE(folder.read("after.c").find("&values,"), std::string::npos);
  for (const Compiler compiler : {Compiler::Gcc, Compiler::Clang})
    EXPECT_EQ(folder.run(compilerFor("after.c", compiler) + Command{"-c", "after.c"}).err, "");
}

TEST(Regressions, WhatCompilersVectorizeIsLeftToThem) {
  const Folder folder;
  folder.write("solve.c", R"(
void solve(int n, const float *columns, float *x) {
  for (int j = 0; j < n; j++)
    for (int i = j + 1; i < n; i++)
      x[i] -= columns[j * n + i] * x[j];
}
)");
  EXPECT_EQ(folder.outputOf({renestProgram(), "solve.c"}), folder.read("solve.c"));
}

TEST(Regressions, LibraryCallsAreLeftToFastMath) {
  const Folder folder;
  const auto isKeptWithFastMath = [&](const std::string &function) {
    folder.write("rows.c", R"(#include <math.h>
void scale(int n, int m, const float *x, float *y) {
  for (int i = 0; i < n; i++) {
    float sum = 0;
    for (int j = 0; j < m; j++)
      sum += x[i * m + j];
    for (int j = 0; j < m; j++)
      y[i * m + j] = )" + function +
                               R"((x[i * m + j] - sum);
  }
}
)");
    folder.write("after.c", folder.outputOf({renestProgram(), "rows.c"}));
    const auto hasBlock = [&](const std::string &level) {
      return folder.outputOf({"gcc", level, "-E", "after.c"}).find("i_tile") != std::string::npos;
    };
    EXPECT_TRUE(hasBlock("-O3"));
    return hasBlock("-Ofast");
  };
  EXPECT_FALSE(isKeptWithFastMath("expf"));
  EXPECT_TRUE(isKeptWithFastMath("sqrtf"));
}

TEST(Regressions, NarrowScalarsBroadcastUnderTheSanitizerOfGcc) {
  const Folder folder;
  folder.write("fill.cpp", R"(
void fill(int n, const int *levels, unsigned char *row) {
  for (int i = 0; i < n; i++)
    row[i] = static_cast<unsigned char>((levels[0] + levels[1]) / 4);
}
)");
  folder.write("after.cpp",
               folder.outputOf({renestProgram(), "fill.cpp", "--recipe", "vectorize(i)"}));
  EXPECT_EQ(
      folder
          .run(compilerFor("after.cpp", Compiler::Gcc) + sanitizers() + Command{"-c", "after.cpp"})
          .err,
      "");
}

TEST(Regressions, EmptyTailsDrawNoWarningOnceSizesAreConstants) {
  const Folder folder;
  folder.write("columns.c", R"(
float in[64][2160], out[64][2160];
static __attribute__((noinline)) void filter(int rows, int cols) {
  for (int j = 0; j < cols; j++) {
    float last = 0, older = 0;
    for (int i = 0; i < rows; i++) {
      out[i][j] = 0.3f * in[i][j] + last * 0.2f + older;
      older = last;
      last = out[i][j];
    }
  }
}
void run(void) { filter(64, 2160); }
)");
  folder.write("after.c", folder.outputOf({renestProgram(), "columns.c"}));
  ASSERT_NE(folder.read("after.c").find("vectorize("), std::string::npos);
  EXPECT_EQ(folder.run(compilerFor("after.c", Compiler::Gcc) + Command{"-O2", "-c", "after.c"}).err,
            "");
}

} // namespace
} // namespace renest::test
