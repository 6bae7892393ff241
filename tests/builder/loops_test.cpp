#include "tests/builder/modelled.h"

namespace renest::test {
namespace {

using Loops = Modelled;

TEST_F(Loops, ATriangularNestIsOneStatement) {
  EXPECT_EQ(
      modelOfBody("for (int i = 0; i < n; i++) for (int j = i; j >= 0; j--) a[i][j] += x[j];"),
      "invariant n = n : int\narray x = x : unknown\narray a = a : unknown\ndescending j\n"
      "S1 [i, j : i >= 0 && -i + n - 1 >= 0 && i - j >= 0 && j >= 0] "
      "a[i][j] = (a[i][j] + x[j])\n");
}

TEST_F(Loops, OtherStepsCountIterations) {
  EXPECT_THAT(modelOfBody("for (int i = 2; i < n; i += 3) x[i] = 0;"),
              has("[i : i >= 0 && -3*i + n - 3 >= 0] x[3*i + 2] = 0.0"));
}

TEST_F(Loops, AWalkDownAColumnAssumesWholeRows) {
  EXPECT_THAT(modelOfBody("int size = 9;\nfor (int c = 0; c < n; c++)"
                          "  for (int at = c; at < size; at += n) x[at] = 0;"),
              has("rem(size, n) == 0", "-at + div(size, n) - 1 >= 0] x[at*n + c]"));
}

TEST_F(Loops, NotEqualAssumesThatTheEndIsAhead) {
  EXPECT_THAT(modelOfBody("for (int i = 3; i != n; i++) x[i] = 0;"),
              has("assume [ : true] n - 3 >= 0"));
}

TEST_F(Loops, RunningPointersLeaveNoStatement) {
  EXPECT_THAT(
      modelOfBody("for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) *x++ = a[i][j];"),
      testing::AllOf(has("x[i*n + j] = a[i][j]"), lacks("S2")));
}

TEST_F(Loops, ACounterIsHandedOverOnlyIfItIsRead) {
  const std::string loop = "int i;\nfor (i = 0; i < n; i++) x[i] = 0;\n";
  EXPECT_THAT(modelOfBody(loop + "x[0] = i;"), has("S2 [ : true] i#2 = (int)(max(0, n))"));
  EXPECT_THAT(modelOfBody(loop + "if (n) i = 1; x[0] = i;"), has("S2"));
  EXPECT_THAT(modelOfBody(loop + "switch (n) { case 1: i = 1; case 2: x[0] = i; }"), has("S2"));
  EXPECT_THAT(modelOfBody(loop + "x[0] = 1; for (i = 0; i < n; i++) x[i] = 1;"), lacks("S2"));
}

TEST_F(Loops, UnsignedArithmeticIsAssumedNotToWrapOnlyInIndices) {
  EXPECT_THAT(modelOfBody("for (unsigned i = 0; i < 9; i++) x[i - n] = 0;"), has("] i - n >= 0"));
  EXPECT_THAT(modelOfBody("for (unsigned i = 0; i < 9; i++) x[i] = i - n;"), lacks("assume"));
}

TEST_F(Loops, SignedArithmeticWrapsIfTheBuildSaysSo) {
  const std::string source = function("\nfor (int i = 0; i < 9; i++) x[i + n] = 0;");
  EXPECT_THAT(modelOf(source), lacks("assume"));
  EXPECT_THAT(modelOf(source, {"-fwrapv"}), has("-i - n + 2147483647 >= 0"));
}

TEST_F(Loops, TestsOnCountersNarrowTheDomainAndOthersArePredicates) {
  EXPECT_THAT(modelOfBody("for (int i = 0; i < 9; i++) if (i > 2 && n && x[i] < 0) x[i] = 0;"),
              has("&& i - 3 >= 0] if ((bool)n && (x[i] < 0.0)) x[i] = 0.0"));
}

TEST_F(Loops, BothArmsOfATestBecomeOneAssignment) {
  EXPECT_THAT(modelOfBody("for (int i = 0; i < n; i++) if (x[i] < 0) x[i] = 0; else x[i] *= 2;"),
              has("S1 [i : i >= 0 && -i + n - 1 >= 0] x[i] = ((x[i] < 0.0) ? 0.0 : (x[i] * 2.0))"));
}

TEST_F(Loops, ALoadIsSavedBeforeItIsOverwritten) {
  EXPECT_THAT(modelOfBody("for (int i = 0; i < n; i++) a[0][i] = x[i]++;"),
              has("old_x = x[i]", "a[0][i] = old_x"));
}

TEST_F(Loops, RefusalsNameTheConstruct) {
  const std::map<std::string, std::string> reasons = {
      {"if (x[i] < 0) break;", "`break` depends on data"},
      {"if (i < 3) break;", "the test for a `break` is not a bound"},
      {"if (x[i] < 0) return;", "`return` leaves"},
      {"static int calls; calls++;", "`calls` is static"},
      {"double row[n]; row[0] = 1;", "`row` is allocated"},
      {"switch (i) { default: ; }", "`switch`"},
      {"for (int j = 0; j < i * i; j++) x[j] = 1;", "the bounds of `j` multiply"},
      {"for (int j = 1; j < n; j *= 2) x[j] = 1;", "tests `j`, which does not change by the same"},
      {"for (int j = 0; j < x[i]; j++) x[j] = 1;", "`j < x[i]` reads a value that may change"},
      {"*(volatile double *)x = 1;", "`volatile`"}};
  for (const auto &[body, reason] : reasons)
    EXPECT_THAT(modelOfBody("for (int i = 0; i < n; i++) { " + body + " x[i] = 0; }"),
                has("refused: ", reason));
}

TEST_F(Loops, ARefusalInACalleePointsAtBothPlaces) {
  const Nest nest = nestsIn("double noise(void);\n"
                            "static double jitter(double v) {\n  return v + noise();\n}\n" +
                            function("\nfor (int i = 0; i < n; i++)\n  x[i] = jitter(x[i]);"))
                        .at(0);
  EXPECT_THAT(reasonOf(nest), has("`noise()` may write memory"));
  EXPECT_EQ(nest.refusal->where.line, 7U);
  EXPECT_EQ(nest.refusal->notes.at(0).where.line, 3U);
}

TEST_F(Loops, CallsThatMultiplyAreGivenUpOn) {
  std::string source = "static int f0(int v) { return v; }\n";
  for (int level = 1; level < 14; ++level) {
    const std::string call = "f" + std::to_string(level - 1) + "(v)";
    source += "static int f" + std::to_string(level) + "(int v) { " + call + "; " + call +
              "; return " + call + "; }\n";
  }
  EXPECT_THAT(modelOf(source + function("\nfor (int i = 0; i < n; i++) x[i] = f13(i);")),
              has("the nest is too large"));
}

} // namespace
} // namespace renest::test
