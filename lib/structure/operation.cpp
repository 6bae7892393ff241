#include "structure/operation.h"

#include "structure/stage_names.h"
#include "support/text.h"

#include <algorithm>

namespace renest {
namespace {

bool anyNode(const ExprPtr &expr, const std::function<bool(const Expr &)> &test) {
  bool found = false;
  forEachNode(expr, [&](const ExprPtr &node) { found |= test(*node); });
  return found;
}

/// Exponentials, their sum, and each divided by it. Their maximum may be subtracted first.
bool isSoftmax(const std::vector<Stage> &stages, const std::vector<NamedStage> &named) {
  Names exponentials;
  std::optional<std::string> sum;
  bool divides = false;
  const auto isExponential = [&](const Expr &node) {
    return (node.kind == Expr::Call && node.text.starts_with("__builtin_exp")) ||
           (node.kind == Expr::Load && exponentials.contains(node.access.array));
  };
  const auto dividesBySum = [&](const Expr &node) {
    return node.kind == Expr::Binary && node.text == "/" && sum && reads(node.operands[1], *sum);
  };
  for (size_t at = 0; at < stages.size(); ++at) {
    const Stage &stage = stages[at];
    const bool hasExponentials = anyNode(stage.body(), isExponential);
    if (named[at].name == "generic" || (stage.reduction && (sum || named[at].name != "reduce")))
      return false;
    if (!stage.reduction && hasExponentials) {
      exponentials.insert(stage.statement.target.array);
      divides |= anyNode(stage.body(), dividesBySum);
    } else if (stage.reduction && stage.reduction->op == "+" && hasExponentials) {
      sum = stage.statement.target.array;
    } else if (stage.reduction && stage.reduction->op != ">") {
      return false;
    }
  }
  return divides;
}

/// The stages that decide the name: the reductions, or else all. The others may only start and
/// finish what is reduced, once for each result.
std::vector<size_t> leadingStages(const std::vector<Stage> &stages) {
  std::optional<size_t> resultLoops;
  for (const Stage &stage : stages)
    if (stage.reduction)
      resultLoops = std::max(resultLoops.value_or(0),
                             stage.statement.scope.loops.size() - stage.reduced.size());
  std::vector<size_t> leading;
  for (size_t at = 0; at < stages.size(); ++at)
    if (!resultLoops || stages[at].reduction ||
        stages[at].statement.scope.loops.size() > *resultLoops)
      leading.push_back(at);
  return leading;
}

} // namespace

std::string IndexingMap::str() const { return array + "(" + joined(indices, ", ") + ")"; }

Operation classify(const Region &region) {
  const std::vector<Stage> stages = stagesOf(region);
  Operation operation;
  bool isSequential = false;
  for (const Stage &stage : stages) {
    operation.stages.push_back(nameStage(stage, region));
    isSequential |= !stage.sequential.empty();
  }
  if (isSequential)
    return operation;
  Names names;
  std::set<std::vector<std::string>> variants;
  for (const size_t at : leadingStages(stages)) {
    names.insert(operation.stages[at].name);
    variants.insert(operation.stages[at].variants);
  }
  static const Names elementwise = {"fill", "copy", "map", "broadcast"};
  if (isSoftmax(stages, operation.stages))
    operation.name = "softmax";
  else if (names.size() == 1)
    operation.name = *names.begin();
  else if (!names.empty() && std::ranges::includes(elementwise, names))
    operation.name = "map";
  if (names.size() == 1 && variants.size() == 1)
    operation.variants = *variants.begin();
  return operation;
}

} // namespace renest
