// The steps that take consecutive nests together.
#include "tests/rules/cases.h"

#include <gmock/gmock.h>

namespace renest::test {
namespace {

const std::string overN = "  for (int i = 0; i < n; i++)\n    ";
const std::string overM = "  for (int i = 0; i < m; i++)\n    ";
const std::string overRows = overN + "for (int j = 0; j < m; j++)\n      ";
const std::string overAll = "  for (int i = 0; i < n * m; i++)\n    ";
const std::string vectors = "  double t[80] = {0}, u[80] = {0};\n  (void)t, (void)u;\n";
const std::string matrix = "  double t[72][72] = {{0}};\n";
const std::string flat = "  double t[72 * 72] = {0};\n";

/// Matches a block in which the pattern is not found.
std::string without(const std::string &pattern) { return "^(?!.*(" + pattern + "))"; }
const std::string withoutScratch = without(R"(\b[tu]\[)");

Function passes(const std::string &start, const std::vector<std::string> &nests,
                const std::string &end = "", Element element = Element::Double) {
  std::string body = "\n" + start;
  for (const std::string &nest : nests)
    body += nest + ";\n";
  return over(element, body + end);
}

const Function chain = passes(vectors, {overN + "t[i] = 3 * c[i]", overN + "u[i] = t[i] + d[i]",
                                        overN + "a[i] = u[i] > 0 ? u[i] : t[i]"});
const Function layer =
    passes("", {overAll + "a[i] = 0",
                overN + "for (int k = 0; k < p; k++)\n for (int j = 0; j < m; j++)\n"
                        "a[i * m + j] += c[i * ld + k] * d[k * ld + j]",
                overRows + "a[i * m + j] += b[j]", overAll + "if (a[i] < 0) a[i] = 0"});
const Function softmax = passes(
    vectors, {overN + "t[i] = -1000", overRows + "t[i] = __builtin_fmax(t[i], c[i * ld + j])",
              overRows + "a[i * ld + j] = __builtin_exp(c[i * ld + j] - t[i])",
              overN + "{ u[i] = 0; for (int j = 0; j < m; j++) u[i] += a[i * ld + j]; }\n" +
                  overRows + "a[i * ld + j] /= u[i]"});
const Function transposedTwice =
    passes(matrix, {overRows + "t[j][i] = c[i * ld + j]", overRows + "a[i * ld + j] = t[j][i]"});
const Function overwrittenFill = passes("", {overN + "a[i] = 7", overN + "a[i] = c[i] + d[i]"});
const Function window =
    passes(vectors, {overN + "t[i] = 3 * c[i]",
                     "  for (int i = 1; i < n - 1; i++) a[i] = t[i - 1] + t[i + 1]"});

TEST(Steps, Folds) {
  expectApplied({
      {"fold()", passes("", {overN + "{ a[i] = a[i]; b[i] = c[i]; }"}), "^i$", without(R"(a\[)")},
      {"fold()", passes("", {overN + "a[i] = -(-a[i]) * 1 / 1 - 0.0 + -0.0"}), "^$", ""},
      {"fold()", passes("", {overN + "a[i] = (a[i] + 0) | 0"}, "", Element::Short), "^$", ""},
      {"fold()", passes("", {overN + "a[i] = a[i] * 1.0"}, "", Element::Float), "^$", ""},
      {"fold()", overwrittenFill, "^i$", without("7")},
      {"fold()", passes("", {overN + "a[i] = 7", overN + "b[i] = a[i]"}), "^i i$", R"(b\[i\] = 7)"},
      {"fold()", passes(matrix, {overRows + "t[j][i] = 7", overRows + "a[i * ld + j] = t[j][i]"}),
       "^i j$", withoutScratch},
      // A pad, by a test and by a fill of the whole.
      {"fold()",
       passes(vectors,
              {overN + "t[i] = 7",
               "  for (int i = 0; i < n + 2; i++) a[i] = i >= 1 && i <= n ? t[i - 1] : 7"}),
       "^i$", R"(a\[i\] = 7.0;)"},
      {"fold()",
       passes(vectors, {overN + "t[i] = 7", "  for (int i = 0; i < n + 2; i++) a[i] = 7",
                        overN + "a[i + 1] = t[i]"}),
       "^i$", withoutScratch},
      // A concatenation, and two reshapes.
      {"fold()",
       passes(vectors, {overN + "t[i] = 7", overM + "u[i] = 8", overN + "a[i] = t[i]",
                        overM + "a[n + i] = u[i]"}),
       "^i i$", withoutScratch},
      {"fold()", passes(flat, {overRows + "t[i * m + j] = 7", overAll + "a[i] = t[i]"}), "",
       withoutScratch},
      {"fold()",
       passes(flat, {overRows + "t[i * m + j] = 7",
                     overM + "for (int j = 0; j < n; j++) a[i * n + j] = t[i * n + j]"}),
       "", withoutScratch},
      {"fold()", transposedTwice, "^i j$", R"(a\[i \* ld \+ j\] = c\[i \* ld \+ j\])"},
      {"fold()",
       passes("", {overRows + "b[j * ld + i] = a[i * ld + j]",
                   overRows + "a[i * ld + j] = b[j * ld + i]"}),
       "^i j$", without(R"(\] = b\[)")},
      {"fold()",
       passes(matrix, {overRows + "t[i][j] = c[j]", overRows + "a[j * ld + i] = t[i][j]"}), "^i j$",
       R"(= c\[j\])"},
      {"fold()",
       passes("  double *t = (double *)__builtin_malloc(640);\n",
              {overN + "t[i] = c[i] * 3", overN + "t[i] *= t[i]"}, "  __builtin_free(t);\n"),
       "^$", ""},
      // `c` may be `a`, and then see the sevens, so the guard needs a store to `a`.
      {"fold()",
       passes(vectors, {overN + "t[i] = a[i]", overN + "a[i] = 7", overN + "u[i] = 2 * c[i]",
                        overN + "a[i] = t[i]", overN + "b[i] = u[i] + a[i]"}),
       "", R"(a_begin < c_end|c_begin < a_end)"},
      {"inline(t)", window, "^i$", withoutScratch},
  });
}

TEST(Steps, FusedTiles) {
  expectApplied({
      {"fuse_tiles(i#3)", chain, "^i$", withoutScratch},
      {"fuse_tiles(i#3:16) vectorize(i#3)", chain, "^i_tile ", R"(double t_part\[16\])"},
      // The program reads one of the intermediates.
      {"fuse_tiles(i#3)", over(Element::Double, chain.body + "  out[0] = t[3];\n"), "^i$",
       R"(t\[i\] = .*u_part)"},
      {"fuse_tiles(i#2)", passes(vectors, {overN + "t[i] = 3 * c[i]", overM + "a[i] = t[i] + 1"}),
       "^i$", withoutScratch},
      {"fuse_tiles(i#2:4, j#2:8)",
       passes(matrix,
              {overRows + "t[j][i] = 2 * c[j * ld + i]", overRows + "a[j * ld + i] += t[j][i]"}),
       "^i_tile j_tile i j i j$", R"(t_part\[4\]\[8\])"},
      {"fuse_tiles(i#2)",
       passes(matrix, {overRows + "t[i][j] = 2 * c[i * ld + j]",
                       overRows + "a[i * ld + j] = t[i][m - 1 - j]"}),
       "^i j j$", R"(t_part\[j\])"},
      {"fuse_tiles(i#2, j)", layer, "^i j k$", "a_part"},
      {"fuse_tiles(i#2)", passes("", {overN + "a[i] += c[i]", overN + "a[i] *= d[i]"}), "^i$",
       R"(a_part = a\[i\].*a\[i\] = a_part)"},
      {"fuse_tiles(i#5)", softmax, "^i j j j j$", withoutScratch},
  });
}

Finished reportOn(const Function &function, const Command &options = {}) {
  const Folder folder;
  folder.write("nest.c", prelude + function.text("f"));
  return folder.renest(Command{"nest.c"} + options);
}

TEST(Steps, NearMissesDoNotFold) {
  for (const Function &function : {
           passes("", {overN + "a[i] = a[i] + 0"}),
           passes("", {overN + "a[i] = 0 - a[i]"}),
           passes("", {overN + "a[i] = a[i] - -0.0"}),
           passes("", {overN + "a[i] = (float)a[i]"}),
           passes("", {overN + "a[i] = (int)(float)a[i]"}, "", Element::Int),
           passes("", {overN + "a[i] = a[i + 1]"}),
           passes("", {overN + "a[i] = 7", overM + "a[i] = c[i]"}),
           passes("", {overN + "a[i] = 7", overN + "if (c[i] > 0) a[i] = c[i]"}),
           passes("",
                  {overN + "a[i] = 7", overN + "b[i] = a[i] * c[i]", overN + "a[i] = b[i] + 1"}),
           passes("", {overN + "a[i] = 7", overN + "b[i] = a[i + 1]"}),
           passes("", {overN + "a[i] = sqrt(c[i])", overN + "a[i] = d[i]"}),
           passes(vectors, {overN + "t[i] = log(c[i])"}),
           passes(vectors, {overN + "t[i] = c[i]"}, "  out[0] = t[1];\n"),
           passes(vectors, {overN + "t[i] = a[i]", overN + "a[i] = t[n - 1 - i]"}),
           passes(vectors,
                  {overN + "t[i] = a[i]", overN + "b[i] = t[i] + 1", overN + "a[i] = t[i]"}),
           passes(matrix,
                  {overRows + "t[j][i] = a[i * ld + j]", overRows + "a[j * ld + i] = t[j][i]"}),
       })
    EXPECT_THAT(reportOn(function, {"--recipe", "fold()"}).err,
                testing::HasSubstr("error: `fold()`: each store"))
        << function.body;
}

TEST(Steps, FusionKeepsTheOrderOfDependentIterations) {
  for (const Function &function :
       {window, passes("", {overN + "a[i] = exp(c[i])", overN + "b[i] = sqrt(a[i])"})})
    EXPECT_THAT(reportOn(function, {"--recipe", "fuse_tiles(i#2)"}).err,
                testing::HasSubstr("would change the result"))
        << function.body;
  EXPECT_THAT(
      reportOn(over(Element::Double, window.body + "  out[0] = t[3];\n"), {"--recipe", "inline(t)"})
          .err,
      testing::HasSubstr("nothing reads afterwards"));
}

TEST(Planner, JoinsNests) {
  for (const auto &[function, recipe] :
       std::vector<std::pair<Function, std::string>>{{chain, "fuse_tiles(i#3) vectorize(i#3)"},
                                                     {layer, "fuse_tiles(i#2, j) tile("},
                                                     {softmax, "fuse_tiles(i#5) "},
                                                     {transposedTwice, "fold()"},
                                                     {overwrittenFill, "fold()"},
                                                     {window, "inline(t)"}})
    EXPECT_THAT(reportOn(function).out, testing::HasSubstr("// " + recipe)) << function.body;
}

} // namespace
} // namespace renest::test
