#include "tests/frontend/project.h"

namespace renest::test {
namespace {

using testing::HasSubstr;

using Sites = Project;

const std::string rows = "\nfor (int i = 0; i < n; i++)\n  for (int j = 0; j < n; j++)\n"
                         "    a[i][j] += b[j][i];";
const std::string fill = "for (int i = 0; i < n; i++) x[i] = 0;";

TEST_F(Sites, OffersRunsThenNestsThenInnerLoops) {
  EXPECT_EQ(verdictsOf(nestsIn(function(rows + rows + rows + "\n" + fill))),
            (Texts{"2 pair", "2 pair", "2 ok", "3 ok", "5 pair", "5 ok", "6 ok", "8 ok", "9 ok",
                   "11 ok"}));
  std::vector<Nest> taken;
  findNests(requestFor("main.c"), [&](const Nest &nest) {
    taken.push_back(nest);
    return Next::SkipInner;
  });
  EXPECT_EQ(verdictsOf(taken), (Texts{"2 pair", "11 ok"}));
  EXPECT_EQ("\n" + textOf(taken[0]), rows + rows + rows);
}

TEST_F(Sites, OffersEveryPairOnRequest) {
  folder.write("main.c", function("\n" + fill + "\n" + fill + "\nfor (;;) f(n, a, b, x);"));
  ParseRequest request = requestFor("main.c");
  request.offersEveryPair = true;
  std::vector<Nest> nests;
  findNests(request, [&](const Nest &nest) {
    nests.push_back(nest);
    return Next::OfferInner;
  });
  EXPECT_EQ(verdictsOf(nests),
            (Texts{"2 refused", "2 pair", "2 ok", "3 refused", "3 ok", "4 refused"}));
}

TEST_F(Sites, PairsOnlyPlainNeighbours) {
  for (const std::string &body :
       {rows + "\nx[0] = 1;" + rows, rows + "\nagain:" + rows, rows + "\n#pragma GCC ivdep" + rows,
        "\n#ifdef RARELY\nif (n > 4)\n#endif" + rows + rows, rows + rows + " x[0] = 1;",
        rows + "\n#ifdef LOG\nx[0] = 1;\n#endif" + rows})
    for (const Nest &nest : nestsIn(function(body)))
      EXPECT_FALSE(nest.site.isSequence) << body;
}

TEST_F(Sites, CountsBytesOfTheFileAsSaved) {
  const std::string loop = "fo\\\r\nr (int i = 0; i < n; i++) /* \xe9 */\r\n\t\tx[i] = 0 \\\r\n ;";
  const Nest nest =
      nestsIn("\xef\xbb\xbf#line 70\r\n" + function("\r\n\t" + loop + " // c\r")).at(0);
  EXPECT_EQ(textOf(nest), loop);
  EXPECT_EQ(verdictsOf({nest}), Texts{"3 ok"});
  EXPECT_EQ(nest.site.where.column, 2U);
}

TEST_F(Sites, EndsWithTheLastToken) {
  for (const std::string body :
       {"{ x[i] = 0; }", "if (i) x[i] = 0; else { x[i] = 1; }", ";",
        "if (i) { x[i] = 0; } else x[i] = 1 /* ; */ ;", "SET(i);", "do x[i] = 0; while (0);"}) {
    const std::string loop = "for (int i = 0; i < n; i++) " + body;
    EXPECT_EQ(textOf(nestsIn("#define SET(i) x[i] = 0\n" + function("\n" + loop + ";")).at(0)),
              loop);
  }
}

TEST_F(Sites, KnowsWhereBracesAreNeeded) {
  const auto needsBraces = [&](const std::string &before, const std::string &after = "") {
    const Nest nest = nestsIn(function(before + "\n" + fill + after)).at(0);
    EXPECT_EQ(reasonOf(nest), "") << before;
    return nest.site.isUnbracedBody;
  };
  EXPECT_FALSE(needsBraces("", " x[0] = 1;"));
  EXPECT_FALSE(needsBraces("again:"));
  EXPECT_FALSE(needsBraces("switch (n) { case 4:", " }"));
  EXPECT_FALSE(needsBraces("\n#pragma unroll 2"));
  EXPECT_TRUE(needsBraces("if (n > 4)", " /* a */ // b\nelse x[0] = 1;"));
  EXPECT_TRUE(needsBraces("if (n > 4) again:"));
  EXPECT_TRUE(needsBraces("switch (n) case 4:"));
  EXPECT_TRUE(needsBraces("do", "\nwhile (--n);"));
}

TEST_F(Sites, SaysWhyThereIsNoRoom) {
  const std::string macros = "#define EACH(i) for (int i = 0; i < n; i++)\n"
                             "#define TWO x[i] = 0; x[0] = 1\n";
  for (const auto &[body, reason] : std::vector<std::pair<std::string, std::string>>{
           {fill, "does not start its line"},
           {"x[0] = 1; \\\n" + fill, "does not start its line"},
           {"/* a\n*/ " + fill, "does not start its line"},
           {"\nEACH(i) x[i] = 0;", "comes from the macro `EACH`"},
           {"if (n)\n" + fill + " else x[0] = 1;", "shares its last line"},
           {"if (n)\n" + fill + " /* a\n*/", "shares its last line"},
           {"int i; if (n)\nfor (i = 0; i < n; i++) TWO;", "middle of a macro"},
           {"\n#ifdef HALF\nfor (int i = 0; i < n / 2; i++)\n#else\nfor (int i = 0; i < n; i++)\n"
            "#endif\nx[i] = 0;",
            "first line is under an `#if`"},
           {"\nfor (int i = 0; i < n; i++) {\n#define V 1\nx[i] = V; }", "`#define` inside"}})
    EXPECT_THAT(reasonOf(nestsIn(macros + function(body)).at(0)), HasSubstr(reason)) << body;
}

TEST_F(Sites, FindsLoopsWhereverCxxHasThem) {
  const std::string loop = "\n" + fill + "\n";
  const std::vector<Nest> nests =
      nestsInCxx("namespace image { struct Row { int n; double *x; void clear(); Row() {" + loop +
                 "} };\n" + "void Row::clear() { auto run = [&] {" + loop + "}; run(); } }\n" +
                 "constexpr void zero(int n, double *x) {" + loop + "}\n" +
                 "void each(double (&x)[8]) {\nfor (double &v : x) v = 0;\n}\n");
  Texts names;
  for (const Nest &nest : nests) {
    names.push_back(nest.site.function + " " + nest.site.qualifiedFunction);
    EXPECT_EQ(nest.versions.at(0).dialect.isConstexpr, nest.site.function == "zero");
  }
  EXPECT_EQ(names,
            (Texts{"Row image::Row::Row", "clear image::Row::clear", "zero zero", "each each"}));
}

TEST_F(Sites, TakesTheNamesThatAreVisible) {
  const auto isTaken = nestsInCxx(R"(
#include <math.h>
#ifdef NEVER
#define skipped 1
#endif
enum { enumerator };
namespace other { int unseen; }
namespace own { int sibling; }
struct Base { int inherited; };
namespace own { template <class Param> struct Box : Base {
  int member;
  void f(int n, double *x) {
    { int closed; }
    int local;
    for (int outer = 0; outer < 2; outer++) [&, captured = 1](int argument) {
      for (int i = 0; i < n; i++) { double inside = 1; x[i] = inside; }
      int after;
    }(0);
  }
}; }
template struct own::Box<int>;
#define later 2
)")
                           .at(1)
                           .versions.at(0)
                           .isNameTaken;
  for (const char *name :
       {"skipped", "later", "enumerator", "sibling", "inherited", "member", "Param", "n", "local",
        "outer", "captured", "argument", "sqrt", "class", "and"})
    EXPECT_TRUE(isTaken(name)) << name;
  for (const char *name : {"unseen", "closed", "inside", "i", "after", "offset", "lanes", "i_tile"})
    EXPECT_FALSE(isTaken(name)) << name;
}

} // namespace
} // namespace renest::test
