#include "tests/frontend/project.h"

namespace renest::test {
namespace {

using testing::Contains;
using testing::HasSubstr;

const std::string fill = "\nfor (int i = 0; i < n; i++) x[i] = 1;\n";

class Versions : public Project {
protected:
  /// The tests on template parameters, which come first, of each version.
  Texts testsOf(const std::string &source, size_t count = 1) {
    const Nest nest = nestsInCxx(source, {"-std=c++20"}).at(0);
    Texts all;
    for (const Region &version : nest.versions) {
      EXPECT_TRUE(version.dialect.isDependent);
      std::string &tests = all.emplace_back();
      for (size_t i = 0; i < count; ++i)
        tests += (i ? " && " : "") + version.staticTests.at(i);
    }
    return nest.refusal ? Texts{reasonOf(nest)} : all;
  }

  static std::string inclusion(const std::string &type, const std::string &name) {
    return "#define BASE " + type + "\nvoid " + name + "(int n, BASE *x)\n#include \"body.h\"\n" +
           "#undef BASE\n";
  }
};

TEST_F(Versions, OneForEachOfThreeInstantiations) {
  EXPECT_EQ(testsOf("template <class T, int Lag> void f(int n, T *x) {" + fill +
                        "}\nvoid g(double *d, float *s) { f<double, 0>(1, d); f<float, -1>(1, s);"
                        " f<double, 0>(2, d); f<double, 2>(1, d); f<double, 3>(1, d); }",
                    2),
            (Texts{"__is_same(T, double) && Lag == 0", "__is_same(T, float) && Lag == -1",
                   "__is_same(T, double) && Lag == 2"}));
}

TEST_F(Versions, NoneWithoutAnInstantiation) {
  const Nest nest = nestsInCxx("template <class T> void f(int n, T *x) {" + fill + "}").at(0);
  EXPECT_THAT(reasonOf(nest), HasSubstr("instantiates"));
  EXPECT_TRUE(nest.readings.empty());
}

TEST_F(Versions, PinParametersByTheNamesAtTheDefinition) {
  EXPECT_EQ(
      testsOf("enum class Mode { A, B };\n"
              "template <class T> struct Box { template <bool B, Mode M> void f(int, T *); };\n"
              "template <class U> template <bool Fast, Mode M> void Box<U>::f(int n, U *x) {" +
                  fill + "}\nvoid g(float *x) { Box<float>().f<false, Mode::B>(1, x); }",
              3),
      Texts{"__is_same(U, float) && !Fast && static_cast<long long>(M) == 1"});
  EXPECT_EQ(testsOf("template <class T> struct Box;\ntemplate <class E> struct Box<E *> {"
                    "void f(int n, E *x) {" +
                    fill + "} };\ntemplate struct Box<float *>;"),
            Texts{"__is_same(E, float)"});
}

TEST_F(Versions, PinTheParametersAroundAndOfALambda) {
  EXPECT_EQ(testsOf("template <class T> void f(T n, float *p) { [&](auto *x) {" + fill +
                        "}(p); }\ntemplate void f(int, float *);",
                    2),
            Texts{"__is_same(T, int) && __is_same(decltype(x), float *)"});
  EXPECT_EQ(testsOf("void f(int n, auto *x) {" + fill + "}\nvoid g(double *x) { f(1, x); }"),
            Texts{"__is_same(decltype(x), double *)"});
}

TEST_F(Versions, NameOnlyTypesThatAreKnownAtTheLoop) {
  const std::string tagged = "template <class Tag> void f(int n, double *x) {" + fill + "}\n";
  const std::string tag = "namespace tags { template <class> struct Fast {}; }\n";
  const std::string use = "template void f<tags::Fast<int>>(int, double *);\n";
  EXPECT_EQ(testsOf(tag + tagged + use), Texts{"__is_same(Tag, ::tags::Fast<int>)"});
  EXPECT_THAT(testsOf(tagged + tag + use), Contains(HasSubstr("cannot be named")));
  folder.write("tagged.h", tagged);
  EXPECT_THAT(testsOf(tag + "#include \"tagged.h\"\n" + use),
              Contains(HasSubstr("cannot be named")));
  EXPECT_THAT(testsOf("template <class... Tags> void f(int n, double *x) {" + fill +
                      "}\ntemplate void f<int>(int, double *);"),
              Contains(HasSubstr("`Tags`")));
}

TEST_F(Versions, OneForEachTypeThatAFileIsIncludedWith) {
  folder.write("body.h", "{" + fill + "}\n");
  const std::vector<Nest> nests =
      nestsIn(inclusion("double", "f") + inclusion("float", "g") + inclusion("double", "h"));
  ASSERT_EQ(nests.size(), 1U);
  ASSERT_EQ(nests[0].versions.size(), 2U) << reasonOf(nests[0]);
  EXPECT_NE(nests[0].versions[0].staticTests, nests[0].versions[1].staticTests);
}

TEST_F(Versions, MergeAcrossTranslationUnits) {
  folder.write("body.h", "{" + fill + "}\n");
  const Nest one = nestsIn("int mine;\n" + inclusion("double", "f")).at(0);
  const Nest other = nestsIn("int yours;\n" + inclusion("float", "f"), {"-std=c99"}).at(0);
  EXPECT_EQ(one.site.sourceTexts, other.site.sourceTexts);
  const Nest both = mergeNests({one, other, one});
  ASSERT_EQ(both.versions.size(), 2U) << reasonOf(both);
  EXPECT_TRUE(both.versions[0].isNameTaken("yours"));
  EXPECT_EQ(both.versions[0].dialect.year, 1999);
}

TEST_F(Versions, NoneIfNoTestTellsInclusionsApart) {
  folder.write("body.h", "{\nfor (int i = 0; i < n; i++) x[i] OP 2;\n}\n");
  folder.write("add.h", "#define OP +=\n");
  folder.write("multiply.h", "#undef OP\n#define OP *=\n");
  EXPECT_THAT(reasonOf(nestsIn("#include \"add.h\"\n" + inclusion("double", "f") +
                               "#include \"multiply.h\"\n" + inclusion("double", "g"))
                           .at(0)),
              HasSubstr("means different things"));
  EXPECT_THAT(reasonOf(nestsIn("#define OP +=\n" + inclusion("double", "f")).at(0)),
              HasSubstr("`OP` is defined by the file that includes this one"));
}

TEST_F(Versions, ConditionsTellInclusionsApart) {
  folder.write("body.h", "{\nfor (int i = 0; i < n; i++)\n#ifdef ADD\nx[i] += 2;\n#else\n"
                         "x[i] *= 2;\n#endif\n}\n");
  const Nest nest =
      nestsIn(inclusion("double", "f") + "#define ADD\n" + inclusion("double", "g")).at(0);
  EXPECT_EQ(nest.versions.size(), 1U);
  EXPECT_EQ(nest.site.buildConditions, Texts{"!defined ADD"});
}

} // namespace
} // namespace renest::test
