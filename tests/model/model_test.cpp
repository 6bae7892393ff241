#include "model/region.h"

#include <gtest/gtest.h>

namespace renest {
namespace {

const Poly i = Poly::variable("i");
const Poly j = Poly::variable("j");
const Poly n = Poly::variable("n");

TEST(Poly, EqualValuesHaveOneForm) {
  EXPECT_EQ(((i + 1) * (n - 1)).str(), (n * i + n - 1 - i).str());
  EXPECT_EQ((i + n - i).asVariable(), "n");
  EXPECT_EQ(Poly::min(i, n).str(), Poly::min(n, i).str());
  EXPECT_EQ(Poly::select(i - n, i, n), Poly::max(i, n));
}

TEST(Poly, DividesAsCDoes) {
  for (int top = -7; top <= 7; ++top) {
    const Substitution values = {{"i", top}};
    EXPECT_EQ(Poly::quotient(i, 3).substitute(values).constant(), top / 3);
    EXPECT_EQ(Poly::remainder(i, -3).substitute(values).constant(), top % -3);
    EXPECT_EQ(Poly::floorQuotient(i, 4).substitute(values).constant(), top >> 2);
  }
}

TEST(Poly, HasASlopeOnlyWhereLinear) {
  EXPECT_EQ((i * n + 2 * i + j).slope("i"), n + 2);
  EXPECT_EQ(j.slope("i"), Poly(0));
  EXPECT_FALSE((i * i).slope("i"));
  EXPECT_FALSE(Poly::min(i, n).slope("i"));
}

TEST(Poly, SubstitutesAllVariablesAtOnce) {
  EXPECT_EQ((i * n + j).substitute({{"i", j}, {"j", i}}), j * n + i);
}

TEST(Poly, RefusesToOverflow) {
  EXPECT_THROW(INT64_MAX * i + i, Refusal);
  EXPECT_THROW(INT64_MAX * i * 2, Refusal);
}

TEST(Condition, AndItsNegationAgreeWithC) {
  const Condition test = (below(i, j) && !equal(i, 0)) || atLeast(i, j + 2);
  for (int x = -3; x <= 3; ++x)
    for (int y = -3; y <= 3; ++y) {
      const Substitution values = {{"i", x}, {"j", y}};
      const bool holds = (x < y && x != 0) || x >= y + 2;
      EXPECT_EQ(test.substitute(values).isTrue(), holds) << x << ", " << y;
      EXPECT_EQ((!test).substitute(values).isFalse(), holds) << x << ", " << y;
    }
}

TEST(Expr, IsWalkedThroughSubscriptsThatDependOnData) {
  const auto lookUp = [](const Poly &at) {
    return makeLoad({"table", {Poly::value(makeLoad({"image", {at}}))}});
  };
  Names arrays;
  forEachNode(lookUp(i), [&](const ExprPtr &node) { arrays.insert(node->access.array); });
  EXPECT_EQ(arrays, (Names{"image", "table"}));
  EXPECT_EQ(variablesOf(lookUp(i)), Names{"i"});
  EXPECT_EQ(substitute(lookUp(i), {{"i", j + 1}})->str(), lookUp(j + 1)->str());
}

TEST(Region, FreshNamesAvoidLoopsArraysAndInvariants) {
  const Region region{.loops = {{"x#2"}}, .invariants = {{"x#3"}}, .arrays = {{"x#4"}}};
  EXPECT_EQ(region.freshName("x#2"), "x#5");
}

} // namespace
} // namespace renest
