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

const Function contiguous = overDoubles(R"(
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      a[i * m + j] += c[i * m + j];
)");

TEST(Steps, UnrollAndJam) {
  expectApplied({
      {"unroll(i:4)", stream, "", R"(i \+= 4.*a\[i \+ 3\])"},
      {"unroll(i:3)", recurrence, "", R"(i \+= 3.*a\[i \+ 2\])"},
      {"unroll(k)", threeTaps, "^i$", R"(d\[2\])"},
      {"unroll(k:8)", threeTaps, "^i$", R"(d\[2\])"},
      {"unroll(j:2)", triangle, "", R"(j \+= 2.*d\[j \+ 1\])"},
      {"strip_mine(i:1) unroll(i)", stream, "^i_tile$", ""},
      {"jam(i:4)", product, "i_tile j.* k i", R"(i_tile \+= 4)"},
      {"jam(i:4)", rowSums, "i_tile.* j i", R"(sum\[4\])"},
      {"jam(i:2)", imperfect, "i_tile.* j i", R"(i_tile \+= 2)"},
      {"jam(i:3)", triangle, "", R"(i_tile \+= 3.*j\+\+.*i < 3)"},
      {"tile(i:3, j:4) jam(i)", product, "i_tile j_tile j.* k i", "i < 3"},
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
      {"skew(j, i:1)", wavefront, "^i j$", R"(j = i \+ 1)"},
      {"skew(j, i:2) interchange(j, i)", wavefront, "^j i$", ""},
      {"skew(j, i:1) tile(i:4, j:4)", wavefront, "i_tile j_tile i j", ""},
      {"shift(S2:1)", twoStatements, "", R"(b\[i - 1\])"},
      {"shift(S2:5)", twoStatements, "", R"(b\[i - 5\])"},
      {"shift(S3, i:2)", imperfect, "", R"(b\[i - 2\])"},
      {"reverse(i)", stream, "", "i--"},
      {"reverse(j)", downColumns, "", "j--"},
      {"normalize(i)", recurrence, "", R"(i = 0;.*a\[i \+ 1\] =)"},
      {"normalize(i)", strided, "", R"(i = 0;.*i\+\+.*2 \* i)"},
      {R"x(affine("(i, j) -> (i + j, j)"))x", transposition, "", R"(c\[\(i - j\))"},
      {R"x(affine("(i, j) -> (2*i + j, i)"))x", wavefront, "", R"(i - 2 \* j)"},
      {R"x(skew(j, i:1) affine("(i, j) -> (j, i)"))x", wavefront, "", R"(a\[j \* ld \+ i - j\])"},
      {R"x(affine(S2, "(i) -> (i + 2)"))x", twoStatements, "", R"(b\[i - 2\])"},
      {"flatten(i, j)", contiguous, "^j$", ""},
      {"coalesce(i, j)", transposition, "^[^ ]+$", "% m"},
      {"coalesce(i, j)", wavefront, "^[^ ]+$", R"(% \(m - 2\))"},
  });
}

TEST(Steps, JoinAndCutLoops) {
  expectApplied({
      {"fuse(i, i#2)", twoLoops, "^i$", ""},
      {"fuse(i, i#2)", readsAhead, "", R"(a\[i - 1\] =)"},
      {"distribute(i)", twoStatements, "^i i$", ""},
      {"distribute(i)", imperfect, "^i i j i$", ""},
      {"distribute(i) interchange(S2, j, i)", imperfect, "^i j i i$", ""},
      {"embed(S1, j:-1)", imperfect, "", "j = -1"},
      {"split(j:i)", transposition, "^i j j$", ""},
      {"split(i:m-2)", transposition, "^i j i j$", ""},
      {"split(j:i) reverse(S1b, j)", transposition, "^i j j$", R"(j\+\+.*j--)"},
      {"peel(i:1)", recurrence, "", R"(a\[1\] =.*i = 2)"},
      {"peel(j:-2)", wavefront, "^i j j$", "m - 3"},
  });
}

} // namespace
} // namespace renest::test
