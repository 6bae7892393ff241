// `--verify` and `--tune`, as users run them.
#include "tests/cli/project.h"

#include "llvm/Support/JSON.h"

namespace renest::test {
namespace {

/// Its block is short, so that its harnesses build quickly.
const std::string columnSums =
    R"(void sums(int rows, int cols, const float *table, float *sum) {
  // renest: interchange(r, c)
  for (int c = 0; c < cols; c++)
    for (int r = 0; r < rows; r++)
      sum[c] += table[r * cols + c];
}
)";

const std::string reminder = "#endif // renest: after editing the loop below, run renest again\n";

class Verify : public Project {
protected:
  Finished verify(const std::string &name, const Command &more = {}) const {
    return run(Command{"env", "-u", "CC", "-u", "CXX", renestProgram(), "--verify", name} + more);
  }

  /// A block as a user might have edited it, with `code` under its `if`.
  Finished verifyBlock(const std::string &head, const std::string &test, const std::string &code,
                       const std::string &loop, const std::string &with = "") const {
    write("hand.c", head + " {\n#if defined __GNUC__ && !defined RENEST_OFF\n" +
                        "  // renest v1 00000000 00000000: generated\n" + with +
                        "  // tile(i:8)\n  if (" + test + ") {\n    " + code + "\n  } else\n" +
                        reminder + "  " + loop + "\n}\n");
    return verify("hand.c", {"--size", "n=500"});
  }
};

TEST_F(Verify, RunsANewBlockAndReportsIt) {
  write("sums.c", columnSums);
  std::filesystem::create_directory(path() / "temporary");
  const Finished done =
      run({"env", "TMPDIR=" + (path() / "temporary").string(), renestProgram(), "--verify",
           "--size", "rows=300,cols=200", "--report", "json", "sums.c"});
  ASSERT_THAT(done, exitsWith(0, "remark: verified: the same bits"));
  const llvm::json::Value report = llvm::cantFail(llvm::json::parse(done.out));
  const llvm::json::Object &file = *(*report.getAsObject()->getArray("files"))[0].getAsObject();
  const llvm::json::Object &found =
      *(*file.getArray("nests"))[0].getAsObject()->getObject("verification");
  EXPECT_EQ(found.getString("result"), "verified");
  EXPECT_GT(found.getInteger("fastPathInputs"), 20);
  EXPECT_GT(found.getInteger("inputs"), found.getInteger("fastPathInputs"));
  EXPECT_EQ(found.getObject("timing")->getString("sizes"), "rows=300 cols=200");
  EXPECT_TRUE(std::filesystem::is_empty(path() / "temporary"));
  EXPECT_EQ(read("sums.c"), columnSums);
}

TEST_F(Verify, CatchesABoundOffByOne) {
  printed({"-i", "matmul.c"});
  edit("matmul.c", "k < k_end; k++)\n#pragma GCC unroll 6",
       "k < k_end - 1; k++)\n#pragma GCC unroll 6");
  const Finished done = verify("matmul.c", {"-o", "out.c"});
  EXPECT_THAT(done, exitsWith(1, "error: the block differs from the original: `c["));
  EXPECT_THAT(done.err, ContainsRegex("note: input: n=[0-9]+"));
  EXPECT_EQ(read("out.c"), matmul);
}

TEST_F(Verify, CatchesADroppedGuard) {
  write("sums.c", columnSums);
  printed({"-i", "sums.c"});
  edit("sums.c", "goto original_loop;", "(void)0;");
  const Finished done = verify("sums.c");
  EXPECT_EQ(done.status, 1) << done;
  EXPECT_THAT(done.err, ContainsRegex("input: rows=[0-9]+ cols=[0-9]+; sum is table"));
}

const std::string total = "void total(int n, const float *a, float *restrict sum)";
const std::string forwards = "for (int i = 0; i < n; i++) *sum += a[i];";
const std::string backwards = "for (int i = n - 1; i >= 0; i--) *sum += a[i];";

TEST_F(Verify, CatchesAReorderedSum) {
  EXPECT_THAT(verifyBlock(total, "n > 30", backwards, forwards), exitsWith(1, "input: n=31;"));
}

TEST_F(Verify, HoldsABlockThatChangesRoundingToABound) {
  const std::string with = "  // with --reassociate: changes rounding.\n";
  EXPECT_THAT(verifyBlock(total, "n > 30", backwards, forwards, with),
              exitsWith(0, "verified: within the bound"));
  EXPECT_THAT(verifyBlock(total, "n > 30", replaced(backwards, ">=", ">"), forwards, with),
              exitsWith(1, "rounding may explain"));
}

TEST_F(Verify, CatchesWhatLeavesNoTraceInOrdinaryResults) {
  const std::string copy = "void copy(int n, const double *a, double *restrict b)";
  const std::string loop = "for (int i = 0; i < n; i++) b[i] = a[i];";
  EXPECT_THAT(verifyBlock(copy, "n > 9", replaced(loop, "a[i]", "0.0 + a[i]"), loop),
              exitsWith(1, "is 0 after the block, but -0 after the original"));
  EXPECT_THAT(verifyBlock(copy, "n > 9", "volatile double last = a[n]; " + loop, loop),
              exitsWith(1, "reaches `a[10]`, which the original does not"));
  EXPECT_THAT(verifyBlock("int copy(int n, double *b, int i)", "n > 9",
                          "for (int j = 0; j < n; j++) b[j] = 1;",
                          "for (i = 0; i < n; i++) b[i] = 1;\n  return i;"),
              exitsWith(1, "after the block, but 10 after the original"));
  const std::string roots = replaced(loop, "a[i]", "sqrt(a[i])");
  EXPECT_THAT(verifyBlock("#include <errno.h>\n#include <math.h>\n" + copy, "n > 9",
                          roots + " errno = 0;", roots),
              exitsWith(1, "`errno` is 0 after the block"));
}

TEST_F(Verify, DoesNotBlameTheBlockWhereTheOriginalIsUndefined) {
  EXPECT_THAT(
      verifyBlock("void f(int n, const int *a, int *restrict b)", "n > 9",
                  "for (int i = 0; i < n; i++) b[i] = a[i] == 0 ? 7 : (long)a[i] * a[i] / a[i];",
                  "for (int i = 0; i < n; i++) b[i] = a[i] * a[i] / a[i];"),
      exitsWith(0, "remark: verified"));
}

TEST_F(Verify, NeverCallsVerifiedWhatDidNotRun) {
  EXPECT_THAT(verifyBlock(total, "0", forwards, forwards),
              exitsWith(0, "warning: not verified: no input was found that takes the fast path"));
  EXPECT_THAT(verifyBlock(total, "n > 30", "nonsense;", forwards),
              exitsWith(0, "not verified: `cc` cannot build the harness: 'nonsense' undeclared"));
  EXPECT_THAT(run({"env", "CC=no-such-compiler", renestProgram(), "--verify", "matmul.c"}),
              exitsWith(0, "not verified: cannot run `no-such-compiler`"));
}

TEST_F(Verify, ChecksAStaleBlockAsItStands) {
  write("sums.c", columnSums);
  printed({"-i", "sums.c"});
  edit("sums.c", "\n      sum[c] += table[r * cols + c];\n}",
       "\n      sum[c] -= table[r * cols + c];\n}");
  EXPECT_THAT(verify("sums.c"), exitsWith(1, "the block differs"));
}

TEST_F(Verify, WritesNoBlockThatDiffers) {
  // renest makes no faulty block to order, so this compiler spoils the one that it is given.
  write("sums.c", columnSums);
  write("cc", R"(#!/bin/sh
case "$*" in */harness*) sed -i 's/goto original_loop;/(void)0;/' "$2" ;; esac
exec gcc "$@"
)");
  std::filesystem::permissions(path() / "cc", std::filesystem::perms::owner_all);
  EXPECT_THAT(
      run({"env", "CC=" + (path() / "cc").string(), renestProgram(), "-i", "--verify", "sums.c"}),
      exitsWith(1, "the block differs"));
  EXPECT_EQ(read("sums.c"), columnSums);
}

TEST_F(Verify, RunsNothingOfACProgramButTheNest) {
  write("it's a; $(name)/grid.h", R"(extern int size;
extern double field[64][64];
void report(double);
static void relax(int steps) {
  typedef struct { int rows; double **row; } Band;
  enum { margin = 1 };
  const double weights[2] = {0.25, 0.5};
  extern Band *unused(void);
  Band band = *unused();
#define AT(r, c) field[r][c]
  // renest: interchange(r, c)
  for (int c = margin; c < size; c++)
    for (int r = 0; r < band.rows; r++)
      band.row[r][c] = weights[0] * AT(r, c - 1) + weights[1] * steps;
#undef AT
  report(field[1][1]);
}
)");
  write("it's a; $(name)/main.c", R"(#include <stdio.h>
#include "grid.h"
__attribute__((constructor)) static void early(void) { fopen(MARK, "w"); }
int main(void) { fopen(MARK, "w"); relax(3); }
)");
  EXPECT_THAT(verify("it's a; $(name)", {"--", "-DMARK=\"" + (path() / "ran").string() + "\""}),
              exitsWith(0, "grid.h:12:3: remark: verified"));
  EXPECT_FALSE(has("ran"));
}

TEST_F(Verify, RunsEachInstantiationOfAMemberWithClang) {
  write("grid.cpp", R"(#include <vector>
int registerSelf();
static int registered = registerSelf();
template <typename T> class Grid final {
  std::vector<std::vector<T>> cells;
  unsigned rows, cols;
  explicit Grid(int);
public:
  virtual ~Grid();
  void addTo(std::vector<T> &sum) const {
    auto at = [&](unsigned r, unsigned c) { return cells[r][c]; };
    // renest: interchange(r, c)
    for (unsigned c = 0; c < cols; c++)
      for (unsigned r = 0; r < rows; r++)
        sum[c] += at(r, c);
  }
};
template class Grid<float>;
template class Grid<long>;
)");
  const Command command = {"env",      "CXX=clang++-22",         renestProgram(), "-i",
                           "--verify", "--size=rows=40,cols=40", "grid.cpp"};
  EXPECT_THAT(run(command).err,
              AllOf(HasSubstr("remark: verified"), Not(HasSubstr("instantiations"))));
  const std::string text = read("grid.cpp");
  write("grid.cpp", std::string(text).replace(text.rfind("] +=", text.find(reminder)), 4, "] -="));
  EXPECT_THAT(run(command), exitsWith(1, "the block differs from the original: `sum["));
}

TEST_F(Verify, BuildsWithThreadsIfTheBlockHasThem) {
  write("sums.c", replaced(columnSums, "interchange(r, c)", "parallel(c)"));
  EXPECT_THAT(verify("sums.c", {"--parallel", "--size=rows=400,cols=400"}),
              exitsWith(0, "remark: verified"));
}

TEST_F(Verify, DoesNotBlameTheBlockForRacesInAnOriginalWithThreads) {
  edit("matmul.c", "  for (int i",
       "// renest: interchange(k, j) parallel(i)\n#pragma omp parallel for\n  for (int i");
  EXPECT_THAT(verify("matmul.c", {"--size=n=50", "--", "-fopenmp"}),
              exitsWith(0, "remark: verified"));
}

TEST_F(Verify, SeesThroughPointersToSizesAndToVoid) {
  write("sums.c", R"(void sums(const int *n, void *table, float *least) {
  // renest: interchange(r, c) vectorize(c)
  for (int c = 0; c < *n; c++)
    for (int r = 0; r < *n; r++)
      least[c] = __builtin_fminf(least[c], ((float *)table)[r * *n + c]);
}
)");
  EXPECT_THAT(verify("sums.c", {"--size", "n=90"}), exitsWith(0, "note: at n[]=90, with"));
}

TEST_F(Verify, RejectsBadOptions) {
  EXPECT_THAT(renest({"--size", "n=3", "matmul.c"}), exitsWith(2, "needs --verify or --tune"));
  EXPECT_THAT(verify("matmul.c", {"--size", "n"}), exitsWith(2, "such as n=512"));
  EXPECT_THAT(verify("matmul.c", {"--budget", "5"}), exitsWith(2, "--tune"));
  EXPECT_THAT(
      verifyBlock("void f(int m, int *a)", "0", "", "for (int i = 0; i < m; i++) a[i] = 0;"),
      exitsWith(2, "their sizes are `m`"));
}

} // namespace
} // namespace renest::test
