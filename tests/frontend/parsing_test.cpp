#include "tests/frontend/project.h"

#include <future>

namespace renest::test {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::IsEmpty;

class Parsing : public Project {
protected:
  /// Empty if it compiles.
  std::string errorsOf(const std::string &name, const std::string &source, const Command &command) {
    folder.write(name, source);
    const ParseResult result = checkSyntax(requestFor(name, command));
    EXPECT_EQ(result.compiled, result.diagnostics.empty());
    return result.diagnostics;
  }
};

const std::string oneLoop = function("\nfor (int i = 0; i < n; i++) x[i] = 0;");

TEST_F(Parsing, TakesGccsCommandAndWritesNothing) {
  folder.write("flags.rsp", "-DANSWER=42 '-I' \"in c\"");
  folder.write("in c/answer.h", "#include <stddef.h>\n_Static_assert(ANSWER == 42, \"\");\n");
  EXPECT_EQ(errorsOf("main.c", "#include <answer.h>\nstatic int unused;\n",
                     {"CCACHE_DIR=/x",
                      "/usr/bin/ccache",
                      "gcc-12",
                      "@flags.rsp",
                      "-Wall",
                      "-Werror",
                      "-pedantic-errors",
                      "-Wlogical-op",
                      "-fconserve-stack",
                      "-flto=auto",
                      "-mtune=intel",
                      "-mfpmath=sse,387",
                      "-fsanitize=bounds-strict",
                      "-fprofile-use",
                      "-MD",
                      "-MF",
                      "main.d",
                      "-Wp,-MMD,other.d",
                      "-save-temps",
                      "-o",
                      "main.o",
                      "-c",
                      "--",
                      "main.c"}),
            "");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 3);
}

TEST_F(Parsing, ReadsThePrecompiledHeadersSource) {
  folder.write("pch.h", "typedef int Number;\n");
  folder.write("pch.h.gch", "not for Clang");
  EXPECT_EQ(errorsOf("main.c", "Number n;", {"gcc", "-Winvalid-pch", "-include", "pch.h"}), "");
  EXPECT_EQ(errorsOf("main.c", "Number n;",
                     {"clang", "-Xclang", "-include-pch", "-Xclang", "pch.h.gch", "-Xclang",
                      "-include", "-Xclang", "pch.h"}),
            "");
}

TEST_F(Parsing, NamesWhatIsWrongWithTheCommand) {
  EXPECT_THAT(errorsOf("main.c", "", {"cc", "@gone.rsp"}), HasSubstr("gone.rsp"));
  EXPECT_THAT(errorsOf("main.c", "", {"cc", "-std=c98"}), HasSubstr("-std=c98"));
  EXPECT_THAT(errorsOf("main.c", "", {"cc", "-I"}), HasSubstr("`-I` lacks its value"));
  EXPECT_THAT(checkSyntax(requestFor("gone.c")).diagnostics, HasSubstr("gone.c"));
}

TEST_F(Parsing, IsAsLenientAsGccAboutOldC) {
  EXPECT_EQ(errorsOf("old.c", "f(a) char *a; { int n = a; long *p = &n; g(p); return; }", {"cc"}),
            "");
}

TEST_F(Parsing, GivesConstantsTheTypeThatGccDoes) {
  EXPECT_EQ(errorsOf("main.c", "_Static_assert(sizeof 0.5 == sizeof(float), \"\");",
                     {"gcc", "-fsingle-precision-constant"}),
            "");
}

TEST_F(Parsing, OffersNothingFromAFileWithErrors) {
  folder.write("main.c", oneLoop + "int broken = ;\n");
  int offers = 0;
  const ParseResult result = findNests(requestFor("main.c"), [&](const Nest &) {
    ++offers;
    return Next::SkipInner;
  });
  EXPECT_FALSE(result.compiled);
  EXPECT_THAT(result.diagnostics, HasSubstr("main.c:4:14: error: expected expression"));
  EXPECT_EQ(offers, 0);
}

TEST_F(Parsing, SwitchesBlocksOffUnlessAsked) {
  folder.write("main.c", "#ifndef RENEST_OFF\n#error block\n#endif\n");
  ParseRequest request = requestFor("main.c");
  EXPECT_TRUE(checkSyntax(request).compiled);
  request.withBlocks = true;
  request.command.emplace_back("-DRENEST_OFF");
  EXPECT_FALSE(checkSyntax(request).compiled);
}

TEST_F(Parsing, FindsAHeadersLanguage) {
  EXPECT_EQ(errorsOf("c.h", "#pragma once\nint class;\n", {"cc"}), "");
  EXPECT_EQ(errorsOf("cxx.h", "namespace n { class C {}; }\n", {"cc"}), "");
  EXPECT_EQ(errorsOf("cxx.c", "class C {};\n", {"g++"}), "");
  EXPECT_EQ(errorsOf("c.c", "int class;\n", {"cc", "-std=c++17"}), "");
}

TEST_F(Parsing, TellsTheDialect) {
  const std::string source = function("int i;\nfor (i = 0; i < n; i++) x[i] = 0;");
  for (const auto &[flag, year] :
       {std::pair{"-ansi", 1989}, {"-std=gnu99", 1999}, {"-O2", 2017}, {"-std=c2x", 2023}}) {
    const Dialect dialect = nestsIn(source, {flag}).at(0).versions.at(0).dialect;
    EXPECT_EQ(dialect.year, year);
    EXPECT_FALSE(dialect.isCxx);
  }
  for (const auto &[flag, year] : {std::pair{"-std=c++11", 2011}, {"-std=c++23", 2023}}) {
    const Dialect dialect = nestsInCxx(source, {flag}).at(0).versions.at(0).dialect;
    EXPECT_EQ(dialect.year, year);
    EXPECT_TRUE(dialect.isCxx);
  }
}

TEST_F(Parsing, OverlaysAFileUnderAnyOfItsNames) {
  folder.write("real.h", "#error on disk\n");
  std::filesystem::create_symlink("real.h", folder.path() / "link.h");
  folder.write("main.c", "#include \"link.h\"\n");
  ParseRequest request = requestFor("main.c");
  const std::string real = folder.path() / "real.h";
  request.overlays[real] = oneLoop;
  Texts files;
  const ParseResult result = findNests(request, [&](const Nest &nest) {
    files.push_back(nest.site.where.file);
    return Next::SkipInner;
  });
  EXPECT_EQ(files, Texts{real});
  EXPECT_THAT(result.dependencies, Contains(real));
}

TEST_F(Parsing, ChecksATemplateThatOnlyTheStandardLibraryInstantiates) {
  folder.write("system/each.h", "template <class F> void each(F f) { f(1); }\n");
  folder.write("main.cpp", "");
  ParseRequest request = requestFor("main.cpp", {"c++", "-isystem", "system"});
  request.overlays[folder.path() / "main.cpp"] =
      "#include <each.h>\nvoid g() { each([](auto n) -> void { n.member(); }); }\n";
  EXPECT_FALSE(checkSyntax(request).compiled);
}

TEST_F(Parsing, LooksOnlyInWantedFilesOfTheProject) {
  folder.write("system/lib.h", oneLoop);
  EXPECT_THAT(nestsIn("#include <lib.h>\n", {"-isystem", "system"}), IsEmpty());
  EXPECT_EQ(nestsOf("main.c", {"-Isystem"}).size(), 1U);
  ParseRequest request = requestFor("main.c", {"cc", "-Isystem"});
  request.wantsFile = [](const std::string &path) { return !path.ends_with("/lib.h"); };
  EXPECT_TRUE(
      findNests(request, [](const Nest &) -> Next { throw UserError("offered"); }).compiled);
}

TEST_F(Parsing, RethrowsWhatTheOfferThrows) {
  folder.write("main.c", oneLoop);
  EXPECT_THROW(findNests(requestFor("main.c"), [](const Nest &) -> Next { throw UserError("no"); }),
               UserError);
}

TEST_F(Parsing, GivesEachThreadItsOwnDirectory) {
  std::vector<std::future<ParseResult>> results;
  for (const std::string name : {"one", "two", "three"}) {
    folder.write(name + "/main.c", "#error " + name + "\n");
    results.push_back(std::async(std::launch::async, checkSyntax,
                                 ParseRequest{"main.c", {"cc"}, folder.path() / name}));
  }
  EXPECT_THAT(results[0].get().diagnostics, HasSubstr("error: one"));
  EXPECT_THAT(results[1].get().diagnostics, HasSubstr("error: two"));
  EXPECT_THAT(results[2].get().diagnostics, HasSubstr("error: three"));
}

} // namespace
} // namespace renest::test
