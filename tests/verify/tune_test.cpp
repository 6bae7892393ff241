#include "tests/cli/project.h"
#include "verify/tuner.h"

namespace renest::test {
namespace {

const std::string transpose = R"(void transpose(int n, const double *from, double *to) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      to[j * n + i] = from[i * n + j];
}
)";

class Tune : public Project {
protected:
  /// So that no test depends on a clock, this compiler's timed programs only claim a time: one
  /// second, or `seconds` if the block's recipe matches the pattern. Its other programs are real.
  Finished tune(const std::string &pattern, const std::string &seconds,
                const std::string &sabotage = "") const {
    write("transpose.c", transpose);
    write("cc", R"(#!/bin/sh
case "$*" in
  *-ffp-contract=off*) )" +
                    sabotage + R"(
    exec gcc "$@" ;;
  */harness*) ;;
  *) exec gcc "$@" ;;
esac
if grep -q '// .*)" +
                    pattern + R"(' "$2"; then time=)" + seconds + R"sh(; else time=1; fi
cat > "$6" <<END
#!/bin/sh
printf 'chosen %s\nsizes n=9\noriginal 2\nblock $time\nfast\ndone\n' "\$(head -1 "\$4")"
END
chmod +x "$6"
)sh");
    std::filesystem::permissions(path() / "cc", std::filesystem::perms::owner_all);
    return run({"env", "CC=" + (path() / "cc").string(), renestProgram(), "-i", "--tune",
                "--budget", "3600", "transpose.c"});
  }
};

TEST_F(Tune, RecordsAFasterRecipeThatLaterRunsReproduce) {
  EXPECT_THAT(tune("i:128", "0.5"), exitsWith(0, "tuned: 2.00x as fast as the planner's recipe"));
  const std::string tuned = read("transpose.c");
  EXPECT_THAT(tuned, ContainsRegex("\n  // renest: [^\n]*i:128[^#]*\n#if "));
  EXPECT_EQ(renest({"--check", "transpose.c"}).status, 0);
  EXPECT_EQ(printed({"--refresh", "transpose.c"}), tuned);
  printed({"-i", "--revert", "transpose.c"});
  EXPECT_EQ(printed({"transpose.c"}), tuned);
  EXPECT_THAT(renest({"--tune", "transpose.c"}), exitsWith(0, "not tuned: its steps are given"));
}

TEST_F(Tune, KeepsThePlannersRecipeForAGainWithinTheNoise) {
  EXPECT_THAT(tune("i:128", "0.97"), exitsWith(0, "no other is faster by more than the noise"));
  EXPECT_THAT(read("transpose.c"), AllOf(HasSubstr("i:256"), Not(HasSubstr("// renest: inter"))));
}

TEST_F(Tune, KeepsNoRecipeThatDoesNotVerify) {
  EXPECT_THAT(tune("i:128", "0.5", "sed -i 's/+= 128/+= 129/' \"$2\""),
              exitsWith(0, "differs from the original"));
  EXPECT_THAT(read("transpose.c"), Not(HasSubstr("i:128")));
}

TEST(Noise, ExplainsAGainThatTwoPairsContradict) {
  std::vector<Times> times(7, {3, 2});
  times[0] = {3, 4};
  EXPECT_EQ(clearGain(times), 1.5);
  times[1] = {3, 4};
  EXPECT_EQ(clearGain(times), std::nullopt);
}

} // namespace
} // namespace renest::test
