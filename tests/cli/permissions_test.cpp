// What a block may do beyond the default promise, and how it remembers that.
#include "tests/cli/project.h"

namespace renest::test {
namespace {

using Permissions = Project;

const Command blas = {"--library", "blas", "--reassociate"};
const std::string recorded =
    "// with --reassociate --library=blas: changes rounding; link a CBLAS, such as -lopenblas.\n";

/// As release 0.1.0 wrote it.
const std::string released = R"c(void halve(int n, double a[][64]) {
#if defined __GNUC__ && __SIZEOF_POINTER__ == 8 && !defined RENEST_OFF
  // renest v1 8bae00d8 11aed910: generated
  // interchange(j, i)
  if (n >= 24) {
    typedef __PTRDIFF_TYPE__ offset;
    for (offset j = 0; j < n; j++)
      for (offset i = 0; i < 64; i++)
        a[j][i] *= 0.5;
  } else
#endif // renest: after editing the loop below, run renest again
  for (int i = 0; i < 64; i++)
    for (int j = 0; j < n; j++)
      a[j][i] *= 0.5;
}
)c";

TEST_F(Permissions, KeepsAReleasedBlock) {
  write("old.c", released);
  EXPECT_EQ(renest({"--check", "old.c"}).status, 0);
  EXPECT_EQ(printed({"old.c"}), released);
  EXPECT_THAT(printed({"--report", "json", "old.c"}),
              AllOf(HasSubstr(R"("status": "kept")"), HasSubstr(R"("options": [])"),
                    HasSubstr(R"("changesRounding": false)"), HasSubstr(R"("operation": "map")"),
                    HasSubstr(R"json("recipe": "interchange(j, i)")json")));
}

TEST_F(Permissions, AppearInEveryReportBesideTheOperation) {
  write("two.c", released + matmul);
  EXPECT_THAT(printed(Command{"two.c", "--report", "text"} + blas),
              AllOf(HasSubstr("block kept\n  operation   map\n"),
                    HasSubstr("faster with --reassociate --library=blas (changes rounding; link"),
                    HasSubstr("  stage       S1 matmul: a(i, k), b(k, j) -> c(i, j); i parallel, "
                              "j parallel, k reduction\n")));
  for (const char *format : {"json", "sarif"})
    EXPECT_THAT(printed(Command{"two.c", "--report", format} + blas),
                AllOf(HasSubstr(R"("operation": "matmul")"), HasSubstr(R"("operation": "map")"),
                      HasSubstr(R"("type": "reduction")"), HasSubstr(R"("role": "output")"),
                      HasSubstr(R"("changesRounding": true)")));
}

TEST_F(Permissions, RecordsOnlyWhatABlockUses) {
  const Command steps = {"matmul.c", "--recipe", "interchange(k, j)"};
  EXPECT_EQ(printed(steps + blas + Command{"--parallel", "--scratch", "1M"}), printed(steps));
  EXPECT_THAT(printed({"matmul.c", "--recipe", "parallel(i)", "--parallel", "--reassociate"}),
              HasSubstr(": generated\n  // with --parallel.\n  // parallel(i)\n"));
  EXPECT_THAT(printed({"matmul.c", "--recipe", "parallel(i)"}), Not(HasSubstr("// with")));
}

TEST_F(Permissions, KeepsAndRegeneratesABlockWithoutTheFlags) {
  EXPECT_THAT(renest(Command{"-i", "matmul.c"} + blas), exitsWith(0, "changes rounding; link"));
  EXPECT_THAT(read("matmul.c"), HasSubstr(": generated\n  " + recorded));
  outputOf({"clang-format-22", "-i", "--style={ColumnLimit: 50}", "matmul.c"});
  EXPECT_EQ(renest({"--check", "matmul.c"}).status, 0);
  EXPECT_THAT(printed({"--report", "json", "matmul.c"}),
              AllOf(HasSubstr(R"("changesRounding": true)"), HasSubstr(R"("--library=blas")"),
                    HasSubstr("-lopenblas"), HasSubstr(R"json("recipe": "blas(S1)")json")));
  edit("matmul.c", "] +=", "] -=");
  EXPECT_EQ(renest({"--check-stale", "matmul.c"}).status, 1);
  EXPECT_THAT(renest({"-i", "matmul.c"}), exitsWith(0, "regenerated with --reassociate"));
  EXPECT_THAT(read("matmul.c"), HasSubstr(recorded));
}

TEST_F(Permissions, LetsFlagsGiveAndTakeAway) {
  const std::string plain = printed({"matmul.c"});
  write("matmul.c", plain);
  EXPECT_EQ(renest({"--check", "--scratch", "1K", "matmul.c"}).status, 0);
  EXPECT_EQ(renest(Command{"--check", "matmul.c"} + blas).status, 1);
  printed(Command{"-i", "matmul.c"} + blas);
  EXPECT_THAT(read("matmul.c"), HasSubstr(recorded));
  EXPECT_EQ(renest(Command{"--check", "matmul.c"} + blas).status, 0);
  EXPECT_EQ(printed({"--no-reassociate", "matmul.c"}), plain);
  EXPECT_THAT(renest({"-i", "--refresh", "matmul.c"}),
              exitsWith(0, "no longer with --reassociate"));
  EXPECT_EQ(read("matmul.c"), plain);
}

TEST_F(Permissions, StayWithTheirOwnNest) {
  const std::string nest =
      matmul.substr(matmul.find("  for"), matmul.rfind('}') - matmul.find("  for"));
  write("two.c", replaced(matmul, nest, nest + replaced(nest, "+=", "-=")));
  printed(Command{"-i", "--lines", "2", "two.c"} + blas);
  edit("two.c", "] += a", "] += 2 * a");
  printed({"-i", "two.c"});
  EXPECT_EQ(blocksIn("two.c"), 2);
  EXPECT_EQ(countOf(read("two.c"), recorded), 1);
}

TEST_F(Permissions, CountsAChangedRecordAsAnEdit) {
  write("matmul.c", replaced(printed(Command{"matmul.c"} + blas), "  " + recorded, ""));
  EXPECT_THAT(renest({"--check", "matmul.c"}), exitsWith(1, "edited by hand"));
}

TEST_F(Permissions, MendsAnEditedBlockWithWhatItUsed) {
  write("matmul.c", replaced(printed(Command{"matmul.c"} + blas), "= 101", "= 102"));
  EXPECT_THAT(renest({"--check", "matmul.c"}),
              exitsWith(1, "--refresh --reassociate --library=blas"));
}

TEST_F(Permissions, NamesTheFlagThatIsMissing) {
  EXPECT_THAT(renest({"--library", "blas", "matmul.c"}), exitsWith(2, "needs --reassociate"));
  EXPECT_THAT(renest({"--recipe", "blas(S1)", "matmul.c"}), exitsWith(2, "needs --library blas"));
  edit("matmul.c", "  for", "  // renest: blas(S1)\n  for");
  EXPECT_THAT(renest({"--reassociate", "matmul.c"}), exitsWith(2, "needs --library blas"));
  write(".renest.yaml", "options: {library: blas}\n");
  EXPECT_THAT(renest({"matmul.c"}), exitsWith(2, "needs `reassociate: true`"));
  EXPECT_THAT(printed({"--reassociate", "matmul.c"}), HasSubstr(recorded));
}

TEST_F(Permissions, ComeFromFlagsAndConfiguration) {
  write(".renest.yaml",
        "options: {parallel: true, reassociate: true, library: blas, scratch: 1024k}");
  EXPECT_THAT(printed({"--dump-config"}),
              HasSubstr("parallel: true\n  reassociate: true\n  library: blas\n  scratch: 1M\n"));
  EXPECT_THAT(
      printed({"--dump-config", "--no-parallel", "--no-reassociate", "--scratch", "1500"}),
      HasSubstr("parallel: false\n  reassociate: false\n  library: none\n  scratch: 1500\n"));
  for (const char *size : {"M", "-1", "1.5M", "1T", "99999999999G"})
    EXPECT_THAT(renest({std::string("--scratch=") + size, "matmul.c"}), exitsWith(2, "512K"));
  write(".renest.yaml", "options: {library: mkl}");
  EXPECT_THAT(renest({"matmul.c"}), exitsWith(2, "`blas` or `none`"));
}

} // namespace
} // namespace renest::test
