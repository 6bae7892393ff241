#include "rules/catalog.h"
#include "tests/support/folder.h"

#include <gtest/gtest.h>

namespace renest::test {
namespace {

TEST(RulesPage, IsCurrent) {
  EXPECT_EQ(readFile(sourceRoot() / "docs/rules.md"), rulesPage())
      << "Run: build/bin/renest --list-rules=markdown > docs/rules.md";
}

} // namespace
} // namespace renest::test
