// Past a limit, or after a crash, the rest of the run goes on. scripts/bench-limits has the times.
#include "tests/support/folder.h"

#include <gmock/gmock.h>

namespace renest::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

std::string repeated(const std::string &text, int count) {
  std::string all;
  for (int i = 0; i < count; ++i)
    all += text;
  return all;
}

std::string functionWith(const std::string &body) {
  return "float f(int n, float *a, float *b) {\nfloat total = 0;\nfor (int i = 0; i < n; i++) {\n" +
         body + "\n}\nreturn total;\n}\n";
}

const std::string gains = R"(void g(int n, float *a, float *b) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      a[j * n + i] += b[j * n + i];
}
)";

TEST(Limits, LeaveANestAloneWithTheReason) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {repeated("for (int j = 0; j < n; j++)\n", 40) + "total += b[i];", "more than 12 loops deep"},
      {repeated("a[i] += b[i];\n", 201), "more than 200 assignments"},
      {"a[i] = 0" + repeated("\n+ b[i]", 20000) + ";", "more than 2000 operations deep"},
      {"if (n" + repeated("\n&& i != n", 300) + ") a[i] = 0;", "more than 500 operands"},
      {repeated("if (b[i] > 0) continue;\n", 300) + "a[i] = 0;", "more than 250 tests"}};
  for (const auto &[body, reason] : cases) {
    const Folder folder;
    folder.write("a.c", functionWith(body) + gains);
    EXPECT_THAT(folder.outputOf({renestProgram(), "-i", "a.c", "--report", "text"}),
                HasSubstr(reason));
    EXPECT_THAT(folder.read("a.c"), ContainsRegex("void g.*RENEST_OFF")) << reason;
  }
}

TEST(Limits, ACrashInClangCostsOnlyThatFile) {
  for (const std::string &start : {std::string("#pragma clang __debug crash\n"),
                                   "int deep = " + repeated("~", 400000) + "0;\n"}) {
    const Folder folder;
    folder.write("a.c", start + gains);
    folder.write("b.c", gains);
    const Finished finished = folder.renest({"-i", "a.c", "b.c"});
    EXPECT_EQ(finished.status, 2);
    EXPECT_THAT(finished.err, ContainsRegex("a.c: error: internal error: crashed.*report it"));
    EXPECT_EQ(folder.read("a.c"), start + gains);
    EXPECT_THAT(folder.read("b.c"), HasSubstr("RENEST_OFF"));
  }
}

} // namespace
} // namespace renest::test
