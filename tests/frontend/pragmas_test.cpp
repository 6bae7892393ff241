#include "tests/frontend/project.h"

namespace renest::test {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

const std::string outer = "for (int i = 0; i < n; i++)\n";
const std::string inner = "for (int j = 0; j < n; j++)\n";
const std::string innermost = "for (int k = 0; k < n; k++)\na[i][j] += b[j][k];";

class Pragmas : public Project {
protected:
  /// The verdicts on three nested loops, which must be the same with and without OpenMP.
  std::string verdicts(const std::string &above, const std::string &between = "",
                       const std::string &macros = "") {
    const std::string source =
        macros + function("\n" + above + "\n" + outer + between + "\n" + inner + innermost);
    const Texts found = verdictsOf(nestsIn(source));
    EXPECT_EQ(verdictsOf(nestsIn(source, {"-fopenmp"})), found);
    std::string text;
    for (const std::string &verdict : found)
      text += verdict.substr(verdict.find(' '));
    return text.substr(1);
  }
};

TEST_F(Pragmas, HintsStayWithTheirLoop) {
  for (const std::string hint :
       {"#pragma GCC ivdep", "#pragma GCC unroll 4\n#pragma omp simd", "# pragma vendor \\\n hint",
        "#pragma clang loop unroll(enable)", "_Pragma(\"GCC ivdep\")", "IVDEP",
        "#ifdef __INTEL_COMPILER\n#pragma ivdep\n#elif defined X\n#pragma vector\n#endif"}) {
    const std::string macros =
        "#ifdef FAST\n#define IVDEP _Pragma(\"GCC ivdep\")\n#else\n#define IVDEP\n#endif\n";
    EXPECT_EQ(verdicts("#pragma scop\n" + hint, hint, macros), "ok ok ok") << hint;
    const std::vector<Nest> nests = nestsOf("main.c");
    EXPECT_THAT(textOf(nests.at(0)), StartsWith(hint + "\n" + outer));
    EXPECT_THAT(textOf(nests.at(1)), StartsWith(hint + "\n" + inner));
  }
}

TEST_F(Pragmas, AnAttributeStaysWithItsLoop) {
  const std::string loop = "[[likely]]\nfor (int i = 0; i < n; i++) x[i] = 0;";
  EXPECT_EQ(textOf(nestsInCxx(function("if (n)\n" + loop), {"-std=c++20"}).at(0)), loop);
}

TEST_F(Pragmas, OneInAnotherBranchBindsAnotherLoop) {
  const Nest nest =
      nestsIn(function("\n#if 0\n#pragma omp for\n" + outer + ";\n#endif\n" + outer + "x[i] = 0;"))
          .at(0);
  EXPECT_EQ(textOf(nest), outer + "x[i] = 0;");
  EXPECT_EQ(reasonOf(nest), "");
}

TEST_F(Pragmas, MayBeInAnotherFile) {
  folder.write("threads.h", "#pragma omp parallel for\n");
  EXPECT_EQ(verdicts("#include \"threads.h\""), "refused ok ok");
  folder.write("loop.h", outer + "x[i] = 0;\n");
  EXPECT_THAT(reasonOf(nestsIn(function("\n#pragma omp for\n#include \"loop.h\"")).at(0)),
              HasSubstr("in another file"));
}

TEST_F(Pragmas, ParallelForIsOfferedWithItsThreads) {
  EXPECT_EQ(verdicts("#pragma omp parallel for"), "threaded ok ok");
  EXPECT_EQ(verdicts("#ifdef _OPENMP\n#pragma omp parallel for schedule(static, 4)\n#endif"),
            "threaded ok ok");
  EXPECT_EQ(verdicts("#pragma omp parallel for collapse(2) shared(a)"), "threaded refused ok");
  EXPECT_EQ(verdicts("#pragma omp parallel for collapse(DEPTH)"), "threaded refused refused");
}

TEST_F(Pragmas, OtherConstructsLeaveTheLoopsBelowThem) {
  for (const char *construct :
       {"#pragma omp for", "#pragma omp parallel for num_threads(2)", "#pragma omp critical",
        "#pragma omp simd reduction(+ : n)", "#pragma acc kernels", "OMP(parallel for)",
        "#ifdef THREADS\n#pragma omp parallel for\n#endif"})
    EXPECT_EQ(verdicts(construct, "",
                       "#ifdef _OPENMP\n#define TEXT(s) #s\n#define OMP(s) _Pragma(TEXT(omp s))\n"
                       "#else\n#define OMP(s)\n#endif\n"),
              "refused ok ok")
        << construct;
  EXPECT_EQ(verdicts("#pragma acc parallel loop tile(8, 8)"), "refused refused ok");
  EXPECT_EQ(verdicts("_Pragma(\"omp for collapse(2)\")"), "refused refused ok");
}

TEST_F(Pragmas, AConstructInsideRefusesTheNest) {
  EXPECT_EQ(verdicts("", "#pragma omp parallel for"), "refused threaded ok");
  for (const std::string pragma :
       {"omp atomic", "omp barrier", "STDC FP_CONTRACT OFF", "clang fp contract(off)"})
    EXPECT_THAT(
        reasonOf(nestsIn(function("\n" + outer + "{\n#pragma " + pragma + "\nx[i] += 1; }"))[0]),
        HasSubstr(pragma));
  EXPECT_THAT(reasonOf(nestsIn("static void add(double *p) {\n#pragma omp atomic\n*p += 1; }\n" +
                               function("\n" + outer + "add(&x[i]);"))[0]),
              HasSubstr("omp atomic"));
}

TEST_F(Pragmas, APrivateVariableMustBeATemporary) {
  const auto reason = [&](const std::string &body, const std::string &after) {
    return reasonOf(
        nestsIn(function("int i = 0; double t = 1;\n#pragma omp parallel for private(t)\n"
                         "for (i = 0; i < n; i++) {" +
                         body + "}\n" + after))
            .at(0));
  };
  EXPECT_EQ(reason("t = x[i]; x[i] = t * t;", ""), "");
  EXPECT_THAT(reason("t = x[i]; x[i] = t * t;", "x[0] = t;"), HasSubstr("`t`"));
  EXPECT_THAT(reason("t = x[i]; x[i] = t * t;", "x[0] = i;"), HasSubstr("`i`"));
  EXPECT_THAT(reason("x[i] = t;", ""), HasSubstr("reads it unset"));
}

TEST_F(Pragmas, DefaultNoneAllowsNoFurtherVariable) {
  const auto reason = [&](const std::string &value) {
    return reasonOf(nestsIn("double gain;\nstatic double scale(double v) { return gain * v; }\n" +
                            function("\n#pragma omp parallel default(none) shared(n, x)\n{\n" +
                                     outer + "x[i] = " + value + ";\n}"))
                        .at(0));
  };
  EXPECT_EQ(reason("2"), "");
  EXPECT_THAT(reason("scale(2)"), HasSubstr("would name `gain`"));
}

} // namespace
} // namespace renest::test
