#include "plan/draft.h"

#include "analysis/legality.h"

#include <algorithm>

namespace renest {

Draft::Draft(const Program &program, Steps steps)
    : program_(&program), tree_(treeOf(program.region.statements, program.region)),
      steps_(std::move(steps)) {}

void Draft::add(const std::string &rule, const std::vector<std::string> &statements,
                const std::vector<Argument> &arguments) {
  Step step{rule, arguments};
  for (auto name = statements.rbegin(); name != statements.rend(); ++name)
    step.arguments.insert(step.arguments.begin(), {*name});
  Node result = tree_;
  applyStep(step, *program_, result);
  const std::string shape = describe(result);
  const bool movesLoops = rule == "distribute" || rule == "interchange";
  if (movesLoops && shape == describe(tree_))
    return;
  // A recipe reads better without the statements, where they make no difference.
  const bool namesItsSubject = rule == "distribute" || rule == "shift" || rule == "embed";
  if (!statements.empty() && !namesItsSubject) {
    try {
      applyStep({rule, arguments}, *program_, tree_);
      if (describe(tree_) == shape)
        step.arguments = arguments;
    } catch (const UserError &) { // NOLINT(bugprone-empty-catch): then they do make one
    }
  }
  tree_ = std::move(result);
  steps_.push_back(std::move(step));
}

bool Draft::attempt(const std::function<void(Draft &)> &build) {
  Draft trial = *this;
  try {
    build(trial);
    const CheckedSchedule checked = check(*program_, trial.tree_);
    const auto isOpen = [](const Node &node) {
      return std::ranges::any_of(node.buffers,
                                 [](const Buffer &each) { return each.capacity != 0; });
    };
    bool hasOpenBuffers = isOpen(checked.tree());
    forEachLoop(checked.tree(), [&](const Node &loop) { hasOpenBuffers |= isOpen(loop); });
    if (hasOpenBuffers && !trial.allowsOpenBuffers)
      return false;
  } catch (const UserError &) {
    return false;
  }
  *this = std::move(trial);
  return true;
}

Placed Draft::find(const std::string &name) const {
  for (const Placed &placed : piecesIn(tree_))
    if (placed.piece->statement.name == name)
      return placed;
  throw UserError("no statement " + name);
}

const Node *Draft::loopAround(const std::string &piece, const std::string &name) const {
  const Path loops = find(piece).loops;
  const auto found = std::ranges::find(loops, name, &Node::name);
  return found == loops.end() ? nullptr : *found;
}

Argument sized(const std::string &loop, const Poly &size) { return {loop, recipeText(size)}; }
Poly vectors(int64_t count) { return count * Poly::variable(lanesName); }

} // namespace renest
