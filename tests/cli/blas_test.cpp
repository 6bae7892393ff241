// `--library blas`, against OpenBLAS.
#include "tests/cli/project.h"

namespace renest::test {
namespace {

class Blas : public Project {
protected:
  std::string withBlas(const std::string &name, const Command &more = {}) const {
    return printed(Command{name, "--library", "blas", "--reassociate"} + more);
  }

  /// For a nest in a function that has `n`, `x`, `y`, `a`, `b`, `c`, `f` and `rows`.
  std::string rewritten(const std::string &nest) const {
    write("nest.c", "void run(int n, double *x, double *y, double *a, double *b, double *c, "
                    "float *f, double **rows) {\n" +
                        nest + "\n}\n");
    return withBlas("nest.c");
  }
};

const std::string openblas = "-Wl,--no-as-needed,-lopenblas";
const std::string threeLoops =
    "for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) for (int k = 0; k < n; k++) ";

TEST_F(Blas, StaysWithinTheErrorBound) {
  for (const std::string name : {"products.c", "products_main.c"})
    write(name, readFile(sourceRoot() / "tests/cli/programs" / name));
  // A library that does nothing shows that the calls are reached.
  std::string idle;
  for (const std::string precision : {"s", "d"})
    for (const char *routine : {"gemm", "syrk", "ger", "gemv", "dot"})
      idle += "double cblas_" + precision + routine + "(void) { return 0; }\n";
  write("idle.c", idle);
  for (const auto &[type, compiler] :
       {std::pair("-DT=double", Compiler::Gcc), {"-DT=float", Compiler::Clang}}) {
    write("rewritten.c", withBlas("products.c", {"--", type, "-DNAMED(x)=x", "-std=c89"}));
    EXPECT_EQ(countOf(read("rewritten.c"), "/* with"), 14);
    EXPECT_EQ(compileAndRun(*this, "products_main.c", compiler,
                            {type, "-O1", "-Wnested-externs", "-Wredundant-decls", openblas}),
              "");
    EXPECT_EQ(
        countOf(compileAndRun(*this, "products_main.c", compiler, {type, "-O0", "idle.c"}), " 0\n"),
        14);
  }
}

TEST_F(Blas, BuildsInAnyScopeWithOrWithoutTheHeader) {
  const std::string body = matmul.substr(matmul.find('('));
  write("scopes.cpp", R"(#ifdef WITH_HEADER
#include <cblas.h>
#endif
namespace {
void hidden)" + body + "}\nextern \"C\" void linked" +
                          body + "template <typename T> void generic" +
                          replaced(body, "double *c", "T *c") + R"(
extern "C" int printf(const char *, ...);
int main() {
  static double a[400], c[400];
  a[0] = 3;
  hidden(20, a, a, c), linked(20, a, a, c), generic(20, a, a, c);
  printf("%g\n", c[0]);
}
)");
  write("scopes.cpp", withBlas("scopes.cpp"));
  EXPECT_EQ(countOf(read("scopes.cpp"), "// blas(S1)"), 3);
  for (const Compiler compiler : {Compiler::Gcc, Compiler::Clang})
    for (const char *header : {"-DWITH_HEADER", "-UWITH_HEADER"})
      EXPECT_EQ(compileAndRun(*this, "scopes.cpp", compiler, {header, "-O0", openblas}), "27\n");
  outputOf({"clang++-22", "--target=aarch64-linux-gnu", "-Werror", "-c", "scopes.cpp"});

  write("header.c", "#include <cblas.h>\n" + matmul);
  write("header.c", withBlas("header.c"));
  outputOf(compilerFor("header.c", Compiler::Gcc) + Command{"-c", "header.c"});
}

TEST_F(Blas, TakesStandardArrays) {
  write("arrays.cpp", R"(#include <array>
#include <cstdio>
using Row = std::array<double, 40>;
void apply(const std::array<Row, 40> &a, const Row &x, Row &y) {
  for (int i = 0; i < 40; i++)
    for (int j = 0; j < 40; j++)
      y[i] += a[i][j] * x[j];
}
int main() {
  std::array<Row, 40> a{};
  Row x{}, y{};
  a[1][0] = 2, a[2][1] = 3, x[0] = 5;
  apply(a, x, y), apply(a, x, x);
  std::printf("%g %g %g\n", y[1], y[2], x[2]);
}
)");
  for (const std::string &text : {withBlas("arrays.cpp"), printed({"arrays.cpp"})}) {
    write("out.cpp", text);
    EXPECT_EQ(blocksIn("out.cpp"), 1);
    EXPECT_EQ(compileAndRun(*this, "out.cpp", Compiler::Gcc, {openblas}), "10 0 30\n");
  }
}

TEST_F(Blas, PassesZeroAsBetaOnlyForAFill) {
  EXPECT_THAT(
      rewritten("for (int i = 0; i < n; i++) { y[i] = 0;\n"
                "for (int j = 0; j < n; j++) y[i] += a[i * n + j] * x[j]; }"),
      HasSubstr("blas_dgemv(row_major, as_stored, n, n, 1, &a[0], n, &x[0], 1, 0, &y[0], 1);"));
  EXPECT_THAT(rewritten("for (int i = 0; i < n; i++) { if (i > 0) y[i] = 0;\n"
                        "for (int j = 0; j < n; j++) y[i] += a[i * n + j] * x[j]; }"),
              HasSubstr("&x[0], 1, 1, &y[0], 1);"));
}

TEST_F(Blas, CallsOnceForEachProductOfANest) {
  EXPECT_THAT(rewritten("for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) {\n"
                        "y[i] += a[i * n + j] * x[j]; c[j] += a[i * n + j] * b[i]; }"),
              AllOf(HasSubstr("(row_major, as_stored"), HasSubstr("(row_major, transposed")));
}

TEST_F(Blas, KeepsTheThreadsOfABatch) {
  edit("matmul.c", "  for", "#pragma omp parallel for\n  for");
  EXPECT_THAT(withBlas("matmul.c", {"--", "-fopenmp"}), HasSubstr("// blas(S1)\n"));
  edit("matmul.c", "  for (int i", "  for (int l = 0; l < n; l++) for (int i");
  edit("matmul.c", "c[i * n", "c[(l * n + i) * n");
  edit("matmul.c", "a[i * n", "a[(l * n + i) * n");
  EXPECT_THAT(withBlas("matmul.c", {"--", "-fopenmp"}), HasSubstr("// blas(S1) parallel(l)\n"));
}

TEST_F(Blas, LeavesNearMissesToThePlanner) {
  for (const char *statement : {"c[i * n + j] += c[i * n + k] * b[k * n + j];",
                                "c[i * n + j] += a[i * n + k] + b[k * n + j];",
                                "c[i * n + j] += a[i * n + k + 1] * b[k * n + j];",
                                "c[i * n + j] += f[i * n + k] * b[k * n + j];",
                                "c[i * n + j] += rows[i][k] * b[k * n + j];",
                                "if (x[k] > 0) c[i * n + j] += a[i * n + k] * b[k * n + j];",
                                "if (k <= i) c[i * n + j] += a[i * n + k] * b[k * n + j];"})
    EXPECT_THAT(rewritten(threeLoops + statement), Not(HasSubstr("cblas"))) << statement;
}

TEST_F(Blas, RefusesStepsThatDoNotFit) {
  const Command run = {"matmul.c", "--library", "blas", "--reassociate", "--recipe"};
  EXPECT_THAT(renest(run + Command{"blas(S1) tile(k:8)"}), exitsWith(2, "must stay as"));
  EXPECT_THAT(renest(run + Command{"blas(S7)"}), exitsWith(2, "no statement `S7`"));
  edit("matmul.c", "] * b", "] / b");
  EXPECT_THAT(renest(run + Command{"blas(S1)"}), exitsWith(2, "no product that BLAS computes"));
}

} // namespace
} // namespace renest::test
