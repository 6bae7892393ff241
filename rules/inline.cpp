#include "analysis/shapes.h"
#include "rules/edit.h"

namespace renest {
namespace {

void apply(RegionEdit &edit, const Step &step) {
  if (step.arguments.empty())
    throw UserError("`inline` takes the name of a scalar");
  std::vector<Statement> &statements = edit.region.statements;
  for (const Argument &argument : step.arguments) {
    const auto at = soleDefinitionOf(edit.region, argument.name);
    if (!at)
      throw UserError(ticked(step.str()) + ": " + ticked(argument.name) +
                      " is not a scalar that is set once, from values that stay the same until it "
                      "is used, and that nothing reads afterwards");
    const ExprPtr value = statements[*at].value;
    statements.erase(statements.begin() + static_cast<ptrdiff_t>(*at));
    const auto replace = [&](const ExprPtr &node) {
      return node->kind == Expr::Load && node->access.array == argument.name ? value : node;
    };
    for (Statement &statement : statements) {
      statement.predicate = mapNodes(statement.predicate, replace);
      statement.value = mapNodes(statement.value, replace);
      statement.target = mapNodes(makeLoad(statement.target), replace)->access;
    }
  }
}

} // namespace

extern const Rule inlineRule = {
    .name = "inline",
    .forms = "`inline(factor)`",
    .meaning = "Computes a scalar where it is used, and not once ahead of the inner loops, so that "
               "those can be reordered. What it reads must not change in between.",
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
