// Blocks that stand for several nests.
#include "tests/cli/project.h"

namespace renest::test {
namespace {

const std::string chain = R"(void f(int n, const float *x, float *y) {
  float t[n], u[n];
  for (int i = 0; i < n; i++)
    t[i] = 3 * x[i];
  for (int i = 0; i < n; i++)
    u[i] = t[i] + 1;
  for (int i = 0; i < n; i++)
    y[i] = u[i] * u[i];
)";

/// The status of `--check-stale` once the code is added below the rewritten passes.
int statusAfterAdding(const std::string &code) {
  const Folder folder;
  folder.write("a.c", chain + "}\n");
  std::string text = folder.renest({"a.c"}).out;
  EXPECT_THAT(text, HasSubstr("fuse_tiles(i#3)"));
  folder.write("a.c", text.insert(text.rfind('}'), code));
  return folder.renest({"--check-stale", "a.c"}).status;
}

TEST(Runs, GoStaleWhenAnIntermediateComesToLife) {
  EXPECT_EQ(statusAfterAdding("  y[0] = t[0];\n"), 1);
  EXPECT_EQ(statusAfterAdding("#ifdef DEBUG\n  y[0] = u[0];\n#endif\n"), 1);
}

TEST(Runs, StayWhenAnotherPassFollows) {
  EXPECT_EQ(statusAfterAdding("  for (int i = 0; i < n; i++)\n    y[i] += x[i];\n"), 0);
}

TEST(Runs, AreLeftAloneIfAnArrayBetweenThemIsTooLargeForABlock) {
  const Folder folder;
  folder.write("a.c", R"(void f(int n, const float *x, float *y) {
  for (int i = 0; i < n; i++)
    y[i] = 1;
  float t[100000];
  for (int i = 0; i < n; i++)
    t[i] = y[i];
  for (int i = 0; i < n; i++)
    y[i] = t[i / 2] * t[n - 1 - i] + t[(int)x[i]];
}
)");
  EXPECT_EQ(folder.renest({"--check", "a.c"}).status, 0);
}

TEST(Runs, FallBackToTheirParts) {
  const Folder folder;
  folder.write("a.c", chain + "  for (int i = 0; i < n; i++)\n    y[i] += y[n - 1 - i];\n}\n");
  const Finished first = folder.renest({"-i", "a.c"});
  EXPECT_THAT(first.err, HasSubstr("fuse_tiles(i#3)"));
  EXPECT_EQ(folder.renest({"--check", "a.c"}).status, 0);
}

} // namespace
} // namespace renest::test
