#include "analysis/legality.h"
#include "plan/planner.h"
#include "rules/rule.h"
#include "tests/analysis/regions.h"

#include <algorithm>

namespace renest::test {
namespace {

using Planner = WithSets;

/// The loops of lanes that the plan makes, once it is printed, read back and checked.
Names loopsOfKind(Node::Kind kind, const Region &region, const PlanOptions &options = {}) {
  const Steps steps = parseRecipe(plan(region, false, options).value().str()).versions.at(0);
  const Program program = programFor(region, steps);
  Node tree = treeOf(program.region.statements, program.region);
  for (const Step &step : steps)
    applyStep(step, program, tree);
  EXPECT_NO_THROW(check(program, tree));
  Names loops;
  forEachLoop(tree, [&](const Node &loop) {
    if (loop.kind == kind)
      loops.insert(loop.name);
  });
  return loops;
}

Region sumOfProducts(const std::vector<std::string> &loops, const ExprPtr &sum, const ExprPtr &left,
                     const ExprPtr &right) {
  return regionOf({assign(loops, sum, makeBinary("+", sum, makeBinary("*", left, right)))});
}

TEST_F(Planner, MapsAProductAlikeInEveryOrderOfItsLoops) {
  std::vector<std::string> loops = {"i", "j", "k"};
  do {
    const Region product = sumOfProducts(loops, at("c", {i, j}), at("a", {i, k}), at("b", {k, j}));
    EXPECT_EQ(loopsOfKind(Node::Vector, product), Names{"j"}) << product.str();
    EXPECT_EQ(loopsOfKind(Node::Jam, product), Names{"i"}) << product.str();
  } while (std::ranges::next_permutation(loops).found);
}

TEST_F(Planner, RunsIndependentSumsSideBySide) {
  const Region columns = sumOfProducts({"i", "j"}, at("y", {i}), at("a", {j, i}), at("x", {j}));
  EXPECT_EQ(loopsOfKind(Node::Vector, columns), Names{"i"});
}

TEST_F(Planner, LeavesAStreamAloneUnlessCostIsIgnored) {
  const Region stream = sumOfProducts({"i"}, at("y", {i}), at("a"), at("x", {i}));
  EXPECT_FALSE(plan(stream, false, {}));
  EXPECT_EQ(loopsOfKind(Node::Vector, stream, {.ignoreCost = true}), Names{"i"});
}

TEST_F(Planner, NeverSplitsAFloatingPointSum) {
  const Region dot = sumOfProducts({"i"}, at("sum"), at("x", {i}), at("y", {i}));
  EXPECT_EQ(loopsOfKind(Node::Vector, dot, {.ignoreCost = true}), Names{});
}

} // namespace
} // namespace renest::test
