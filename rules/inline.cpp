#include "analysis/flow.h"
#include "analysis/folds.h"
#include "analysis/shapes.h"
#include "rules/edit.h"

namespace renest {
namespace {

void inlineScalar(Region &region, const Step &step, const std::string &scalar) {
  std::vector<Statement> &statements = region.statements;
  const auto at = soleDefinitionOf(region, scalar);
  if (!at)
    throw UserError(ticked(step.str()) + ": " + ticked(scalar) +
                    " is not a scalar that is set once, from values that stay the same until it "
                    "is used, and that nothing reads afterwards");
  const ExprPtr value = statements[*at].value;
  statements.erase(statements.begin() + static_cast<ptrdiff_t>(*at));
  const auto replace = [&](const ExprPtr &node) {
    return node->kind == Expr::Load && node->access.array == scalar ? value : node;
  };
  for (Statement &statement : statements) {
    statement.predicate = mapNodes(statement.predicate, replace);
    statement.value = mapNodes(statement.value, replace);
    statement.target = mapNodes(makeLoad(statement.target), replace)->access;
  }
}

void inlineArray(Region &region, const Step &step, const std::string &array) {
  auto result = withArrayInlined(Passes(region), array);
  if (!result)
    throw UserError(ticked(step.str()) + ": " + ticked(array) +
                    " is not an array that an earlier nest sets, from values that stay the same "
                    "until it is used, and that nothing reads afterwards");
  region = std::move(*result);
}

void apply(RegionEdit &edit, const Step &step) {
  if (step.arguments.empty())
    throw UserError("`inline` takes the name of a scalar or an array");
  for (const Argument &argument : step.arguments) {
    const Group users = usersOf(edit.region, argument.name);
    const bool isArray =
        !users.empty() &&
        !usesOf(edit.region.statements[users[0]], argument.name)[0].access.subscripts.empty();
    (isArray ? inlineArray : inlineScalar)(edit.region, step, argument.name);
  }
}

} // namespace

extern const Rule inlineRule = {
    .name = "inline",
    .forms = "`inline(factor)`",
    .meaning = "Computes a scalar where it is used, and not once ahead of the inner loops, so that "
               "those can be reordered. What it reads must not change in between. An array that "
               "an earlier nest sets, and that nothing reads afterwards, can be inlined too.",
    .example = "inline(f)",
    .before = "for (k...) {\n"
              "  f = alpha * a[k];\n"
              "  for (j...) c[j] += f * b[k][j];\n"
              "}",
    .after = "for (k...)\n"
             "  for (j...) c[j] += alpha * a[k] * b[k][j];",
    .editRegion = apply,
};

} // namespace renest
