#include "rewrite/edit.h"
#include "tests/support/folder.h"

#include <gtest/gtest.h>

#include <random>

namespace renest {
namespace {

TEST(Edits, ApplyInOrderOfPlaceAndThenAsGiven) {
  EXPECT_EQ(applyEdits("abcdef",
                       {{{4, 5}, "E"}, {{1, 3}, ""}, {{1, 1}, "x"}, {{1, 1}, "y"}, {{2, 3}, ""}}),
            "axydEf");
}

TEST(Diff, ShowsOnlyTheLinesThatDiffer) {
  EXPECT_EQ(unifiedDiff("a b.c", "1\n2\n3\n4\n5\n6", {{{6, 10}, "4\nx\n5\n"}}),
            "--- a/a b.c\t\n+++ b/a b.c\t\n@@ -2,5 +2,6 @@\n 2\n 3\n 4\n+x\n 5\n 6\n\\ No newline "
            "at end of file\n");
  EXPECT_EQ(unifiedDiff("a.c", "1\n2\n", {{{0, 2}, "1\n"}}), "");
}

TEST(Diff, IsAppliedByGitAndPatch) {
  std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed): a failure must repeat
  const auto someText = [&](size_t pieces, const std::string &lineBreak) {
    std::string text;
    while (pieces-- > 0)
      text += random() % 2 ? lineBreak : std::to_string(random() % 4);
    return text;
  };
  const std::vector<std::string> names = {"a.c", "my dir/a b.c", "caf\xC3\xA9.c", "q\"t\\b\t.c"};
  const test::Folder folder;
  for (int round = 0; round < 60; ++round) {
    const std::string &name = names[round % names.size()];
    const std::string lineBreak = round % 3 ? "\n" : "\r\n";
    const std::string text = "x" + someText(70, lineBreak);
    TextEdits edits;
    for (int count = 1 + random() % 4; count > 0; --count) {
      const size_t begin = random() % 8 ? random() % text.size() : text.size();
      edits.push_back({{begin, std::min<size_t>(begin + random() % 6, text.size())},
                       someText(random() % 5, lineBreak) + "y"});
    }
    folder.write("changes.patch", unifiedDiff(name, text, edits));
    for (const test::Command &apply : {test::Command{"git", "apply", "changes.patch"},
                                       {"patch", "-p1", "-F0", "-i", "changes.patch"}}) {
      folder.write(name, text);
      folder.outputOf(apply);
      ASSERT_EQ(folder.read(name), applyEdits(text, edits)) << apply[0] << "\n"
                                                            << folder.read("changes.patch");
    }
  }
}

} // namespace
} // namespace renest
