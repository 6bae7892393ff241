#include "schedule/recipe.h"
#include "tests/analysis/regions.h"

namespace renest::test {
namespace {

TEST(Recipe, ReadsWhatItPrints) {
  const std::string text =
      R"x(specialize(step:1) tile(S2, i#2:32, j:2v) else affine("(i) -> (-i)"))x";
  EXPECT_EQ(parseRecipe(text).versions.size(), 2U);
  EXPECT_EQ(parseRecipe(text).str(), text);
  EXPECT_EQ(parseRecipe(" tile ( i : 8,j:4 )\n").str(), "tile(i:8, j:4)");
}

TEST(Recipe, RefusesMalformedText) {
  for (const char *text :
       {"", "tile", "tile(i:8", "tile(i:)", "tile(,)", "(i)", "jam(i) else", "jam(i) else jam(j)"})
    EXPECT_THROW(parseRecipe(text), UserError) << text;
}

TEST(Recipe, ReadsExpressions) {
  const Poly poly = parsePoly("2 * (i - 1) - -n + 3v");
  EXPECT_EQ(poly, 2 * i - 2 + n + 3 * Poly::variable(lanesName));
  EXPECT_EQ(parsePoly(recipeText(poly)), poly);
  for (const char *text : {"", "i +", "(i", "i / 2", "2x", "99999999999999999999"})
    EXPECT_THROW(parsePoly(text), UserError) << text;
  EXPECT_THROW(parsePoly(std::string(100'000, '(')), UserError);
}

TEST(Recipe, SuggestsTheNearestName) {
  EXPECT_NE(didYouMean("tlie", {"jam", "tile", "unroll"}).find("`tile`"), std::string::npos);
  EXPECT_EQ(didYouMean("tile", {}), "");
}

Node imperfectNest() {
  const Region region = regionOf({assign({"i"}, at("a", {i}), at("b", {i})),
                                  assign({"i", "j"}, at("c", {i, j}), at("a", {i}))});
  return treeOf(region.statements, region);
}

TEST(LoopTree, SharesTheLoopsThatTheSourceDoes) {
  const Node tree = imperfectNest();
  const std::vector<Placed> pieces = piecesIn(tree);
  ASSERT_EQ(pieces.size(), 2U);
  EXPECT_EQ(pieces[0].loops.at(0), pieces[1].loops.at(0));
  EXPECT_EQ(loopNamesIn(tree), (Names{"i", "j"}));
  EXPECT_EQ(loopNamesIn(filtered(tree, [](const Piece &each) { return each.origin == 0; })),
            Names{"i"});
}

TEST(LoopTree, RemembersTheCountersOfTheSource) {
  Node tree = imperfectNest();
  substitute(tree, {{"j", j - i}});
  const Piece &piece = *piecesIn(tree).at(1).piece;
  EXPECT_EQ(piece.counters.at("j"), j - i);
  EXPECT_EQ(piece.statement.target.subscripts.at(1), j - i);
  EXPECT_TRUE(piece.statement.scope.domain.substitute({{"i", 2}, {"j", 1}, {"n", 9}}).isFalse());
}

} // namespace
} // namespace renest::test
