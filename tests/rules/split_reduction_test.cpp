#include "tests/rules/cases.h"

#include <gmock/gmock.h>

namespace renest::test {
namespace {

using testing::HasSubstr;

TEST(SplitReduction, IsExactForIntegers) {
  const Function several = over(Element::Int, R"(
  int sum = 1, low = 9, all = -1, any = 0, odd = 0;
  unsigned product = 1;
  for (int k = 2; k < n; k++) {
    sum -= c[k];
    if (d[k] < low)
      low = d[k];
    all &= c[k];
    any |= c[k];
    odd ^= d[k];
    product *= (unsigned)d[k] | 1u;
  }
  a[0] = sum, a[1] = low, a[2] = all, a[3] = any, a[4] = odd, a[5] = (int)(product >> 1);
)");
  const Function rows = over(Element::Int, R"(
  for (int i = 0; i < n; i++)
    for (int k = m - 1; k >= i; k--) {
      const int term = c[i * ld + k];
      a[i] += term * d[k];
      b[i] = b[i] > term ? b[i] : term;
    }
)");
  const Function narrow = over(Element::Short, R"(
  short total = 0;
  for (int i = 0; i < n; i++)
    for (int k = 0; k < m; k++)
      if (c[i * ld + k] > 0)
        total = (short)(total + d[k]);
  a[0] = total;
)");
  expectApplied({
      {"split_reduction(k:8)", several, "k_group k", R"(sum_part\[8\])"},
      {"split_reduction(k:16) vectorize(k)", several, "", "low_part_held"},
      {"split_reduction(k:3)", rows, "i k_part.*k_group k", ""},
      {"split_reduction(k:8) vectorize(k)", rows, "", "vector_size"},
      {"split_reduction(k:4)", narrow, "", "total_part"},
      {"split_reduction(i:4)", narrow, "i_group i k", ""},
  });
}

std::string errorOf(const std::string &body, const Command &options) {
  const Folder folder;
  folder.write("nest.c", overDoubles(body).text("f"));
  const Finished finished =
      folder.renest(Command{"nest.c", "--recipe", "split_reduction(k:8)"} + options);
  EXPECT_EQ(finished.status, 2);
  return finished.err;
}

TEST(SplitReduction, NeedsLeaveToRound) {
  EXPECT_THAT(errorOf(" for (int k = 0; k < n; k++)\n a[0] += c[k];\n", {}),
              HasSubstr("--reassociate"));
}

TEST(SplitReduction, RefusesTotalsThatAreSeenOrMayNotBeThere) {
  for (const std::string body : {"{ a[0] += c[k]; b[k] = a[0]; }", "a[0] += a[k];",
                                 "{ a[0] += c[k]; a[0] *= d[k]; }", "if (c[k] > 0) a[0] += c[k];"})
    EXPECT_THAT(errorOf(" for (int k = 0; k < n; k++)\n" + body + "\n", {"--reassociate"}),
                HasSubstr("does not accumulate"));
}

/// The bound for n terms in any order: n roundings, each of the sum of the magnitudes.
TEST(Reassociate, StaysWithinTheErrorBoundOfASum) {
  const Folder folder;
  folder.write("sums.c", R"(
#include <math.h>
float dot(int n, const float *a, const float *b) {
  float sum = -0.0f;
  for (int i = 0; i < n; i++)
    sum += a[i] * b[i];
  return sum;
}
float highest(int n, const float *a) {
  float peak = -9;
  // renest: split_reduction(i:4)
  for (int i = 0; i < n; i++)
    peak = fmaxf(peak, a[i]);
  return peak;
}
void moments(int n, const float *a, float *out) {
  float squares = 0, top = -9, low = 9, product = 1;
  for (int i = 0; i < n; i++) {
    squares = squares + a[i] * a[i] - a[i];
    if (a[i] > top)
      top = a[i];
    low = low < a[i] ? low : a[i];
    product *= 1 + a[i] / 64;
  }
  out[0] = squares, out[1] = top, out[2] = low, out[3] = product;
}
)");
  folder.write("main.c", R"(
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
float dot(int n, const float *a, const float *b);
float highest(int n, const float *a);
void moments(int n, const float *a, float *out);
int main(void) {
  int wrong = 0, reordered = 0;
  for (int n = 0; n < 600; n += 7) {
    float *a = malloc(n * sizeof *a), *b = malloc(n * sizeof *b), out[4], serial = 0;
    long double sum = 0, size = 0, squares = 0, product = 1, top = -9, low = 9;
    for (int i = 0; i < n; i++) {
      a[i] = (float)(i * 37 % 101) / 51 - 1, b[i] = (float)(i * 11 % 89) / 47 - 1;
      sum += (long double)a[i] * b[i], size += fabsl((long double)a[i] * b[i]);
      squares += (long double)a[i] * a[i] - a[i], product *= 1 + a[i] / 64;
      top = fmaxl(top, a[i]), low = fminl(low, a[i]), serial += a[i] * b[i];
    }
    const long double roundings = n * (long double)FLT_EPSILON;
    moments(n, a, out);
    wrong += fabsl(dot(n, a, b) - sum) > roundings * size;
    wrong += fabsl(out[0] - squares) > roundings * 2 * n || out[1] != top || out[2] != low;
    wrong += fabsl(out[3] - product) > roundings * product || highest(n, a) != top;
    reordered |= dot(n, a, b) != serial;
    for (int i = 0; i < n; i++)
      a[i] = -0.0f, b[i] = 1;
    wrong += !signbit(dot(n, a, b));
    free(a), free(b);
  }
  printf("%d %d", wrong, reordered);
}
)");
  const std::string after = folder.outputOf({renestProgram(), "--reassociate", "sums.c"});
  EXPECT_THAT(after, HasSubstr("split_reduction(i:32) vectorize(i)"));
  EXPECT_THAT(after, HasSubstr("low_part"));
  EXPECT_THAT(after, HasSubstr("peak_part"));
  folder.write("after.c", after);
  for (const Compiler compiler : {Compiler::Gcc, Compiler::Clang})
    EXPECT_EQ(compileAndRun(folder, "main.c", compiler, sanitizers() + Command{"after.c"}), "0 1");
}

} // namespace
} // namespace renest::test
