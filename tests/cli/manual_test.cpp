// Help, the man page, the completions and the docs all know the same options.
#include "tests/cli/project.h"

#include <regex>

namespace renest::test {
namespace {

using Manual = Project;

std::set<std::string> matches(const std::string &text, const std::string &pattern) {
  const std::regex expression(pattern);
  return {std::sregex_token_iterator(text.begin(), text.end(), expression, 1), {}};
}

TEST_F(Manual, ListsEveryOptionEverywhere) {
  const std::set<std::string> options = matches(printed({"--help"}), "\n  (?:-., )?--([a-z0-9-]+)");
  EXPECT_THAT(options, testing::IsSupersetOf({"check", "jobs", "l1-bytes", "help"}));
  EXPECT_EQ(
      matches(readFile(sourceRoot() / "docs/command-line.md"), "\n\\| `(?:-.`, `)?--([a-z0-9-]+)"),
      options);
  EXPECT_EQ(matches(std::regex_replace(printed({"--generate", "man"}), std::regex("\\\\-"), "-"),
                    "\n.B (?:-., )?--([a-z0-9-]+)"),
            options);
  EXPECT_EQ(matches(printed({"--generate", "zsh"}), "\n  '--([a-z0-9-]+)\\["), options);
  EXPECT_EQ(matches(printed({"--generate", "fish"}), " -l ([a-z0-9-]+)"), options);
}

TEST_F(Manual, CompletesInBash) {
  write("renest.bash", printed({"--generate", "bash"}));
  const auto complete = [&](const std::string &previous, const std::string &word) {
    return outputOf({"bash", "-c",
                     R"(. ./renest.bash; _renest renest "$1" "$0"; echo "${COMPREPLY[*]}")",
                     previous, word});
  };
  EXPECT_EQ(complete("renest", "--che"), "--check --check-stale\n");
  EXPECT_EQ(complete("--report", "s"), "sarif\n");
}

TEST_F(Manual, PrintsTheVersionAndTheRules) {
  EXPECT_THAT(printed({"--version"}), testing::MatchesRegex("renest [0-9]+\\.[0-9]+\\.[0-9]+\n"));
  EXPECT_THAT(printed({"--list-rules"}), HasSubstr("interchange("));
  EXPECT_THAT(printed({"--list-rules=markdown"}), testing::StartsWith("# "));
}

} // namespace
} // namespace renest::test
