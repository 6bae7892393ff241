// renest on folders, with compilation databases, headers and configuration.
#include "tests/cli/project.h"

namespace renest::test {
namespace {

class Tree : public Project {
protected:
  void writeDatabase(const std::vector<std::pair<std::string, std::string>> &commands) const {
    std::string entries;
    for (const auto &[file, command] : commands)
      entries += std::string(entries.empty() ? "[" : ",") + R"({"directory": ")" + path().string() +
                 R"(/build", "file": "../)" + file + R"(", "command": ")" + command + " -c ../" +
                 file + "\"}";
    write("build/compile_commands.json", entries + "]");
  }

  /// One body, included for float and for double.
  void writeSharedBody() const {
    write("src/body.h", "void NAME(int n, const REAL *a, const REAL *b, REAL *c) {" +
                            matmul.substr(matmul.find('\n')));
    write("src/double.c", "#define REAL double\n#define NAME matmul\n#include \"body.h\"\n");
    write("src/float.c", "#define REAL float\n#define NAME matmulf\n#include \"body.h\"\n");
  }
};

TEST_F(Tree, GoesOnPastAFileThatFails) {
  write("a_broken.c", matmul + "oops\n");
  write("no_loop.c", "this is never parsed\n");
  write(".hidden/a.c", matmul);
  write("out/CMakeCache.txt", "");
  write("out/a.c", matmul);
  const Finished finished = renest({"-i", "."});
  EXPECT_THAT(finished, exitsWith(2, "renest: 3 files: 1 nest rewritten, 1 file failed"));
  EXPECT_EQ(blocksIn("matmul.c"), 1U);
  EXPECT_EQ(blocksIn("a_broken.c") + blocksIn(".hidden/a.c") + blocksIn("out/a.c"), 0U);
}

TEST_F(Tree, TakesFlagsFromADatabase) {
  write("matmul.c", replaced(matmul, "int n", "SIZE n"));
  write("unbuilt.c", matmul + "#include <windows.h>\n");
  write("inferred.c", read("matmul.c"));
  write("build/flags.rsp", "-DSIZE=int");
  writeDatabase({{"matmul.c", "ccache gcc @flags.rsp -fno-tree-pre -Werror -MD -MF a.d -o a.o"},
                 {"deleted.c", "gcc -DSIZE=int"}});
  EXPECT_THAT(renest({"--check", "."}),
              exitsWith(1, "1 nest could be faster, 2 files that no compile command reads"));
  EXPECT_THAT(printed({"inferred.c"}), HasSubstr(": generated"));
  EXPECT_THAT(renest({"--check", "matmul.c", "--"}), exitsWith(2, "SIZE"));
  std::filesystem::rename(path() / "build/compile_commands.json", path() / "build/other.json");
  EXPECT_THAT(renest({"--check", "matmul.c", "-p", "build/other.json"}),
              exitsWith(1, "run: renest -i --database=build/other.json matmul.c"));
  EXPECT_EQ(outputOf({"ls", "build"}), "flags.rsp\nother.json\n");
  write("compile_commands.json", "{");
  EXPECT_THAT(renest({"--check", "."}),
              exitsWith(2, "`compile_commands.json` is not a compilation database"));
}

TEST_F(Tree, KeepsTheLanguageOfAFileThatBorrowsACommand) {
  write("other.cpp", "");
  writeDatabase({{"other.cpp", "g++ -std=c++17"}});
  EXPECT_EQ(printed({"matmul.c"}), printed({"matmul.c", "--"}));
}

TEST_F(Tree, RewritesAHeaderOnceForAllThatIncludeIt) {
  writeSharedBody();
  write("main.c", callsMatmul);
  const Command rest = {"src/double.c", "src/float.c"};
  const std::string expected = compileAndRun(*this, "main.c", Compiler::Gcc, rest);
  const std::string patch = printed({"--diff", "-j1", "src"});
  EXPECT_EQ(printed({"--diff", "-j4", "src/float.c", "src/body.h", "src/double.c"}), patch);
  EXPECT_EQ(printed({"--diff", "src/float.c"}), "");

  writeDatabase({{"src/float.c", "gcc"}, {"src/double.c", "gcc"}});
  EXPECT_EQ(printed({"--diff", "src/body.h"}), patch);
  printed({"-i", "src"});
  EXPECT_EQ(blocksIn("src/body.h"), 1U);
  EXPECT_EQ(compileAndRun(*this, "main.c", Compiler::Gcc, rest), expected);
  EXPECT_THAT(renest({"--check", "src/body.h"}), exitsWith(0, "1 block kept"));
}

TEST_F(Tree, LeavesAHeaderIfAFileThatIncludesItFails) {
  writeSharedBody();
  write("src/float.c", read("src/float.c") + "oops\n");
  EXPECT_THAT(renest({"-i", "src"}), exitsWith(2, "because `src/float.c`"));
  EXPECT_EQ(blocksIn("src/body.h"), 0U);
}

TEST_F(Tree, SeesAnIncludedSourceThroughItsIncluder) {
  write("part.c", replaced(matmul, "int n", "SIZE n"));
  write("whole.c", "#define SIZE int\n#include \"part.c\"\n");
  printed({"-i", "."});
  EXPECT_EQ(blocksIn("part.c"), 1U);
}

TEST_F(Tree, KeepsTheBlockOfATemplateThatThisRunDoesNotInstantiate) {
  write("src/a.hpp", "template <typename T> void matmul(int n, const T *a, const T *b, T *c) {" +
                         matmul.substr(matmul.find('\n')));
  write("src/a.cpp",
        "#include \"a.hpp\"\nvoid f(float *a, float *b, float *c) { matmul(500, a, b, c); }\n");
  printed({"-i", "src"});
  EXPECT_EQ(renest({"-i", "src/a.hpp"}).status, 0);
  EXPECT_EQ(blocksIn("src/a.hpp"), 1U);
}

TEST_F(Tree, NeverTouchesASystemHeader) {
  write("vendor/kernel.h", matmul);
  write("user.c", "#include <kernel.h>\n");
  printed({"-i", ".", "--", "-isystem", "vendor"});
  EXPECT_EQ(read("vendor/kernel.h"), matmul);
}

TEST_F(Tree, FollowsTheNearestConfiguration) {
  write(".renest.yaml", "exclude: [vendor]\nrecipes:\n  matmul: interchange(k, j)\n");
  write("vendor/a.c", matmul);
  write("src/deep/a.c", matmul);
  write("own/a.c", matmul);
  write("own/.renest.yaml", "machine: {l1-bytes: 4096}");
  printed({"-i", ".", "vendor/a.c"});
  EXPECT_EQ(read("vendor/a.c"), matmul);
  EXPECT_EQ(printed({"vendor/a.c"}), matmul);
  EXPECT_THAT(read("src/deep/a.c"), HasSubstr("// interchange(k, j)\n"));
  EXPECT_THAT(read("own/a.c"), HasSubstr("vectorize"));
  EXPECT_THAT(printed({"--dump-config", "own/a.c", "--l2-bytes", "9999"}),
              HasSubstr("  l1-bytes: 4096\n  l2-bytes: 9999\n"));
  write(".renest.yaml", "recipe: {}\n");
  EXPECT_THAT(
      renest({"matmul.c"}),
      exitsWith(2, ".renest.yaml:1:1: error: unknown key `recipe`; did you mean `recipes`?"));
}

TEST_F(Tree, PrintsAPatchForFilesAsPeopleSaveThem) {
  std::string windows = "\xEF\xBB\xBF";
  for (const char c : matmul.substr(0, matmul.size() - 1))
    windows += c == '\n' ? std::string("\r\n") : std::string(1, c);
  write("my src/a b.c", windows);
  const std::string expected = printed({"my src/a b.c"});
  write("changes.patch", printed({"--diff", path().string()}));
  for (const Command &apply : {Command{"git", "apply"}, Command{"patch", "-p1", "-i"}}) {
    outputOf(apply + Command{"changes.patch"});
    EXPECT_EQ(read("my src/a b.c"), expected);
    EXPECT_EQ(blocksIn("matmul.c"), 1U);
    printed({"-i", "--revert", "."});
    EXPECT_EQ(read("my src/a b.c"), windows);
  }
}

} // namespace
} // namespace renest::test
