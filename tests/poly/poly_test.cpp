#include "poly/bounds.h"
#include "poly/equations.h"

#include <gtest/gtest.h>

namespace renest {
namespace {

const Poly i = Poly::variable("i");
const Poly j = Poly::variable("j");
const Poly n = Poly::variable("n");
const Condition triangle = atLeast(j, 0) && atMost(j, i) && below(i, n);

class Sets : public testing::Test {
  PolySession session_{{"n"}};
};

// libLLVM exports a copy of isl without GMP, which wins unless ours is linked whole.
TEST(Isl, IsTheOneBuiltOnGmp) {
  EXPECT_NE(PolySession::islVersion().find("GMP"), std::string::npos);
}

TEST_F(Sets, HoldProductsOfInvariantsButNotOfCounters) {
  EXPECT_TRUE(isAffine(n * n + Poly::remainder(i, 3) + Poly::min(j, n)));
  EXPECT_FALSE(isAffine(i * n));
  EXPECT_FALSE(isAffine(Poly::quotient(i, n)));
}

TEST_F(Sets, HoldOnlyIntegers) {
  EXPECT_TRUE(Set(equal(2 * i, 2 * j + 1)).isEmpty());
  EXPECT_TRUE(Set(triangle).without({"i", "j"}).implies(atLeast(n, 1)));
}

TEST_F(Sets, ComeBackAsConditionsThatDivideAsCDoes) {
  const Condition back = Set(equal(Poly::remainder(i, 3), -1)).condition();
  for (int value = -7; value <= 7; ++value)
    EXPECT_EQ(back.substitute({{"i", value}}).isTrue(), value % 3 == -1) << value;
}

TEST_F(Sets, HaveAGreatestValueOnlyIfBounded) {
  EXPECT_EQ(Set(triangle && atMost(n, 10)).maxOf(i + j), 18);
  EXPECT_FALSE(Set(triangle).maxOf(i));
}

TEST_F(Sets, BoundAVariableByTheOthers) {
  const Bounds bounds = boundsOf(Set(triangle), "i", Set()).value();
  EXPECT_EQ(bounds.lower, j);
  EXPECT_EQ(bounds.upper, n - 1);
  EXPECT_FALSE(boundsOf(Set(atLeast(i, 0)), "i", Set()));
}

TEST_F(Sets, ResolveOnlyTheClampsThatTheyDecide) {
  EXPECT_EQ(simplified(Poly::min(j, n - 1), Set(triangle)), j);
  EXPECT_EQ(simplified(Poly::max(j - 1, 0), Set(triangle)), Poly::max(j - 1, 0));
}

TEST_F(Sets, AgreeWithEquations) {
  for (int gap = -2; gap <= 2; ++gap)
    for (const Condition &test : {below(j, i), atLeast(j, n - 1), equal(i + j, 3)}) {
      const Condition given = triangle && equal(i, j + gap);
      EXPECT_EQ(Equations(given).allows(test), !Set(given && test).isEmpty()) << test.str();
    }
}

TEST_F(Sets, StopAtTheBudgetAndGoOnWithANewOne) {
  PolySession::allow(1);
  EXPECT_THROW(Set(triangle).without({"i"}).isEmpty(), OverBudget);
  PolySession::allow(100'000);
  EXPECT_FALSE(Set(triangle).without({"i"}).isEmpty());
}

} // namespace
} // namespace renest
