#include "tests/builder/modelled.h"

namespace renest::test {
namespace {

using Objects = Modelled;

TEST_F(Objects, AMemberIsReadOnlyIfTheOriginalReachesIt) {
  EXPECT_THAT(
      modelOf("struct s { int m; double *p; };\nvoid f(int n, struct s *s) {\n"
              "for (int i = 0; i < n; i++) for (int j = 0; j < s->m; j++) s->p[j] += 1;\n}"),
      has("invariant s_m = s->m : int, loaded, if [i : i >= 0 && -i + n - 1 >= 0], from s\n",
          "invariant s_p = s->p : double *, loaded, if"));
}

TEST_F(Objects, ABoundWhoseAddressIsTakenIsGuarded) {
  EXPECT_THAT(modelOf("void read(int *);\nvoid f(int n, int *k) {\nread(&n);\n"
                      "for (int i = 0; i < n; i++) k[i] = 0;\n}"),
              has("invariant n = n : int, loaded, from &n"));
}

TEST_F(Objects, ASizeThatMayBeUnsetIsReadOnlyIfTheOriginalReadsIt) {
  const std::string nest = "\nfor (int i = 0; i < n; i++) for (int j = 0; j < m; j++) a[i][j] = 0;";
  EXPECT_THAT(modelOfBody("int m; if (n > 0) m = 2;" + nest),
              has("invariant m = m : int, if [i :"));
  EXPECT_THAT(modelOfBody("int m; if (n > 0) m = 2; else m = 3;" + nest),
              has("invariant m = m : int\n"));
}

TEST_F(Objects, TheOuterVariablesAreListed) {
  const Nest nest =
      nestsIn("int g;\n" + function("int i;\nfor (i = 0; i < n; i++) { int t = g; x[i] = t; }"))
          .at(0);
  EXPECT_EQ(nest.versions.at(0).outerVariables, (Texts{"i", "n", "x"}));
}

TEST_F(Objects, RestrictCountsOnlyIfNothingIsDerivedFromIt) {
  const auto withBody = [&](const std::string &body) {
    return modelOf("void f(int n, float *restrict p) {\n" + body + "\n}");
  };
  EXPECT_THAT(withBody("for (int i = 0; i < n; i++) p[i] = 0;"), has("p : restrict"));
  EXPECT_THAT(withBody("float *q = p + 1;\nfor (int i = 0; i < n; i++) q[i] = p[i];"),
              lacks("restrict"));
  EXPECT_THAT(withBody("for (int i = 0; i < n; i++) p[i] = ((char *)p)[i];"), lacks("restrict"));
}

TEST_F(Objects, MacrosAndTheConstantsMadeOfThemStayAsText) {
  EXPECT_THAT(
      modelOf("#define N 8\n#define AT(i) x[(i) * N]\nenum { Twice = 2 * N, Three = 3 };\n" +
              function("\nfor (int i = 0; i < Twice; i++) AT(i) = Three;")),
      has("static __builtin_types_compatible_p(__typeof__(N), int)", "invariant N = (N)",
          "Twice - i - 1 >= 0] x[N*i] = 3.0", "invariant Twice = Twice"));
}

TEST_F(Objects, AMacroThatMeansSomethingElseAboveTheNestIsNotCopied) {
  EXPECT_THAT(modelOf("#define K 2\nstatic int k(void) { return K; }\n#undef K\n#define K 3\n" +
                      function("\nfor (int i = 0; i < n; i++) x[i] = k();")),
              has("x[i] = 2.0"));
}

TEST_F(Objects, TypesThatOtherBuildsMayChangeAreTested) {
  const auto withType = [&](const std::string &prelude) {
    return modelOf(prelude +
                   "\nvoid f(int n, real *x) {\nfor (int i = 0; i < n; i++) x[i] /= 2;\n}");
  };
  EXPECT_THAT(withType("#define real float"), has("__builtin_types_compatible_p(real, float)"));
  EXPECT_THAT(withType("typedef long real;"), has("(real, long)", "static sizeof(long) == 8"));
  EXPECT_THAT(withType("#include <stdint.h>\ntypedef int64_t real;"), lacks("sizeof(long)"));
}

TEST_F(Objects, TypesThatTheIncludingFileChoosesAreTested) {
  folder.write("body.h", "{\nint i;\nfor (i = 0; i < n; i++) x[i] = 0.1;\n}\n");
  EXPECT_THAT(modelOf("void f(int n, double *x) {\n#include \"body.h\"\n}\n"),
              testing::AllOf(has("(__typeof__(x[0]), double)"), lacks("S2")));
}

TEST_F(Objects, OnlyTheLibrarysFunctionsAreCalls) {
  const std::string nest = function("\nfor (int i = 0; i < n; i++) x[i] = round(x[i]);");
  EXPECT_THAT(modelOf("#include <math.h>\n" + nest), has("__builtin_round(x[i])"));
  EXPECT_THAT(modelOf("static double round(double v) { return -v; }\n" + nest), has("= -x[i]"));
}

TEST_F(Objects, CallsSayWhatErrnoMayBecome) {
  const std::map<std::string, unsigned> values = {{"fabs", Expr::NoErrno},
                                                  {"sqrt", Expr::Domain},
                                                  {"exp", Expr::Range},
                                                  {"log", Expr::Domain | Expr::Range}};
  for (const auto &[name, expected] : values) {
    const std::string nest = function("\nfor (int i = 0; i < n; i++) x[i] = " + name + "(x[i]);");
    const Region region = nestsIn("#include <math.h>\n" + nest).at(0).versions.at(0);
    EXPECT_EQ(region.statements.at(0).value->errnoValues, expected) << name;
  }
}

TEST_F(Objects, SpansAndCheckedSubscriptsAreSeenThrough) {
  EXPECT_THAT(modelOfCxx("#include <span>\n#include <vector>\n"
                         "static float last(std::span<float> s) { return s.back(); }\n"
                         "void f(std::span<float> a, std::vector<float> &b) {\n"
                         "for (std::size_t i = 0; i < a.size(); i++) b.at(i) = last(a);\n}"),
              has("invariant a = a.data() : const float *, loaded, from &a",
                  "] b_size - i - 1 >= 0\n", "b[i] = a[a_size - 1]"));
}

TEST_F(Objects, AnAssertionInABaseClassBecomesAnAssumption) {
  EXPECT_THAT(
      modelOfCxx("#include <cassert>\n"
                 "template <class D> struct Base { float &at(int i) {\n"
                 "  D &self = static_cast<D &>(*this);\n"
                 "  assert(i < self.size && \"out of range\"); return self.cells[i]; } };\n"
                 "struct Row : Base<Row> { int size; float *cells; };\n"
                 "void f(int n, Row &row) {\nfor (int i = 0; i < n; i++) row.at(i) = 0;\n}"),
      has("] -i + row_size - 1 >= 0\n", "row_cells[i] = 0.0f"));
}

TEST_F(Objects, AVirtualCallIsFollowedOnlyIfItIsFinal) {
  const auto withSuffix = [&](const std::string &suffix) {
    return modelOfCxx("struct S { virtual float g(float v) const " + suffix +
                      " { return -v; } };\n" +
                      "void f(int n, float *x, const S &s) {\n"
                      "for (int i = 0; i < n; i++) x[i] = s.g(x[i]);\n}");
  };
  EXPECT_THAT(withSuffix(""), has("`g()` is virtual"));
  EXPECT_THAT(withSuffix("final"), has("= -x[i]"));
}

} // namespace
} // namespace renest::test
