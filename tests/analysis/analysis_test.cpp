#include "analysis/legality.h"
#include "analysis/reductions.h"
#include "tests/analysis/regions.h"

namespace renest::test {
namespace {

using Analysis = WithSets;

Names carriersIn(const Region &region) {
  Names carriers;
  for (const Dependence &dependence : analyse(region).dependences)
    if (!dependence.carrier.empty())
      carriers.insert(dependence.carrier);
  return carriers;
}

Region copyTo(const Poly &to, const Poly &from) {
  return regionOf({assign({"i", "j"}, at("a", {to}), at("a", {from}))});
}

TEST_F(Analysis, ReadsFlatSubscriptsAsRowsAndColumns) {
  EXPECT_EQ(carriersIn(copyTo(i * n + j, i * n + j)), Names{});
  EXPECT_EQ(carriersIn(copyTo(i * n + j, (i - 1) * n + j)), Names{"i"});
  EXPECT_EQ(carriersIn(copyTo(i * n + j, i * n + j - 1)), Names{"j"});
}

TEST_F(Analysis, AssumesTheWorstOfSubscriptsThatAreNotAffine) {
  EXPECT_EQ(carriersIn(copyTo(i * n + j, i * j)), (Names{"i", "j"}));
  EXPECT_THROW(analyse(copyTo(i * j, i)), Refusal);
}

TEST_F(Analysis, PrivatizesAScalarOnlyIfItIsSetFirstAndDead) {
  const Statement set = assign({"i"}, at("t"), at("a", {i}));
  const Statement use = assign({"i"}, at("b", {i}), at("t"));
  const auto withDeadScalar = [](Region region) {
    for (Array &array : region.arrays)
      array.isLiveAfter = array.name != "t";
    return region;
  };
  EXPECT_EQ(carriersIn(withDeadScalar(regionOf({set, use}))), Names{});
  EXPECT_EQ(carriersIn(withDeadScalar(regionOf({use, set}))), Names{"i"});
  EXPECT_EQ(carriersIn(regionOf({set, use})), Names{"i"});
  EXPECT_THROW(analyse(regionOf({use, set}), {"t"}), UserError);
}

TEST_F(Analysis, OrdersCallsOnlyIfErrnoCouldDiffer) {
  const auto calling = [](unsigned errnoValues) {
    const ExprPtr call = makeCall("f", Type::floating(4), {at("b", {i})}, errnoValues);
    return regionOf({assign({"i"}, at("a", {i}), call)});
  };
  EXPECT_EQ(carriersIn(calling(Expr::Domain)), Names{});
  EXPECT_EQ(carriersIn(calling(Expr::Domain | Expr::Range)), Names{"i"});
}

TEST_F(Analysis, SplitsOnlyIntegerSums) {
  const auto sumOf = [](const Type &type) {
    const ExprPtr total = makeLoad({.array = "sum", .type = type});
    return assign({"i"}, total, makeBinary("+", total, makeCast(type, at("a", {i}))));
  };
  EXPECT_TRUE(exactReductionOf(sumOf(Type::integer())));
  EXPECT_FALSE(exactReductionOf(sumOf(Type::floating(4))));
}

/// Whether `a[i] = a[i + distance]` may run in a loop like this one.
bool isLegal(int64_t distance, const Node &loop) {
  const Program program = analyse(regionOf({assign({"i"}, at("a", {i}), at("a", {i + distance}))}));
  Node tree = treeOf(program.region.statements, program.region);
  tree.body[0] = loop.around(tree.body[0].body);
  try {
    check(program, tree);
    return true;
  } catch (const UserError &error) {
    EXPECT_EQ(error.notes.size(), 2U) << "one for each access";
    return false;
  }
}

TEST_F(Analysis, ChecksOrderAndThreads) {
  for (const int distance : {-1, 0, 1}) {
    EXPECT_TRUE(isLegal(distance, {.name = "i"}));
    EXPECT_EQ(isLegal(distance, {.name = "i", .descending = true}), distance == 0);
    EXPECT_EQ(isLegal(distance, {.name = "i", .share = Node::Threads}), distance == 0);
  }
}

TEST_F(Analysis, ChecksLanesForTheWidestVector) {
  const Node lanes{.kind = Node::Vector, .name = "i"};
  EXPECT_TRUE(isLegal(1, lanes));
  EXPECT_FALSE(isLegal(-1, lanes));
  EXPECT_FALSE(isLegal(1 - mostLanes, lanes));
  EXPECT_TRUE(isLegal(-mostLanes, lanes));
}

} // namespace
} // namespace renest::test
