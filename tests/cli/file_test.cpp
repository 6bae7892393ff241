// renest on one file.
#include "tests/cli/project.h"

namespace renest::test {
namespace {

namespace fs = std::filesystem;
using File = Project;

TEST_F(File, GivesTheSameTextInEveryMode) {
  const std::string text = printed({"matmul.c"});
  EXPECT_THAT(text, HasSubstr(": generated"));
  EXPECT_EQ(read("matmul.c"), matmul);
  EXPECT_EQ(printed({"matmul.c", "-o", "out.c"}), "");
  EXPECT_EQ(read("out.c"), text);
  EXPECT_THAT(renest({"-i", "matmul.c"}), exitsWith(0, "renest --check-stale"));
  EXPECT_EQ(read("matmul.c"), text);
  EXPECT_EQ(printed({"--diff", "matmul.c"}), "");
  EXPECT_EQ(printed({"--revert", "matmul.c"}), matmul);
}

TEST_F(File, TakesFlagsAfterTheSeparator) {
  write("a.c", "#include \"type.h\"\n" + replaced(matmul, "int n", "SIZE n"));
  write("include/type.h", "#define SIZE TYPE\n");
  EXPECT_THAT(renest({"a.c"}), exitsWith(2, "'type.h' file not found"));
  EXPECT_THAT(renest({"a.c"}), exitsWith(2, "note: no compiler flags were found"));
  EXPECT_THAT(renest({"a.c", "--", "-Iinclude"}).err,
              AllOf(HasSubstr("does not compile"), Not(HasSubstr("no compiler flags"))));
  EXPECT_THAT(printed({"a.c", "--", "-Iinclude", "-DTYPE=int"}), HasSubstr(": generated"));
}

TEST_F(File, StaysC89) {
  write("a.c", "void f(int n, float (*a)[64]) {\n  int i, j;\n  for (i = 0; i < n; i++)\n"
               "    for (j = 0; j < n; j++)\n      a[j][i] *= 2;\n}\n");
  printed({"-i", "--ignore-cost", "a.c", "--", "-std=c89"});
  EXPECT_EQ(blocksIn("a.c"), 1U);
  EXPECT_THAT(run({"gcc", "-std=c89", "-pedantic-errors", "-fsyntax-only", "a.c"}),
              exitsWith(0, ""));
}

TEST_F(File, ThatIsBadIsAnErrorAndNothingIsWritten) {
  write("broken.c", "int main( {\n");
  write("damaged.c", replaced(printed({"matmul.c"}), "#endif // renest", "// "));
  write("wide.c", std::string("\xFF\xFEi\0n\0t\0", 8));
  for (const auto &[name, message] :
       {std::pair("missing.c", "cannot read `missing.c`: No such file"),
        {"broken.c", "broken.c:1:11: error: expected"},
        {"damaged.c", "damaged.c:3:3: error: this generated block is damaged"},
        {"wide.c", "UTF-16"}}) {
    EXPECT_THAT(renest({name, "-o", "out.c"}), exitsWith(2, message));
    EXPECT_FALSE(has("out.c"));
  }
  EXPECT_THAT(renest({"-i", "--revert", "damaged.c"}), exitsWith(2, "damaged"));
  EXPECT_THAT(renest({"matmul.c", "-o", "no/out.c"}), exitsWith(2, "cannot write `no/out.c`"));
}

TEST_F(File, HasClangsErrorsAtItsRealLinesAndRevertsWithoutParsing) {
  const std::string text = printed({"matmul.c"});
  write("a.c", text + "oops\n");
  EXPECT_THAT(renest({"a.c"}),
              exitsWith(2, "a.c:" + std::to_string(countOf(text, "\n") + 1) + ":"));
  EXPECT_EQ(printed({"--revert", "a.c"}), matmul + "oops\n");
}

TEST_F(File, SaysWhyANestIsLeftAlone) {
  write("a.c", "double next(void);\n" + replaced(matmul, "b[k * n + j]", "next()"));
  const Finished finished = renest({"a.c"});
  EXPECT_EQ(finished.out, read("a.c"));
  EXPECT_THAT(finished.err,
              ContainsRegex(
                  "a.c:3:3: remark: left alone: [^\n]*next[^\n]*\n  for \\(int i[^\n]*\n  \\^\n"));
  EXPECT_EQ(renest({"a.c", "--quiet"}).err, "");
}

TEST_F(File, RejectsAMalformedCommand) {
  for (const auto &[arguments, message] : std::vector<std::pair<Command, std::string>>{
           {{}, "no file is named"},
           {{"matmul.c", "--chek"}, "did you mean `--check`?"},
           {{"matmul.c", "-DN=4"}, "compiler flags go after `--`"},
           {{"matmul.c", "-i", "--diff"}, "excludes"},
           {{"matmul.c", "--report", "xml"}, "text, json, sarif"},
           {{"matmul.c", "--diff", "--report", "json"}, "--report-file"},
           {{"matmul.c", "--lines", "9:2"}, "FIRST:LAST"},
           {{"matmul.c", "-j", "0"}, "--jobs takes a whole number"},
           {{"matmul.c", "--recipe", " "}, "--recipe needs a value"},
           {{"matmul.c", "--export-fixes", "matmul.c"}, "would be overwritten"},
           {{"matmul.c", "-p", "nowhere"}, "cannot read `nowhere`"},
           {{"."}, "use -i, --diff, --check or --report"}})
    EXPECT_THAT(renest(arguments), exitsWith(2, message));
  EXPECT_EQ(read("matmul.c"), matmul);
}

TEST_F(File, KeepsItsPermissionsAndLinksAndIsNotTouchedInVain) {
  fs::permissions(path() / "matmul.c", fs::perms(0750));
  fs::create_symlink("matmul.c", path() / "link.c");
  printed({"-i", "link.c", "matmul.c"});
  EXPECT_TRUE(fs::is_symlink(path() / "link.c"));
  EXPECT_EQ(blocksIn("matmul.c"), 1U);
  EXPECT_EQ(fs::status(path() / "matmul.c").permissions(), fs::perms(0750));
  const auto earlier = fs::last_write_time(path() / "matmul.c") - std::chrono::hours(1);
  fs::last_write_time(path() / "matmul.c", earlier);
  printed({"-i", "--refresh", "matmul.c"});
  EXPECT_EQ(fs::last_write_time(path() / "matmul.c"), earlier);
}

TEST_F(File, StaysWholeIfThereIsNoRoomToWriteIt) {
  const Finished finished =
      run({"sh", "-c", "ulimit -f 1; \"$0\" -q -i matmul.c", renestProgram()});
  EXPECT_THAT(finished, exitsWith(2, "cannot write `matmul.c`"));
  EXPECT_EQ(read("matmul.c"), matmul);
  EXPECT_EQ(outputOf({"ls", "-A"}), "matmul.c\n");
}

TEST_F(File, IsRewrittenForABuild) {
  write("my src/size.h", "typedef int size;\n");
  write("my src/a.c", "#include \"size.h\"\n" + matmul + "#warning here\n");
  write(".renest.yaml", "");
  printed({"my src/a.c", "-o", "out.c", "--depfile", "out.d", "--line-directives"});
  EXPECT_EQ(blocksIn("out.c"), 1U);
  EXPECT_THAT(read("out.d"),
              ContainsRegex("^out.c:.*/.renest.yaml.*/my\\\\ src/a.c.*/my\\\\ src/size.h"));
  EXPECT_THAT(run({"gcc", "-Imy src", "-fsyntax-only", "out.c"}),
              exitsWith(0, "my src/a.c:8:2: warning"));
}

TEST_F(File, TakesARecipeFromAFlagOrADirective) {
  const std::string body = printed({"matmul.c", "--recipe", "interchange(k, j)"});
  EXPECT_THAT(body, HasSubstr("// interchange(k, j)\n"));
  write("main.c", callsMatmul);
  const std::string expected = compileAndRun(*this, "matmul.c", Compiler::Gcc, {"main.c"});
  edit("matmul.c", "  for (int i", "  // renest: interchange(k, j)\n  for (int i");
  for (const Command &way : {Command{}, Command{"--replace"}}) {
    printed(Command{"matmul.c", "-o", "out.c"} + way);
    EXPECT_EQ(countOf(read("out.c"), "renest") == 0, !way.empty());
    EXPECT_EQ(compileAndRun(*this, "out.c", Compiler::Gcc, {"main.c"}), expected);
  }
}

TEST_F(File, RejectsStepsOrFiltersThatFitNothing) {
  write("call.c", "void g(void);\nvoid f(int n) {\n  for (int i = 0; i < n; i++)\n    g();\n}\n");
  write("stray.c", "// renest: unroll(i:2)\n" + matmul);
  write("trailing.c", replaced(matmul, "i++)", "i++) // renest: off"));
  for (const auto &[arguments, message] : std::vector<std::pair<Command, std::string>>{
           {{"matmul.c", "--recipe", "unroll(q:2)"}, "matmul.c:2:3: error: "},
           {{"call.c", "--recipe", "unroll(i:2)"}, "the steps cannot be applied"},
           {{"matmul.c", "--function", "matmult"}, "is `matmul`"},
           {{"matmul.c", "--lines", "5:6"}, "no selected `for` loop starts in lines 5 to 6"},
           {{"stray.c"}, "stray.c:1:1: error: this `renest:` directive does not stand"},
           {{"trailing.c"}, "needs a line of its own"}})
    EXPECT_THAT(renest(arguments + Command{"-o", "out.c"}), exitsWith(2, message));
  EXPECT_FALSE(has("out.c"));
}

TEST_F(File, SelectsAndRevertsByFunctionOrLines) {
  write("a.cpp", matmul + "namespace n {\n" + matmul + "}\n");
  const std::string second = printed({"a.cpp", "--function", "n::matmul"});
  EXPECT_EQ(countOf(second, ": generated"), 1U);
  EXPECT_TRUE(second.starts_with(matmul));
  EXPECT_EQ(printed({"a.cpp", "--lines", "9"}), second);
  write("a.cpp", second);
  printed({"-i", "a.cpp"});
  EXPECT_EQ(blocksIn("a.cpp"), 2U);
  EXPECT_EQ(printed({"a.cpp", "--revert", "--function", "::matmul"}), second);
  EXPECT_EQ(printed({"a.cpp", "--revert", "--lines", "2:2"}), second);
}

} // namespace
} // namespace renest::test
