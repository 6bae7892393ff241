// The `builder_programs` test runs these programs before and after a rewrite. This one shows that
// they agree because their loops are understood, not because they are left alone.
#include "tests/builder/modelled.h"

#include <sstream>

namespace renest::test {
namespace {

class Programs : public Modelled, public testing::WithParamInterface<const char *> {};

TEST_P(Programs, HaveTheVerdictsThatTheirCommentsGive) {
  const std::string source = readFile(sourceRoot() / "tests/builder/programs" / GetParam());
  std::map<unsigned, std::string> reasons;
  for (const Nest &nest : nestsIn(source, {}, GetParam()))
    if (!nest.site.isSequence)
      reasons.try_emplace(nest.site.where.line, reasonOf(nest));

  const std::string refused = "// refused: ";
  std::istringstream lines(source);
  unsigned number = 0;
  int marked = 0;
  for (std::string line; std::getline(lines, line);) {
    ++number;
    const size_t mark = line.find(refused);
    if (mark != std::string::npos) {
      EXPECT_THAT(reasons.at(number), has(line.substr(mark + refused.size()))) << line;
    } else if (line.ends_with("// whole")) {
      EXPECT_EQ(reasons.at(number), "") << line;
      ++marked;
    }
  }
  EXPECT_GE(marked, 10);
}

INSTANTIATE_TEST_SUITE_P(Builder, Programs,
                         testing::Values("control.c", "storage.c", "classes.cpp"));

} // namespace
} // namespace renest::test
