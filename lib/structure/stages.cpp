#include "structure/stages.h"

#include "analysis/program.h"
#include "schedule/loop_tree.h"
#include "structure/factors.h"

#include <algorithm>

namespace renest {
namespace {

/// A chain of scalars can double a value's size at each link.
constexpr int mostOperations = 200;

bool isInside(const Statement &statement, const std::string &loop) {
  return std::ranges::count(statement.scope.loops, loop) > 0;
}

/// A size that this build fixes at one counts as one.
Region withUnitSizes(Region region) {
  Substitution ones;
  for (const Invariant &invariant : region.invariants)
    if (invariant.hint == 1)
      ones[invariant.name] = 1;
  for (Statement &statement : region.statements)
    statement = substituted(statement, ones);
  return region;
}

/// Bounds with a minimum come in pieces, and tiles leave divisions behind, even in a plain box.
Set inOnePiece(const Set &set) {
  const Set hull = set.hull();
  return hull.implies(set) ? hull : set;
}

Statement withLoads(Statement statement, const std::function<ExprPtr(const ExprPtr &)> &replace) {
  const auto mapLoad = [&](const ExprPtr &node) {
    return node->kind == Expr::Load ? replace(node) : node;
  };
  statement.predicate = mapNodes(statement.predicate, mapLoad);
  statement.value = mapNodes(statement.value, mapLoad);
  return statement;
}

class StageFinder {
public:
  explicit StageFinder(const Program &program) : program_(program) {}

  std::vector<Stage> run() {
    for (const Statement &statement : program_.region.statements)
      add(withoutIdleLoops(statement));
    markSequentialLoops();
    for (size_t at = 0; at < stages_.size(); ++at)
      if (stages_[at].reduction && isLocalScalar(stages_[at].statement.target))
        redirectAccumulator(at);
    std::erase_if(stages_, [&](const Stage &stage) {
      return redirected_.contains(stage.statement.target.array) &&
             stage.statement.value->str() == stage.statement.target.str();
    });
    for (Stage &stage : stages_)
      change(stage, [&](const Access &access) { return withCopies(access, stage.statement); });
    return std::move(stages_);
  }

private:
  bool isLocalScalar(const Access &access) const {
    return program_.privateLoops.contains(access.array) && access.variables().empty();
  }

  Access withCopies(Access access, const Statement &user) const {
    if (const auto copies = program_.privateLoops.find(access.array);
        copies != program_.privateLoops.end())
      for (auto loop = copies->second.rbegin(); loop != copies->second.rend(); ++loop)
        if (isInside(user, *loop))
          access.subscripts.insert(access.subscripts.begin(), Poly::variable(*loop));
    return access;
  }

  static void change(Stage &stage, const std::function<Access(const Access &)> &replace) {
    stage.statement = mapAccesses(stage.statement, replace);
    if (stage.reduction)
      stage.reduction->term = mapNodes(stage.reduction->term, [&](const ExprPtr &node) {
        return node->kind == Expr::Load ? makeLoad(replace(node->access)) : node;
      });
  }

  void add(Statement statement) {
    statement.value = withoutFma(statement.value);
    const std::string key = statement.target.str();
    const Names indexing = withCopies(statement.target, statement).variables();
    Names repeating;
    for (const std::string &loop : statement.scope.loops)
      if (!indexing.contains(loop))
        repeating.insert(loop);
    if (auto start = repeating.empty() ? Scalars::node_type() : scalars_.extract(key))
      stages_.push_back({start.mapped()});
    statement = withLoads(statement, [&](const ExprPtr &load) {
      const auto scalar = scalars_.find(load->str());
      return scalar == scalars_.end() ? load : scalar->second.value;
    });
    if (repeating.empty() && isLocalScalar(statement.target) &&
        operationsIn(statement) <= mostOperations)
      return define(std::move(statement));
    scalars_.erase(key);
    Stage &stage = stages_.emplace_back(Stage{statement});
    if (!repeating.empty())
      stage.reduction = reductionOf(statement);
    if (stage.reduction)
      stage.reduced = repeating;
  }

  void define(Statement statement) {
    const auto earlier = scalars_.find(statement.target.str());
    const bool isSet = earlier != scalars_.end();
    if (isSet && !statement.predicate &&
        earlier->second.scope.domain.str() != statement.scope.domain.str())
      statement.predicate = makeTest(statement.scope.domain);
    if (statement.predicate)
      statement.value = makeSelect(statement.predicate, statement.value,
                                   isSet ? earlier->second.value : makeLoad(statement.target));
    statement.predicate = nullptr;
    scalars_[statement.target.str()] = statement;
  }

  /// Whether nothing in the loop uses the array, except to reduce into it.
  bool onlyReduces(const std::string &loop, const std::string &array) const {
    return std::ranges::all_of(stages_, [&](const Stage &stage) {
      return !isInside(stage.statement, loop) ||
             (!reads(stage.body(), array) && !reads(stage.mask(), array) &&
              (stage.statement.target.array != array || stage.reduced.contains(loop)));
    });
  }

  void markSequentialLoops() {
    for (const Dependence &dependence : program_.dependences)
      if (!onlyReduces(dependence.carrier, dependence.first.access.array))
        for (Stage &stage : stages_)
          stage.sequential.insert(dependence.carrier);
  }

  /// Names a sum after the element that it ends up in.
  void redirectAccumulator(size_t sum) {
    const Access total = stages_[sum].statement.target;
    std::vector<std::string> loops = stages_[sum].statement.scope.loops;
    std::erase_if(loops, [&](const auto &loop) { return stages_[sum].reduced.contains(loop); });
    const auto store = std::ranges::find_if(stages_, [&](const Stage &stage) {
      const Statement &statement = stage.statement;
      return !stage.reduction && statement.scope.loops == loops &&
             reads(statement.value, total.array) && !isLocalScalar(statement.target) &&
             !reads(statement.value, statement.target.array);
    });
    if (store == stages_.end())
      return;
    const Access element = store->statement.target;
    redirected_.insert(element.array);
    for (Stage &stage : stages_)
      change(stage,
             [&](const Access &access) { return access.str() == total.str() ? element : access; });
  }

  using Scalars = std::map<std::string, Statement>;

  const Program &program_;
  std::vector<Stage> stages_;
  /// The statement that last set each scalar, by the scalar's text.
  Scalars scalars_;
  Names redirected_;
};

} // namespace

ExprPtr Stage::mask() const {
  return reduction && reduction->isExtreme() ? nullptr : statement.predicate;
}

std::vector<Access> Stage::inputs() const {
  return loadsOf(mask() ? makeSelect(mask(), body(), body()) : body());
}

Statement withoutIdleLoops(Statement statement) {
  statement.scope.domain = affinePart(statement.scope.domain);
  for (const std::string &loop : std::vector(statement.scope.loops)) {
    const Condition domain = statement.scope.domain;
    const Poly counter = Poly::variable(loop);
    if (!Set(domain && domain.substitute({{loop, primed(counter)}}) &&
             below(counter, primed(counter)))
             .isEmpty())
      continue;
    const Set others = inOnePiece(inOnePiece(Set(domain)).without({loop}));
    if (const auto bounds = boundsOf(Set(domain), loop, others);
        bounds && bounds->lower == bounds->upper)
      statement = substituted(statement, {{loop, bounds->lower}});
    if (statement.target.variables().contains(loop) || variablesOf(statement.value).contains(loop))
      continue;
    statement.scope.domain = others.condition();
    std::erase(statement.scope.loops, loop);
  }
  return statement;
}

std::vector<Access> loadsOf(const ExprPtr &expr) {
  std::vector<Access> loads;
  Names seen;
  forEachNode(expr, [&](const ExprPtr &node) {
    if (node->kind == Expr::Load && seen.insert(node->str()).second)
      loads.push_back(node->access);
  });
  return loads;
}

bool reads(const ExprPtr &expr, const std::string &array) {
  return std::ranges::count(loadsOf(expr), array, &Access::array) > 0;
}

std::vector<Stage> stagesOf(const Region &region) {
  try {
    const Program program = analyse(withUnitSizes(region));
    return StageFinder(program).run();
  } catch (const Refusal &) {
    // Without dependences, no loop is known to be free.
    std::vector<Stage> stages;
    for (Statement statement : region.statements) {
      const std::vector<std::string> &loops = statement.scope.loops;
      statement.scope.domain = affinePart(statement.scope.domain);
      stages.push_back({.statement = statement, .sequential = {loops.begin(), loops.end()}});
    }
    return stages;
  }
}

} // namespace renest
