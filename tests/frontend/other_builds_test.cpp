#include "tests/frontend/project.h"

namespace renest::test {
namespace {

using testing::Contains;
using testing::HasSubstr;

class OtherBuilds : public Project {
protected:
  /// The build conditions of a loop with this body, or the reason for its refusal.
  Texts outcome(const std::string &above, const std::string &body, const Command &flags = {}) {
    const Nest nest =
        nestsIn(above + "\n" + function("\nfor (int i = 0; i < n; i++) {\n" + body + "\n}"), flags)
            .at(0);
    return nest.refusal ? Texts{reasonOf(nest)} : nest.site.buildConditions;
  }
};

TEST_F(OtherBuilds, PinsConditionalsInTheNest) {
  const std::string body =
      "#if LEVEL > 1 || defined(ALL) // why\nx[i] = 1;\n#elif !SKIP\n"
      "#if !defined(PLAIN)\nx[i] = 2;\n#endif\n#else\n#ifdef UNSEEN\nx[i] = 3;\n"
      "#endif\n#endif\n#if 0\nx[i] = 4;\n#endif";
  EXPECT_EQ(outcome("", body), (Texts{"!(LEVEL > 1 || defined(ALL))", "!SKIP", "!defined PLAIN"}));
  EXPECT_EQ(outcome("", body, {"-DALL"}), Texts{"(LEVEL > 1 || defined(ALL))"});
}

TEST_F(OtherBuilds, PassesOverBlocksButNotCodeThatIsCompiled) {
  const std::string head =
      "#if defined __GNUC__ && !defined RENEST_OFF\n#pragma omp atomic\nblock\n";
  EXPECT_EQ(outcome("", head + "#endif\nx[i] = 1;"), Texts{});
  EXPECT_THAT(outcome("", head + "#else\nx[i] = 1;\n#endif"), Contains(HasSubstr("omp atomic")));
}

TEST_F(OtherBuilds, PinsAnElseThatAnotherBuildAdds) {
  EXPECT_EQ(nestsIn(function("\nfor (int i = 0; i < n; i++) if (i > 2) x[i] = 0;\n"
                             "#ifdef BOTH\nelse x[i] = 1;\n#endif"))
                .at(0)
                .site.buildConditions,
            Texts{"!defined BOTH"});
}

TEST_F(OtherBuilds, PinsWhatChoseAMacro) {
  EXPECT_EQ(outcome("#define OP +=", "x[i] OP 2;"), Texts{});
  EXPECT_EQ(outcome("#ifdef MUL\n#define OP *=\n#else\n#define OP +=\n#endif", "x[i] OP 2;"),
            Texts{"!defined MUL"});
  EXPECT_EQ(outcome("#define OP +=\n#ifdef MUL\n#undef OP\n#define OP *=\n#endif", "x[i] OP 2;"),
            Texts{"!defined MUL"});
  folder.write("add.h", "#ifndef ADD_H\n#define ADD_H\n#define OP +=\n#endif\n");
  EXPECT_EQ(outcome("#include \"add.h\"\n#include \"add.h\"", "x[i] OP 2;"), Texts{});
  EXPECT_EQ(outcome("#if !MUL\n#include \"add.h\"\n#endif", "x[i] OP 2;"), Texts{"!MUL"});
}

TEST_F(OtherBuilds, PinsANameThatAnotherBuildMakesAMacro) {
  EXPECT_EQ(
      outcome("#include <math.h>\n#ifdef ROUGH\n#define fabs(v) (v)\n#endif", "x[i] = fabs(x[i]);"),
      Texts{"!defined ROUGH"});
}

TEST_F(OtherBuilds, NeedsNoPinForWhatHoldsTheNestToo) {
  const std::string source = "#ifdef __GNUC__\n#define OP +=\n" +
                             function("\nfor (int i = 0; i < n; i++) x[i] OP 2;") + "#endif\n";
  const Nest nest = nestsIn(source).at(0);
  EXPECT_EQ(reasonOf(nest), "");
  EXPECT_EQ(nest.site.buildConditions, Texts{});
}

TEST_F(OtherBuilds, RefusesAChoiceThatCannotBeRestated) {
  EXPECT_THAT(outcome("#ifndef OP\n#define OP +=\n#endif", "x[i] OP 2;"),
              Contains(HasSubstr("`#ifndef OP` cannot be tested")));
  EXPECT_THAT(outcome("#ifndef HOOK\n#define HOOK\n#endif", "x[i] = 2; HOOK;"),
              Contains(HasSubstr("`#ifndef HOOK` cannot be tested")));
  EXPECT_THAT(outcome("#define K 1\n#if K\n#define OP +=\n#endif\n#undef K", "x[i] OP 2;"),
              Contains(HasSubstr("`#if K` cannot be tested")));
  EXPECT_THAT(outcome("", "x[i] OP 2;", {"-DOP=+="}), Contains(HasSubstr("command line")));
  EXPECT_THAT(outcome("#define HERE __LINE__", "x[i] = HERE;"), Contains(HasSubstr("__LINE__")));
}

TEST_F(OtherBuilds, LetsSizesAndTypesChange) {
  const std::string above = "#ifndef N\n#define N 8\n#endif\n#ifndef REAL\n#define REAL double\n"
                            "#endif\n#define AT(i) x[(i) * N]";
  for (const char *body : {"REAL t = x[i + N]; x[i] = t;", "AT(i) = 0;"}) {
    EXPECT_EQ(outcome(above, body), Texts{}) << body;
    EXPECT_EQ(outcome(above, body, {"-DN=4", "-DREAL=float"}), Texts{}) << body;
  }
}

TEST_F(OtherBuilds, PinsFunctionsAndDeclarations) {
  EXPECT_EQ(
      outcome("#ifndef SLOW\nstatic double half(double v) {\n#if EXACT\nreturn v / 2;\n#else\n"
              "return v * 0.5;\n#endif\n}\n#endif",
              "x[i] = half(x[i]);"),
      (Texts{"!defined SLOW", "!EXACT"}));
  EXPECT_EQ(
      outcome("#ifdef SHARED\nextern double *y;\n#else\ndouble y[64];\n#endif", "x[i] = y[i];"),
      Texts{"!defined SHARED"});
}

TEST_F(OtherBuilds, LeavesHintsToEachCompiler) {
  const auto hintedWith = [&](const std::string &otherwise) {
    return outcome("#define SAY(x) _Pragma(#x)\n#ifdef __clang__\n"
                   "#define HINT SAY(clang loop unroll(enable))\n#else\n" +
                       otherwise + "\n#endif",
                   "HINT\nfor (int j = 0; j < n; j++) x[j] += i;");
  };
  EXPECT_EQ(hintedWith("#define HINT SAY(GCC ivdep) SAY(GCC unroll 2)"), Texts{});
  EXPECT_EQ(hintedWith("#define HINT"), Texts{});
  EXPECT_EQ(hintedWith("#define HINT SAY(GCC ivdep) if (i > 1)"), Texts{"defined __clang__"});
  EXPECT_EQ(hintedWith("#define HINT HINT"), Texts{"defined __clang__"});
}

TEST_F(OtherBuilds, PinsARemovedAssert) {
  EXPECT_EQ(outcome("#include <assert.h>", "assert(i < 9); x[i] = 0;", {"-DNDEBUG"}),
            Texts{"defined NDEBUG"});
}

TEST_F(OtherBuilds, PinsHiddenReadsOfWhatTheNestLeaves) {
  const auto conditions = [&](const std::string &after) {
    return nestsIn("#include <assert.h>\n" +
                       function("int i;\nfor (i = 0; i < n; i++) x[i] = 0;\n" + after),
                   {"-DNDEBUG"})
        .at(0)
        .site.buildConditions;
  };
  EXPECT_EQ(conditions("#ifdef LOG\nx[0] = i;\n#endif"), Texts{"!defined LOG"});
  EXPECT_EQ(conditions("#ifdef LOG\nx[0] = n;\n#endif"), Texts{});
  EXPECT_EQ(conditions("assert(i == n);"), Texts{"defined NDEBUG"});
}

} // namespace
} // namespace renest::test
