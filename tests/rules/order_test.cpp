// The steps that change the order of iterations.
#include "tests/rules/cases.h"

#include <gtest/gtest.h>

namespace renest::test {
namespace {

const Function threeTaps = overDoubles(R"(
  for (int i = 0; i < n; i++)
    for (int k = 0; k < 3; k++)
      a[i] += c[i + k] * d[k];
)");

const Function imperfect = overDoubles(R"(
  for (int i = 0; i < n; i++) {
    a[i] = b[i];
    for (int j = 0; j < m; j++)
      a[i] += c[j * ld + i];
    b[i] = a[i] * 0.5;
  }
)");

const Function twoLoops = overDoubles(R"(
  for (int i = 0; i < n; i++)
    a[i] = c[i] * 3;
  for (int i = 0; i < n; i++)
    b[i] = a[i] + d[i];
)");

const Function readsAhead = overDoubles(R"(
  for (int t = 0; t < p; t++) {
    for (int i = 1; i < n - 1; i++)
      b[i] = 0.5 * (a[i - 1] + a[i + 1]);
    for (int i = 1; i < n - 1; i++)
      a[i] = 0.5 * (b[i - 1] + b[i + 1]);
  }
)");

const Function strided = overDoubles(R"(
  for (int i = n + 4; i >= 5; i -= 2)
    a[i] = c[i] + i;
)");

const Function downColumns = overDoubles(R"(
  for (int i = 1; i < n; i++)
    for (int j = 0; j < m; j++)
      a[i * ld + j] += 0.5 * a[(i - 1) * ld + j];
)");

TEST(Steps, UnrollAndJam) {
  expectApplied({
      {"unroll(i:4)", stream, "", ""},
      {"unroll(i:3)", recurrence, "", ""},
      {"unroll(k)", threeTaps, "", ""},
      {"unroll(k:8)", threeTaps, "", ""},
      {"unroll(j:2)", triangle, "", ""},
      {"strip_mine(i:1) unroll(i)", stream, "", ""},
      {"jam(i:4)", product, "", ""},
      {"jam(i:4)", rowSums, "", ""},
      {"jam(i:2)", imperfect, "", ""},
      {"jam(i:3)", triangle, "", ""},
      {"tile(i:3, j:4) jam(i)", product, "", ""},
  });
}

TEST(Steps, TileAndInterchange) {
  expectApplied({
      {"strip_mine(i:4)", stream, "i_tile i", ""},
      {"strip_mine(j:2v)", triangle, "i j_tile j", ""},
      {"tile(i:4, j:8)", transposition, "i_tile j_tile i j", ""},
      {"tile(i:4, j:8)", triangle, "i_tile j_tile i j", ""},
      {"tile(i:4, j:8)", imperfect, "i_tile.* j_tile i j", ""},
      {"tile(S2, j:4)", imperfect, "j_tile j", ""},
      {"tile(i:8, j:8) tile(i:2, j:4)", product, "i_tile j_tile i_tile2 j_tile2 i j k", ""},
      {"interchange(j, i)", transposition, "^j i$", ""},
      {"interchange(j, i)", triangle, "^j i$", ""},
      {"interchange(k, j)", product, "^i k j$", ""},
      {"interchange(k, j, i)", product, "^k j i$", ""},
      {"interchange(j, i)", imperfect, "j i", ""},
      {"sink_sequential(i)", downColumns, "^j i$", ""},
      {"interchange(k, i, j) sink_sequential(k)", product, "^i j k$", ""},
  });
}

TEST(Steps, MapIterations) {
  expectApplied({
      {"skew(j, i:1)", wavefront, "^i j$", ""},
      {"skew(j, i:2) interchange(j, i)", wavefront, "^j i$", ""},
      {"skew(j, i:1) tile(i:4, j:4)", wavefront, "i_tile j_tile i j", ""},
      {"shift(S2:1)", twoStatements, "", ""},
      {"shift(S2:5)", twoStatements, "", ""},
      {"shift(S3, i:2)", imperfect, "", ""},
      {"reverse(i)", stream, "", ""},
      {"reverse(j)", downColumns, "", ""},
      {"normalize(i)", recurrence, "", ""},
      {"normalize(i)", strided, "", ""},
      {R"x(affine("(i, j) -> (i + j, j)"))x", transposition, "", ""},
      {R"x(affine("(i, j) -> (2*i + j, i)"))x", wavefront, "", ""},
      {R"x(skew(j, i:1) affine("(i, j) -> (j, i)"))x", wavefront, "", ""},
      {R"x(affine(S2, "(i) -> (i + 2)"))x", twoStatements, "", ""},
      {"coalesce(i, j)", transposition, "", ""},
      {"coalesce(i, j)", wavefront, "", ""},
  });
}

TEST(Steps, JoinAndCutLoops) {
  expectApplied({
      {"fuse(i, i#2)", twoLoops, "^i$", ""},
      {"fuse(i, i#2)", readsAhead, "", ""},
      {"distribute(i)", twoStatements, "^i i$", ""},
      {"distribute(i)", imperfect, "^i i j i$", ""},
      {"distribute(i) interchange(S2, j, i)", imperfect, "^i j i i$", ""},
      {"split(j:i)", transposition, "^i j j$", ""},
      {"split(i:m-2)", transposition, "^i j i j$", ""},
      {"split(j:i) reverse(S1b, j)", transposition, "^i j j$", ""},
      {"peel(i:1)", recurrence, "", ""},
      {"peel(j:-2)", wavefront, "", ""},
  });
}

} // namespace
} // namespace renest::test
