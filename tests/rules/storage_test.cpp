// The steps that change where values are kept.
#include "tests/rules/cases.h"

#include <gtest/gtest.h>

namespace renest::test {
namespace {

const Function lastSumIsRead = overDoubles(R"(
  double sum = 7;
  for (int i = 0; i < n; i++) {
    sum = 0;
    for (int j = 0; j < m; j++)
      sum += c[j * ld + i];
    a[i] = sum;
  }
  out[0] = sum;
)");

const Function scratchRow = overDoubles(R"(
  double row[4] = {0};
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < 4; j++)
      row[j] = c[i * ld + j] * 3;
    for (int k = 0; k < 4; k++)
      a[i * ld + k] = row[3 - k];
  }
  out[0] = row[1];
)");

const Function runTimeStride = overDoubles(R"(
  for (int i = 0; i < n; i++)
    a[i] += c[i * p];
)");

const Function swappedBuffers = overDoubles(R"(
  for (int t = 0; t < p; t++) {
    for (int i = 1; i < n - 1; i++)
      b[i] = 0.5 * (a[i - 1] + a[i + 1]);
    double *old = a;
    a = b;
    b = old;
  }
  a[0] = 7;
)");

const Function hoistedFactor = overDoubles(R"(
  for (int i = 0; i < n; i++) {
    const double factor = 3 * c[i];
    for (int j = 0; j < m; j++)
      a[j] += factor * d[i * ld + j];
  }
)");

TEST(Steps, Storage) {
  expectApplied({
      {"inline(factor) interchange(j, i)", hoistedFactor, "^j i$", ""},
      {"strip_mine(i:8) expand(sum) interchange(j, i)", lastSumIsRead, "j i", ""},
      {"strip_mine(i:8) expand(sum) vectorize(i)", lastSumIsRead, "", "vector_size"},
      {"strip_mine(i:8) expand(row) distribute(S1, i)", scratchRow, "i j i k", ""},
      {"specialize(p:1)", runTimeStride, "", R"(p [!=]= 1.*c\[i\])"},
      {"specialize(p:1) vectorize(i)", runTimeStride, "", "vector_size"},
      {"unswap(t)", swappedBuffers, "^t i i", ""},
      {"unswap(t) vectorize(i)", swappedBuffers, "", "vector_size"},
      {"tile(k:8, j:4) pack(d, j_tile)", product, "", R"(d_panel\[.*\] = d\[)"},
      {"tile(i:4, j:8) pack(a, j_tile)", transposition, "", R"(\] = a_panel\[)"},
      {"tile(i:4, j:8) pack(a, j_tile)", triangle, "", R"(\] = a\[.*\] = a_panel\[)"},
      {"tile(k:8, j:2v, i:3) pack(d, j_tile) jam(i) vectorize(j)", product, "",
       "vector_size.*d_panel"},
  });
}

} // namespace
} // namespace renest::test
