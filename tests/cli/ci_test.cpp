// renest in continuous integration: checks, reports and fixes.
#include "tests/cli/project.h"

#include "llvm/Support/JSON.h"

namespace renest::test {
namespace {

using Ci = Project;

/// The value at a path such as `files/0/path`, as JSON.
std::string at(const std::string &document, llvm::StringRef path) {
  const llvm::json::Value root = llvm::cantFail(llvm::json::parse(document));
  const llvm::json::Value *value = &root;
  for (; value && !path.empty(); path = path.split('/').second) {
    const llvm::StringRef key = path.split('/').first;
    if (const llvm::json::Array *list = value->getAsArray())
      value = std::stoul(key.str()) < list->size() ? &(*list)[std::stoul(key.str())] : nullptr;
    else
      value = value->getAsObject() ? value->getAsObject()->get(key) : nullptr;
  }
  if (!value)
    return "absent";
  std::string text;
  llvm::raw_string_ostream(text) << *value;
  return value->getAsString() ? value->getAsString()->str() : text;
}

TEST_F(Ci, TakesACMakeProjectFromAdoptionToALaterEdit) {
  write("main.c", callsMatmul);
  write(".gitignore", "build\n*.patch\n");
  write("CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.16)\nproject(demo C)\n"
        "set(CMAKE_EXPORT_COMPILE_COMMANDS ON)\nadd_executable(demo main.c matmul.c)\n"
        "target_compile_options(demo PRIVATE -O2 -ffp-contract=off -Wall -Werror)\n");
  commit();
  outputOf({"cmake", "-G", "Ninja", "-B", "build"});

  EXPECT_THAT(renest({"--check", "."}),
              AllOf(exitsWith(1, "matmul.c:2:3: warning: this nest could be faster"),
                    exitsWith(1, "run: renest -i matmul.c\n")));
  write("renest.patch", printed({"--diff", "."}));
  EXPECT_EQ(outputOf({"git", "status", "--porcelain"}), "");
  outputOf({"git", "apply", "renest.patch"});
  EXPECT_THAT(renest({"--check", "."}), exitsWith(0, "1 block kept"));

  for (const char *style :
       {"--style=GNU",
        "--style={ColumnLimit: 50, InsertBraces: true, IndentPPDirectives: BeforeHash}",
        "--style=LLVM"}) {
    const std::string before = read("matmul.c");
    outputOf({"clang-format-22", "-i", style, "matmul.c"});
    EXPECT_NE(read("matmul.c"), before);
    EXPECT_THAT(renest({"--check", "."}), exitsWith(0, "1 block kept")) << read("matmul.c");
  }

  const std::string text = read("matmul.c");
  write("matmul.c", std::string(text).replace(text.rfind("+="), 2, "-="));
  EXPECT_THAT(renest({"--check", "."}), exitsWith(1, "is stale"));
  EXPECT_THAT(renest({"--check-stale", "."}), exitsWith(1, "is stale"));
  printed({"-i", "."});
  EXPECT_THAT(renest({"--check", "."}), exitsWith(0, "1 block kept"));

  outputOf({"cmake", "--build", "build"});
  write("plain.c", replaced(matmul, "+=", "-="));
  EXPECT_EQ(outputOf({"build/demo"}), compileAndRun(*this, "plain.c", Compiler::Gcc, {"main.c"}));
}

TEST_F(Ci, NamesACommandThatMendsAnEditedBlock) {
  const std::string name = "it's $mine.c";
  write(name, replaced(printed({"matmul.c"}), "RENEST_OFF", "MINE"));
  const Finished finished = renest({"--check-stale", "--quiet", name, "--", "-DTEXT=\"a b\""});
  ASSERT_THAT(finished, exitsWith(1, "edited by hand"));
  const std::string arguments = finished.err.substr(finished.err.find("run: renest") + 11);
  outputOf({"sh", "-c", "\"$0\"" + arguments, renestProgram()});
  EXPECT_EQ(read(name), printed({"matmul.c"}));
}

TEST_F(Ci, LimitsARunToWhatABranchTouched) {
  write("two.c", matmul + replaced(matmul, "matmul", "second"));
  commit();
  outputOf({"git", "branch", "base"});
  EXPECT_THAT(renest({"--check", "--changed-since", "base", "."}), exitsWith(0, "nothing to do"));
  write("two.c", matmul + replaced(replaced(matmul, "matmul", "second"), "+=", "-="));
  commit();
  write("new file.c", matmul);
  printed({"-i", "--changed-since", "base", "."});
  EXPECT_EQ(read("matmul.c"), matmul);
  EXPECT_TRUE(read("two.c").starts_with(matmul));
  EXPECT_EQ(blocksIn("two.c") + blocksIn("new file.c"), 2U);
  EXPECT_THAT(renest({"--check", "--changed-since", "nowhere", "."}), exitsWith(2, "nowhere"));
}

TEST_F(Ci, ReportsLoopsStatementsDependencesAndTheRecipe) {
  EXPECT_THAT(
      printed({"--report", "text", "matmul.c", "--recipe", "interchange(k, j)"}),
      ContainsRegex("^matmul.c:2:3: in `matmul`: .*\n  loop +i.*\n  loop +k.*\n  statement +S1.*"
                    "\n  dependence .*\n  recipe +interchange\\(k, j\\)\n$"));
}

TEST_F(Ci, ReportsAsJsonBesideAnyMode) {
  write("z.c", matmul + "oops");
  const std::string expected = printed({"matmul.c"});
  EXPECT_EQ(renest({"-i", ".", "--report", "json", "--report-file", "r.json"}).status, 2);
  const std::string report = read("r.json");
  EXPECT_EQ(at(report, "schemaVersion"), "1");
  EXPECT_EQ(at(report, "files/0/path"), "matmul.c");
  EXPECT_EQ(at(report, "files/0/error"), "null");
  EXPECT_EQ(at(report, "files/0/nests/0/status"), "rewritten");
  EXPECT_EQ(at(report, "files/0/nests/0/line") + "-" + at(report, "files/0/nests/0/endLine"),
            "2-5");
  EXPECT_EQ(std::string(matmul).insert(std::stoul(at(report, "files/0/nests/0/edits/0/offset")),
                                       at(report, "files/0/nests/0/edits/0/text")),
            expected);
  EXPECT_THAT(at(report, "files/1/error/text"), HasSubstr("does not compile"));

  const std::string manual = readFile(sourceRoot() / "docs/reports.md");
  for (const char *path :
       {"", "files/0", "files/0/nests/0", "files/0/nests/0/edits/0", "files/1/error"}) {
    const llvm::json::Value object = llvm::cantFail(llvm::json::parse(at(report, path)));
    for (const auto &member : *object.getAsObject())
      EXPECT_THAT(manual, HasSubstr("`" + member.first.str() + "`"));
  }
}

TEST_F(Ci, ReportsAsSarifWithFixes) {
  write("a b.c", matmul);
  const Finished finished = renest({"--check", "--report", "sarif", "a b.c"});
  EXPECT_EQ(finished.status, 1);
  EXPECT_EQ(at(finished.out, "version"), "2.1.0");
  const std::string result = at(finished.out, "runs/0/results/0");
  EXPECT_EQ(at(result, "ruleId"), at(finished.out, "runs/0/tool/driver/rules/0/id"));
  EXPECT_EQ(at(result, "locations/0/physicalLocation"),
            R"({"artifactLocation":{"uri":"a%20b.c"},"region":{"endLine":5,"startLine":2}})");
  const std::string fix = at(result, "fixes/0/artifactChanges/0/replacements/0");
  EXPECT_EQ(at(fix, "deletedRegion"),
            R"({"endColumn":1,"endLine":2,"startColumn":1,"startLine":2})");
  EXPECT_EQ(std::string(matmul).insert(matmul.find('\n') + 1, at(fix, "insertedContent/text")),
            printed({"a b.c"}));
}

TEST_F(Ci, ExportsFixesThatClangApplies) {
  const std::string nest =
      matmul.substr(matmul.find('\n') + 1, matmul.rfind('}') - matmul.find('\n') - 1);
  write("stale.c", replaced(printed({"matmul.c"}), "const double *a", "double *a"));
  write("bare.c", replaced(matmul, nest, "  if (n > 1)\r\n" + replaced(nest, "\n", "\r\n") + nest));
  write("fixes/.keep", "");
  const std::vector<std::string> expected = {printed({"stale.c"}), printed({"bare.c"})};
  EXPECT_EQ(renest({"--check", "--export-fixes", "fixes/all.yaml", "."}).status, 1);
  outputOf({"clang-apply-replacements-22", "fixes"});
  EXPECT_THAT(expected, testing::ElementsAre(read("stale.c"), read("bare.c")));
}

} // namespace
} // namespace renest::test
