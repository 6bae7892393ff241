#include "codegen/block.h"
#include "codegen/scalar_printer.h"
#include "tests/analysis/regions.h"
#include "tests/support/compile.h"

namespace renest::test {
namespace {

using Codegen = WithSets;

TEST_F(Codegen, PrintsIndicesThatCannotOverflowAnInt) {
  const std::vector<Poly> polys = {n + 1,
                                   -n,
                                   n * n - n,
                                   3 * n - 7,
                                   Poly::min(n, 5) - 1,
                                   Poly::select(n - 2, 2 * n, 1 - n),
                                   Poly::floorQuotient(n - 1, 3),
                                   2 * Poly::floorQuotient(n + 1, 4),
                                   n - Poly::remainder(n + 2, 5),
                                   -Poly::quotient(n, 2),
                                   -Poly::quotient(-100, 2 * n + 1)};
  const Region region = regionOf({});
  ScalarPrinter printer(region);
  printer.indices.narrow = {"n"};
  std::string source = "#include <stdio.h>\ntypedef long long " + printer.names.word("offset") +
                       ";\nint main(void) {\n  volatile int n;\n";
  std::string expected;
  for (const int64_t value : {INT32_MIN, -5, 0, 6, INT32_MAX}) {
    source += "  n = " + std::to_string(value) + ";\n";
    for (const Poly &poly : polys) {
      source += "  printf(\"%lld %d\\n\", (long long)(" + printer.indices.print(poly).text + "), " +
                printer.indices.print(below(poly, n)).text + ");\n";
      const int64_t result = poly.substitute({{"n", value}}).constantTerm();
      expected += std::to_string(result) + (result < value ? " 1\n" : " 0\n");
    }
  }
  const Folder folder;
  folder.write("indices.c", source + "}\n");
  EXPECT_EQ(compileAndRun(folder, "indices.c", Compiler::Clang, sanitizers()), expected);
}

TEST_F(Codegen, KeepsTheGroupingOfSums) {
  const Region region = regionOf({assign({}, at("a"), at("b"))});
  ScalarPrinter printer(region);
  const ExprPtr sum = makeBinary("+", at("a"), at("b"));
  EXPECT_EQ(printer.print(makeBinary("+", sum, sum)).text, "a + b + (a + b)");
  EXPECT_EQ(printer.print(makeUnary("-", makeUnary("-", at("a")))).text, "-(-a)");
}

TEST_F(Codegen, PicksNamesThatClashWithNothing) {
  Region region;
  region.isNameTaken = [](const std::string &name) { return name == "i" || name == "i_2"; };
  Vocabulary names(region);
  const Names picked = {"i", "i_2", names.declare("i"), names.declare("i#2"), names.word("i")};
  EXPECT_EQ(picked.size(), 5U);
}

TEST_F(Codegen, NeedsTheOriginalOnlyIfSomethingIsTested) {
  const auto needsOriginal = [](Array::Origin origin, SizeTest sizeTest) {
    Region region = regionOf({assign({"i"}, at("a", {i}), at("b", {i}))});
    for (Array &array : region.arrays)
      array.origin = origin;
    const Program program = analyse(region);
    const Node tree = treeOf(program.region.statements, program.region);
    return printVersion(check(program, tree), sizeTest, "original").needsOriginal();
  };
  EXPECT_TRUE(needsOriginal(Array::Unknown, SizeTest::None));
  EXPECT_FALSE(needsOriginal(Array::Restrict, SizeTest::None));
  EXPECT_FALSE(needsOriginal(Array::Object, SizeTest::None));
  EXPECT_TRUE(needsOriginal(Array::Restrict, SizeTest::Pays));
}

} // namespace
} // namespace renest::test
