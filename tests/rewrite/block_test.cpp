#include "rewrite/block_writer.h"
#include "rewrite/fingerprint.h"
#include "rewrite/line_directives.h"
#include "tests/support/compile.h"

#include <gmock/gmock.h>

#include <regex>

namespace renest {
namespace {

using testing::HasSubstr;
using testing::Not;
using testing::ThrowsMessage;

const std::string plain = "void f(int n, int *a) {\n"
                          "  if (n)\n"
                          "    for (int i = 0; i < n; i++)\n"
                          "      a[i] = 0; // clear\n"
                          "}\n";
const Code code = {{{0, "if (n > 8) {"},
                    {0, "#if defined FAST"},
                    {1, "fast(n, a);"},
                    {0, "#endif"},
                    {0, "} else"}}};

std::string replaced(const std::string &text, const std::string &pattern, const std::string &with) {
  return std::regex_replace(text, std::regex(pattern), with);
}

BlockSite siteIn(const std::string &text, bool isUnbracedBody = true) {
  return {.nest = {text.find("for"), text.find("] = 0;") + 6}, .isUnbracedBody = isUnbracedBody};
}

std::string withBlock(const std::string &text, const BlockSite &site,
                      const std::string &recipe = "unroll(i:4)") {
  return applyEdits(text, writeBlock({"a.c", text}, site, code, recipe, "0123abcd"));
}

const std::string &sample() {
  static const std::string text = withBlock(plain, siteIn(plain));
  return text;
}

std::string reverted(const std::string &text) {
  return applyEdits(text, SourceFile("a.c", text).blocks.at(0).removal());
}

TEST(Block, HasThisShape) {
  BlockSite site = siteIn(plain);
  site.buildConditions = {"defined A || B", "!(C || D)"};
  const std::string condition = "#if defined __GNUC__ && __SIZEOF_POINTER__ == 8 && !defined "
                                "RENEST_OFF && (defined A || B) && !(C || D)\n";
  EXPECT_EQ(replaced(withBlock(plain, site), "abcd [0-9a-f]{8}", "abcd HASH"),
            "void f(int n, int *a) {\n  if (n)\n" + condition +
                R"(    // renest v1 0123abcd HASH: generated
    // unroll(i:4)
    {
    if (n > 8) {
#if defined FAST
      fast(n, a);
#endif
    } else
#endif // renest: after editing the loop below, run renest again
    for (int i = 0; i < n; i++)
      a[i] = 0; // clear
)" + condition + "    // renest v1 0123abcd: end\n    }\n#endif // renest\n}\n");
}

TEST(Block, IsReadBackAndBlankedOut) {
  const SourceFile file("a.c", sample());
  ASSERT_EQ(file.blocks.size(), 1U);
  EXPECT_EQ(file.blocks[0].sourceHash, "0123abcd");
  EXPECT_EQ(file.blocks[0].recipe, "unroll(i:4)");
  EXPECT_FALSE(file.blocks[0].isEdited);
  EXPECT_TRUE(file.directives.empty());
  EXPECT_EQ(file.clean.find("for (int"), sample().find("for (int"));
  EXPECT_EQ(replaced(file.clean, "\n( +\n)+", "\n"), plain);
}

TEST(Block, FollowsTheFileAndRevertsToItsBytes) {
  for (const std::string lineBreak : {"\n", "\r\n", "\r"}) {
    std::string text =
        "\xEF\xBB\xBF/* \xE9 */" + replaced(replaced(plain, "  ", "\t"), "\n", lineBreak);
    text.resize(text.size() - lineBreak.size());
    const std::string result = withBlock(text, siteIn(text));
    EXPECT_THAT(result,
                HasSubstr(lineBreak + "\t\t\tfast(n, a);" + lineBreak + "#endif" + lineBreak));
    EXPECT_FALSE(SourceFile("a.c", result).blocks.at(0).isEdited);
    EXPECT_EQ(reverted(result), text);
  }
}

TEST(Block, KeepsTheRecipeInsideItsComment) {
  BlockSite site = siteIn(plain);
  site.hasLineComments = false;
  const std::string result = withBlock(plain, site, "a(*/ x /* y)\nb(?\?/)\\");
  EXPECT_THAT(result, HasSubstr("    /* a(* / x / * y) b(? ?/) */\n"));
  EXPECT_THAT(result, Not(HasSubstr("// renest")));
  EXPECT_EQ(reverted(result), plain);
}

TEST(Block, SurvivesClangFormat) {
  const std::string recipe = "tile(k:128, j:2v, i:6) pack(b, j_tile) jam(i) vectorize(j) "
                             "interchange(k_tile, j_tile) unroll(k:4)";
  const test::Folder folder;
  for (const bool hasLineComments : {true, false}) {
    BlockSite site = siteIn(plain);
    site.hasLineComments = hasLineComments;
    folder.write("a.c", withBlock(plain, site, recipe));
    for (const std::string style : {"GNU", "Microsoft", "{ColumnLimit: 36}",
                                    "{IndentPPDirectives: BeforeHash, ColumnLimit: 50}",
                                    "{IndentPPDirectives: AfterHash, InsertBraces: true}",
                                    "{RemoveBracesLLVM: true, UseTab: Always}"}) {
      const std::string formatted = folder.outputOf({"clang-format-22", "--style=" + style, "a.c"});
      SCOPED_TRACE(formatted);
      const SourceFile file("a.c", formatted);
      ASSERT_EQ(file.blocks.size(), 1U);
      EXPECT_FALSE(file.blocks[0].isEdited);
      EXPECT_EQ(file.blocks[0].recipe, recipe);
      EXPECT_THAT(reverted(formatted), Not(testing::ContainsRegex("#|renest|again")));
    }
  }
}

TEST(Block, GainsNoBraceAtItsLabel) {
  Code labelled = code;
  labelled.lines.push_back({0, "original_loop:"});
  const std::string text = replaced(plain, "  if \\(n\\)\n", "");
  const test::Folder folder;
  folder.write("a.c", applyEdits(text, writeBlock({"a.c", text}, siteIn(text, false), labelled, "",
                                                  "0123abcd")));
  const std::string formatted =
      folder.outputOf({"clang-format-22", "--style={InsertBraces: true}", "a.c"});
  EXPECT_EQ(fingerprint({reverted(formatted)}), fingerprint({text})) << formatted;
}

TEST(Block, ShowsAnEdit) {
  for (const auto &[pattern, with] :
       {std::pair("n > 8", "n > 9"), {" && !defined RENEST_OFF", ""}, {"end\n    \\}", "end"}})
    EXPECT_TRUE(SourceFile("a.c", replaced(sample(), pattern, with)).blocks.at(0).isEdited)
        << pattern;
}

TEST(Block, ThatIsDamagedIsAnError) {
  const auto expect = [](const std::string &pattern, const std::string &with,
                         const std::string &cause) {
    const std::string text = "#ifndef GUARD\n" + replaced(sample(), pattern, with) + "#endif\n";
    EXPECT_THAT([&] { return SourceFile("a.c", text); },
                ThrowsMessage<UserError>(HasSubstr(cause)));
  };
  expect("#endif // renest:.*\n", "", "`#endif` is missing");
  expect(" // renest: after.*", "", "its last line");
  expect(".*generated\n", "", "the marker at its top is missing");
  expect("#if defined __GNUC__.*\n", "", "the `#if` above its marker is missing");
  expect("\\} else\n", "} else\n#else\nmine();\n", "gained an `#else`");
  expect("#endif // renest\n", "", "its last line");
  expect("abcd: end", "abce: end", "the lines above its loop are missing");
}

TEST(Block, InAStringOrCommentIsText) {
  EXPECT_TRUE(SourceFile("a.cpp", "auto s = R\"x(" + sample() + ")x\";\n/*\n" + sample() + "*/")
                  .blocks.empty());
}

TEST(Block, NeedsALineBelowToClose) {
  const std::string text = replaced(plain, " // clear\n", " ");
  EXPECT_THROW(withBlock(text, siteIn(text)), Refusal);
  EXPECT_EQ(reverted(withBlock(text, siteIn(text, false))), text);
}

TEST(Replacement, KeepsTheOriginalOnlyWhereItIsNeeded) {
  const auto result = [](const Code &given) {
    return applyEdits(plain, writeReplacement({"a.c", plain}, siteIn(plain, false), given));
  };
  Code whole = {{{0, "{"}, {1, "fast();"}, {0, "}"}}, false};
  EXPECT_EQ(result(whole),
            "void f(int n, int *a) {\n  if (n)\n    {\n      fast();\n    } // clear\n}\n");
  whole.buildConditions = {"N > 4"};
  EXPECT_THAT(result(whole),
              testing::AllOf(HasSubstr("#if N > 4\n    {\n"), HasSubstr("    }\n#else\n    for"),
                             HasSubstr("// clear\n#endif\n")));
  EXPECT_THAT(result(code),
              testing::AllOf(HasSubstr("    } else\n    for"), Not(HasSubstr("renest"))));
}

TEST(Directive, JoinsWrappedStepsButNotProse) {
  const SourceFile file("a.c",
                        "// renest: tile(i:4,\n// j:4)\n// else jam(i)\n// Sums the rows.\nx;\n"
                        "/*renest:\xC2\xA0"
                        "off, it is tiny*/\n// unroll(i) was slower\ny;");
  ASSERT_EQ(file.directives.size(), 2U);
  EXPECT_EQ(file.directives[0].text, "tile(i:4, j:4) else jam(i)");
  EXPECT_TRUE(file.directives[1].isOff());
}

TEST(SourceFile, FindsTheLoopPastPragmasButNotIntoAConditional) {
  const SourceFile file("a.c", "#ifdef _OPENMP\n#pragma omp for\n#endif\n_Pragma(\"x\") for "
                               "(;;);\n#if 0\nfor (;;);\n#endif\n");
  EXPECT_EQ(file.statementAfter(0), file.text.find("for (;;)"));
  EXPECT_EQ(file.statementAfter(file.text.find("#if 0")), file.text.find("#if 0"));
}

TEST(LineDirectives, KeepEveryLineAndTheName) {
  const SourceFile file(
      "a.c", "\xEF\xBB\xBF#include <stdio.h>\nint main(void) {\n"
             "  printf(\"%s %d\", __FILE__, __LINE__);\n#if 0\n  skipped();\n#endif\n"
             "  printf(\" %d\", __LINE__);\n#line 100\n\n  printf(\" %d\", __LINE__);\n}\n");
  TextEdits edits;
  for (const unsigned line : {3, 5, 10})
    edits.push_back({{file.lines.startOf(line), file.lines.startOf(line)}, "\n\n\n"});
  const test::Folder folder;
  folder.write("b.c", applyEdits(file.text, withLineDirectives(file, edits, "my \"dir\"\\a.c")));
  EXPECT_EQ(test::compileAndRun(folder, "b.c"), "my \"dir\"\\a.c 3 7 101");
}

} // namespace
} // namespace renest
