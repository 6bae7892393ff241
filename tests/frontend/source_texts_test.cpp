#include "tests/frontend/project.h"

namespace renest::test {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

const std::string program = R"(#include <math.h>
#ifndef N
#define N 64
#endif
#if WIDE
#define STEP 2
#else
#define STEP 1
#endif
#define AT(i) x[(i) * STEP]
#define UNUSED 1
enum { First, Second };
struct Layer { double gain; int other; };
static const int lag = 3;
static double square(double v) { return v * v; }
void f(const struct Layer *layer, double *restrict x, int spare) {
  int before = 5, i = 7;
  double bias = 0.25;
  for (i = 0; i < N; i++)
    AT(i) = fabs(square(layer->gain)) + bias + lag + Second; // note
  /* after */
}
)";

class SourceTexts : public Project {
protected:
  Texts textsAfter(const std::string &old, const std::string &replacement,
                   const Command &flags = {}) {
    std::string edited = program;
    edited.replace(edited.find(old), old.size(), replacement);
    return nestsIn(edited, flags).at(0).site.sourceTexts;
  }
};

TEST_F(SourceTexts, StartWithTheNestAndHoldNoSystemText) {
  const Texts texts = textsAfter("", "");
  EXPECT_THAT(texts.at(0), StartsWith("for (i = 0; i < N; i++) AT(i) = "));
  EXPECT_THAT(texts, Not(Contains(HasSubstr("__MATHCALL"))));
}

TEST_F(SourceTexts, ChangeWithAllThatTheNestMeans) {
  const Texts original = textsAfter("", "");
  for (const auto &[old, replacement] :
       std::vector<std::pair<std::string, std::string>>{{"* STEP]", "+ STEP]"},
                                                        {"STEP 2", "STEP 4"},
                                                        {"#if WIDE", "#if NARROW"},
                                                        {"v * v", "v + v"},
                                                        {"lag = 3", "lag = 4"},
                                                        {"First, ", ""},
                                                        {"double gain", "float gain"},
                                                        {"*restrict x", "*x"},
                                                        {"double bias", "volatile double bias"},
                                                        {"/* after */", "x[0] = i;"},
                                                        {"0.25;", "0.25, *copy = x + 1;"},
                                                        {"0.25;", "0.25, *part = &x[1];"},
                                                        {"0.25;", "0.25, *alias = &bias;"}})
    EXPECT_NE(textsAfter(old, replacement), original) << old;
}

TEST_F(SourceTexts, IgnoreTheRest) {
  const Texts original = textsAfter("", "");
  for (const auto &[old, replacement] : std::vector<std::pair<std::string, std::string>>{
           {"UNUSED 1", "UNUSED 2"},
           {"int other", "long other"},
           {"int spare", "long spare"},
           {"before = 5", "before = 6"},
           {"i = 7", "i = 8"},
           {"0.25", "0.5"},
           {"// note", ""},
           {"{ return v", "{\n  /* why */ return v"},
           {"/* after */", "x[0] = 0; for (i = 0; i < 2; i++) x[i] = 0;"},
           {"    AT(i) =",
            "#if defined __GNUC__ && !defined RENEST_OFF\nblock\n#endif\n    AT(i) ="}})
    EXPECT_EQ(textsAfter(old, replacement), original) << old;
  EXPECT_EQ(textsAfter("", "", {"-DN=8", "-DWIDE"}), original);
}

TEST_F(SourceTexts, AreTheSameForEveryInstantiation) {
  const std::string header =
      "template <class T> struct Row { T *p; T &at(int i) { return p[i]; } };\n"
      "template <class T> void f(int n, Row<T> row) {\n"
      "for (int i = 0; i < n; i++) row.at(i) = 0;\n}\n";
  const Texts texts =
      nestsInCxx(header + "template void f(int, Row<float>);").at(0).site.sourceTexts;
  EXPECT_THAT(texts, Contains(HasSubstr("return p[i];")));
  EXPECT_EQ(nestsInCxx(header + "template void f(int, Row<int>);").at(0).site.sourceTexts, texts);
}

} // namespace
} // namespace renest::test
