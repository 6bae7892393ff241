// The steps that run iterations at the same time: in lanes, threads or processors.
#include "tests/rules/cases.h"

#include <gmock/gmock.h>

namespace renest::test {
namespace {

Case vectorized(Element element, const std::string &statement) {
  const std::string body = "\n  " + typeName(element) +
                           " total = b[0];\n  for (int i = 0; i < n; i++)\n    " + statement;
  return {"vectorize(i)", over(element, body + "\n  out[0] = total;\n"), "", "vector_size"};
}

TEST(Steps, VectorizeOneLoop) {
  using enum Element;
  expectApplied({
      vectorized(Float, "a[i] = c[i] * total + d[m] * i;"),
      vectorized(Float, "a[i] = c[2 * i] - c[2 * i + 1];"),
      vectorized(Double, "a[3 * i] = c[i * ld];"),
      vectorized(Float, "a[i] = c[n - 1 - i];"),
      vectorized(Double, "a[n - i] += c[i];"),
      vectorized(Float, "a[i] = c[i] * 0.1 + d[i];"),
      vectorized(Float, "if (c[i] > 0) a[i] = d[i];"),
      vectorized(Double, "a[i] = c[i] > 0 ? d[i] : -b[i];"),
      vectorized(Double, "if (i != m) a[i] = c[i];"),
      vectorized(Byte, "a[i] = (c[i] + d[i] + 1) >> 1;"),
      vectorized(Int, "total += c[i] * d[i];"),
      vectorized(Int, "total = c[i] > total ? c[i] : total;"),
      vectorized(Short, "if (c[i] < total) total = c[i];"),
  });
}

TEST(Steps, VectorizeNests) {
  expectApplied({
      {"vectorize(j)", product, "", "vector_size"},
      {"vectorize(i)", rowSums, "", "vector_size"},
      {"vectorize(j)", triangle, "", "vector_size"},
      {"vectorize(i)", transposition, "", "vector_size"},
      {"vectorize(i:4, j:8)", transposition, "", "vector_size"},
      {"vectorize(i:2, j:4)", product, "", "vector_size"},
      {"jam(i:2) vectorize(j)", product, "", "vector_size"},
      {"skew(j, i:2) vectorize(i)", wavefront, "", "vector_size"},
      {"distribute(i) vectorize(S2, i)", twoStatements, "", "vector_size"},
  });
}

TEST(Steps, Parallel) {
  const Function sharedVariables = overDoubles(R"(
  int i, j;
  double sum;
  for (i = 0; i < n; i++) {
    sum = 0;
    for (j = 0; j < m; j++)
      sum += c[i * ld + j];
    a[i] = sum;
  }
  out[0] = i;
)");
  const std::string pragma = "omp parallel for";
  expectApplied({
      {"parallel(i)", product, "", pragma},
      {"parallel(j)", triangle, "", pragma},
      {"parallel(i)", sharedVariables, "", pragma},
      {"skew(j, i:2) interchange(j, i) parallel(i)", wavefront, "^j i$", pragma},
      {"tile(i:4, j:2v, k:8) pack(d, k_tile) vectorize(j) parallel(i_tile)", product, "", pragma},
  });
}

class Cyclic : public testing::TestWithParam<std::string> {
protected:
  /// Prints which of the processors, numbered from 1, visited each element.
  std::string visitors(const std::string &recipe, const std::string &processors) const {
    const std::string file = "grid" + GetParam();
    folder.write(file, R"(#include <stdio.h>
int grid[3][5];
void visit(int x, int y, int name) {
  (void)x, (void)y;
  for (int i = 0; i < 3; i++)
    for (int j = 0; j < 5; j++)
      grid[i][j] += name;
}
int main(void) {
  )" + processors + R"(
  for (int k = 0; k < 15; k++)
    printf(k % 5 == 4 ? "%d " : "%d", grid[k / 5][k % 5]);
}
)");
    folder.outputOf(
        {renestProgram(), "-i", file, "--replace", "--function", "visit", "--recipe", recipe});
    return compileAndRun(folder, file);
  }

  const Folder folder;
};

TEST_P(Cyclic, DealsIterationsRoundTheProcessors) {
  EXPECT_EQ(visitors("cyclic(j, x, 3)", "visit(0, 0, 1), visit(1, 0, 2), visit(2, 0, 3);"),
            "12312 12312 12312 ");
}

TEST_P(Cyclic, DealsOverAGridOfProcessors) {
  EXPECT_EQ(visitors("cyclic(i, y, 2) cyclic(j, x % 2, 1 + 1)",
                     "visit(0, 0, 1), visit(1, 0, 2), visit(0, 1, 3), visit(1, 1, 4);"),
            "12121 34343 12121 ");
}

INSTANTIATE_TEST_SUITE_P(Languages, Cyclic, testing::Values(".c", ".cpp"));

} // namespace
} // namespace renest::test
