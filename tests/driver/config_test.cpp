#include "driver/config.h"
#include "support/error.h"

#include <gmock/gmock.h>

namespace renest {
namespace {

using testing::HasSubstr;

const std::string example = R"yaml(# ours
include: [src, "*.h"]
exclude:
  - src/third_party/
  - "**/gen_*.c"
machine:
  l1-bytes: 49152
options:
  ignore-cost: true
recipes:
  matmul: tile(i:32, j:32) vectorize(j)
  image::blur: >
    affine("(i, j) -> (j, i)")
    unroll(j:2)
)yaml";

Config parse(const std::string &text) { return parseConfig("/p/.renest.yaml", text); }

std::string errorOf(const std::string &text) {
  try {
    parse(text);
  } catch (const UserError &error) {
    return std::to_string(error.where.line) + ": " + error.what();
  }
  return "no error";
}

TEST(Config, ReadsEveryKey) {
  const Config config = parse(example);
  EXPECT_EQ(config.planOptions({}).machine.l1Bytes, 49152);
  EXPECT_EQ(config.planOptions({}).machine.l2Bytes, Machine().l2Bytes);
  EXPECT_TRUE(config.planOptions({}).ignoreCost);
  EXPECT_EQ(config.recipes.at("matmul"), "tile(i:32, j:32) vectorize(j)");
  EXPECT_THAT(config.recipes.at("image::blur"), testing::MatchesRegex("affine.*\\s+unroll.j:2."));
}

TEST(Config, GivesWayToFlags) {
  const PlanOptions options = parse(example).planOptions({.l1Bytes = 2048, .ignoreCost = false});
  EXPECT_EQ(options.machine.l1Bytes, 2048);
  EXPECT_FALSE(options.ignoreCost);
}

TEST(Config, MatchesPathsFromItsOwnFolder) {
  const Config config = parse(example);
  for (const char *path : {"/p/src/a.c", "/p/src/x/a.c", "/p/api/a.h", "/p/src/third_party2/a.c"})
    EXPECT_TRUE(config.admits(path)) << path;
  for (const char *path : {"/p/a.c", "/p/src2/a.c", "/p/src/third_party/x/a.c", "/p/src/gen_a.c"})
    EXPECT_FALSE(config.admits(path)) << path;
  EXPECT_FALSE(parse("exclude: '**/tests'").admits("/p/tests/a.c"));
}

TEST(Config, ReadsBackWhatItDumps) {
  for (const std::string &text : {example, std::string()}) {
    const std::string dumped = parse(text).dump({});
    EXPECT_EQ(parse(dumped).dump({}), dumped);
    EXPECT_EQ(parse(dumped).recipes, parse(text).recipes);
  }
}

TEST(Config, ReadsFilesAsPeopleSaveThem) {
  std::string saved = "\xEF\xBB\xBF---\r\n";
  for (const char c : example)
    saved += c == '\n' ? std::string("\r\n") : std::string(1, c);
  EXPECT_EQ(parse(saved).dump({}), parse(example).dump({}));
  EXPECT_EQ(parse("recipes:\n  f:\xC2\xA0x(i,\xC2\xA0j)").recipes.at("f"), "x(i, j)");
  EXPECT_EQ(parse("# nothing\nexclude:\nmachine:\n").dump({}), parse("").dump({}));
}

TEST(Config, NamesWhatIsWrong) {
  EXPECT_THAT(errorOf("\nexlcude: [a]"),
              HasSubstr("2: unknown key `exlcude`; did you mean `exclude`?"));
  EXPECT_THAT(errorOf("machine:\n  l2_bytes: 1"), HasSubstr("did you mean `l2-bytes`?"));
  EXPECT_THAT(errorOf("machine:\n  l1-bytes: 32K"),
              HasSubstr("2: `l1-bytes` must be a whole number"));
  EXPECT_THAT(errorOf("machine:\n  vector-registers: 0"), HasSubstr("from 4 to 256"));
  EXPECT_THAT(errorOf("options: {ignore-cost: maybe}"), HasSubstr("`true` or `false`"));
  EXPECT_THAT(errorOf("exclude: [a]\nexclude: [b]"), HasSubstr("2: `exclude` is given twice"));
  EXPECT_THAT(errorOf("exclude:\n  - *.c"), HasSubstr("needs quotes"));
  EXPECT_THAT(errorOf("exclude: ['[a']"), HasSubstr("`[a`"));
  EXPECT_THAT(errorOf("recipes:\n  f:\n"), HasSubstr("2: a single value"));
  EXPECT_THAT(errorOf("exclude: [a"), HasSubstr("not valid YAML"));
  EXPECT_THAT(errorOf("machine:\n\tl1-bytes: 4096"), HasSubstr("2: YAML is indented with spaces"));
  EXPECT_THAT(errorOf("- a"), HasSubstr("`key: value`"));
}

} // namespace
} // namespace renest
