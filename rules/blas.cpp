#include "analysis/shapes.h"
#include "rules/edit.h"
#include "structure/accumulator.h"
#include "structure/blas_call.h"
#include "structure/factors.h"
#include "structure/stages.h"

#include <algorithm>

namespace renest {
namespace {

void prepare(RegionEdit &edit, const Step &step) {
  Region &region = edit.region;
  if (!region.allowed.blas)
    throw UserError(ticked(step.str()) +
                    ": this step calls a library and changes rounding, so it needs --library blas "
                    "and --reassociate");
  region.changesRounding = true;
  for (const Argument &argument : step.arguments) {
    const auto sum = [&] {
      return std::ranges::find(region.statements, argument.name, &Statement::name);
    };
    const auto hoistedFactor = [&]() -> std::optional<std::string> {
      for (const Access &load : loadsOf(sum()->value))
        if (load.array != sum()->target.array && soleDefinitionOf(region, load.array))
          return load.array;
      return {};
    };
    if (sum() == region.statements.end())
      continue; // the edit of the tree reports it
    sum()->value = withoutFma(sum()->value);
    while (const auto factor = hoistedFactor())
      ruleNamed("inline").editRegion(edit, {"inline", {{*factor}}});
    accumulateInPlace(region, sum() - region.statements.begin());
    // A lone sum may run in any order, so the library's tiles can replace the user's.
    if (region.statements.size() == 1 && isAffine(sum()->scope.domain) && !sum()->predicate &&
        reductionOf(*sum()))
      *sum() = withoutIdleLoops(*sum());
  }
}

/// Gives the piece a nest of its own, between what ran before it and what ran after.
std::vector<Node> isolated(const Node &outermost, const Placed &sum, const Names &called) {
  Path loops;
  for (const bool isCalled : {false, true})
    std::copy_if(std::ranges::find(sum.loops, &outermost), sum.loops.end(),
                 std::back_inserter(loops),
                 [&](const Node *loop) { return called.contains(loop->name) == isCalled; });
  Node own = leafOf(*sum.piece);
  for (size_t at = loops.size(); at-- > 0;) {
    own = loops[at]->around({own});
    own.callsLibrary = at + called.size() == loops.size();
  }
  const auto side = [&](bool isAfter) {
    bool hasPassed = false;
    return filtered(outermost, [&](const Piece &piece) {
      hasPassed |= &piece == sum.piece;
      return &piece != sum.piece && hasPassed == isAfter;
    });
  };
  std::vector<Node> nests = {side(false), own, side(true)};
  std::erase_if(nests, [](const Node &nest) { return nest.body.empty(); });
  return nests;
}

void callFor(Edit &edit, const std::string &name) {
  const std::vector<Placed> pieces = piecesIn(edit.tree);
  const auto sum = std::ranges::find_if(
      pieces, [&](const Placed &placed) { return placed.piece->statement.name == name; });
  if (sum == pieces.end())
    edit.fail(ticked(name) + " was split; name one of its pieces");
  Statement statement = sum->piece->statement;
  for (const Node *loop : sum->loops)
    statement.scope.loops.push_back(loop->name);
  const Names called = blasLoopsOf(statement, edit.program.region);
  if (called.empty())
    edit.fail(ticked(name) + " is no product that BLAS computes: a sum of products of two other "
                             "arrays, all float or all double, with even strides and fixed sizes");
  const auto first = std::ranges::find_if(
      sum->loops, [&](const Node *loop) { return called.contains(loop->name); });
  Node *parent = &edit.tree;
  for (auto loop = sum->loops.begin(); loop != first; ++loop)
    parent = &parent->body[*loop - parent->body.data()];
  const std::vector<Node> nests = isolated(**first, *sum, called);
  parent->body.insert(parent->body.erase(parent->body.begin() + (*first - parent->body.data())),
                      nests.begin(), nests.end());
}

void apply(Edit &edit) {
  edit.expect(edit.arguments.empty() && !edit.statements.empty());
  for (const std::string &name : edit.statements)
    callFor(edit, name);
}

} // namespace

extern const Rule blasRule = {
    .name = "blas",
    .forms = "`blas(S2)`",
    .meaning = "Gives a sum of products loops of its own, and calls CBLAS in their place: dot, "
               "gemv, ger, gemm or syrk. It needs `--library blas` and `--reassociate`.",
    .example = "blas(S2)",
    .before = "for (i...) for (j...) {\n"
              "  sum = 0;\n"
              "  for (k...) sum += a[i][k] * b[k][j];\n"
              "  c[i][j] = relu(sum);\n"
              "}",
    .after = "cblas_dgemm(..., 1, a, ..., b, ..., 0, c, ...);\n"
             "for (i...) for (j...) c[i][j] = relu(c[i][j]);",
    .editTree = apply,
    .editRegion = prepare,
};

} // namespace renest
