// Spellings that the planner must see through. Its recipe is then run like a user's.
#include "tests/rules/cases.h"

#include <gmock/gmock.h>

namespace renest::test {
namespace {

/// `telltale` is a step that the plan must have.
Case planned(const Function &function, const std::string &telltale) {
  const Folder folder;
  folder.write("nest.c", prelude + function.text("f"));
  const std::string remarks = folder.renest({"nest.c"}).err;
  const std::string label = "rewritten: ";
  const size_t begin = remarks.find(label) + label.size();
  const std::string recipe = remarks.substr(begin, remarks.find('\n', begin) - begin);
  EXPECT_THAT(recipe, testing::HasSubstr(telltale)) << remarks;
  return {recipe, function, "", ""};
}

TEST(Planned, EliminationsSolvesAndWindows) {
  expectApplied({
      planned(overDoubles(R"(
  for (int k = 0; k < n; k++)
    for (int i = k + 1; i < n; i++) {
      const double factor = a[i * ld + k] / (1 + a[k * ld + k] * a[k * ld + k]) / 64;
      for (int j = k; j < n; j++)
        a[i * ld + j] -= factor * a[k * ld + j];
    }
)"),
              "jam("),
      planned(overDoubles(R"(
  for (int k = 0; k < n; k++) {
    for (int i = k + 1; i < n; i++)
      a[i * ld + k] /= 4096;
    for (int i = k + 1; i < n; i++)
      for (int j = k + 1; j < n; j++)
        a[i * ld + j] -= a[i * ld + k] * a[k * ld + j];
  }
)"),
              "jam("),
      planned(overDoubles(R"(
  for (int col = 0; col < m; col++)
    for (int i = n - 1; i >= 0; i--) {
      double rest = a[i * ld + col];
      for (int j = i + 1; j < n; j++)
        rest -= c[i * ld + j] * a[j * ld + col];
      a[i * ld + col] = rest / 64;
    }
)"),
              "vectorize(col)"),
      planned(overDoubles(R"(
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      a[i + j] += c[i] * d[j];
)"),
              "skew(j, i:1)"),
      planned(overDoubles(R"(
  for (int row = 0; row < n; row++)
    for (int x = 0; x < p - m + 1; x++)
      for (int k = 0; k < m; k++)
        a[row * (p - m + 1) + x] += c[row * ld + k] * d[x + k];
)"),
              "jam(row)"),
      planned(over(Element::Byte, R"(
  for (int y = 0; y < n; y++)
    for (int x = 0; x < m; x++) {
      unsigned char low = 255;
      for (int u = 0; u < p % 4; u++)
        for (int v = 0; v < p % 4; v++)
          if (c[(y + u) * ld + x + v] < low)
            low = c[(y + u) * ld + x + v];
      a[y * ld + x] = low;
    }
)"),
              "vectorize(x)"),
      planned(overDoubles(R"(
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      for (int k = 0; k < p; k++)
        a[i * ld + j] = __builtin_fmin(a[i * ld + j], 1 + c[i * ld + k] + d[k * ld + j]);
)"),
              "jam(i)"),
      planned(overDoubles(R"(
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      a[i * ld + j] = c[(i + 1) % n * ld + j] + c[i * ld + (j + 1) % m] + c[i * ld + (j + m - 1) % m];
)"),
              "vectorize(j)"),
      planned(overDoubles(R"(
  double change = 0;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      a[i * ld + j] = 0.5 * (c[i * ld + j] + d[i * ld + j]);
      if (__builtin_fabs(a[i * ld + j] - c[i * ld + j]) > change)
        change = __builtin_fabs(a[i * ld + j] - c[i * ld + j]);
    }
  out[0] = change;
)"),
              "vectorize(j)"),
      planned(overDoubles(R"(
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      a[i * ld + j] = (double)((long double)c[i * ld + j] * 3);
)"),
              "interchange(i, j)"),
      planned(overDoubles(R"(
  for (int t = 0; t < n / 4; t++)
    for (int o = 0; o < m; o++) {
      double sums[4];
      for (int u = 0; u < 4; u++)
        sums[u] = b[o];
      for (int k = 0; k < p; k++)
        for (int u = 0; u < 4; u++)
          sums[u] += c[(4 * t + u) * ld + k] * d[o * ld + k];
      for (int u = 0; u < 4; u++)
        a[(4 * t + u) * ld + o] = sums[u];
    }
)"),
              "pack(d"),
      planned(overDoubles(R"(
  const int stride = 1 + p % 2, dilation = 1 + p / 2 % 2;
  for (int y = 0; y < n / 2; y++)
    for (int x = 0; x < m / 2; x++)
      for (int u = 0; u < 3; u++)
        for (int v = 0; v < 3; v++)
          a[y * ld + x] += d[u * 3 + v] * c[(y + u) * ld + x * stride + v * dilation];
)"),
              "specialize(stride:1)"),
  });
}

TEST(Planned, LeavesAloneWhatWouldNotGain) {
  const auto remarksOn = [](const std::string &statement) {
    const Folder folder;
    folder.write("nest.c",
                 overDoubles("\n  for (int i = 0; i < n; i++)\n" + statement + "\n").text("f"));
    return folder.renest({"nest.c", "--report", "text"}).out;
  };
  EXPECT_THAT(remarksOn("if (c[i] < 0 && d[i] > c[i]) a[i] += b[i] * b[i];"),
              testing::HasSubstr("no faster order"));
  EXPECT_THAT(remarksOn("a[0] += c[i] * d[i];"), testing::HasSubstr("--reassociate"));
}

} // namespace
} // namespace renest::test
