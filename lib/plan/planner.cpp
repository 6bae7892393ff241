#include "plan/planner.h"

#include "plan/strategies.h"

#include <algorithm>

namespace renest {
namespace {

/// A plan must promise this much to be worth its lines.
constexpr double leastGain = 1.4;
/// Pieces that run this much less often than the hottest are left as they are.
constexpr double negligible = 40;
constexpr size_t mostMappings = 3;
constexpr size_t mostKernels = 6;

class Planner {
public:
  Planner(const Program &program, const Steps &first, const PlanOptions &options)
      : draft_(program, first), options_(options) {}

  /// Whether anything was gained.
  bool run() {
    bool hasGained = false;
    for (size_t count = 0; count < mostKernels; ++count) {
      const auto piece = hottestLeft();
      if (!piece)
        break;
      const Kernel kernel(draft_, *piece);
      done_.insert(kernel.pieces.begin(), kernel.pieces.end());
      hasGained |= improve(kernel, count == 0);
    }
    return hasGained;
  }

  /// With nothing to gain, some legal step all the same.
  bool force() {
    const std::string inner = piecesIn(draft_.tree())[0].loops.empty()
                                  ? *loopNamesIn(draft_.tree()).begin()
                                  : piecesIn(draft_.tree())[0].loops.back()->name;
    return draft_.attempt([&](Draft &trial) { trial.add("strip_mine", {}, {sized(inner, 64)}); });
  }

  /// A nest that ran on threads must still do so, from its outermost loops.
  bool keepThreads() {
    return draft_.attempt([&](Draft &trial) {
      const size_t count = trial.tree().body.size();
      for (size_t at = 0; at < count; ++at) {
        const Node &loop = trial.tree().body[at];
        trial.add("parallel", {piecesIn(loop)[0].piece->statement.name}, {{loop.name}});
      }
    });
  }

  const Steps &steps() const { return draft_.steps(); }

private:
  std::optional<std::string> hottestLeft() {
    std::optional<std::string> best;
    std::pair<double, int> most;
    for (const Placed &placed : piecesIn(draft_.tree())) {
      const Statement &statement = placed.piece->statement;
      if (placed.loops.empty() || done_.contains(statement.name) || placed.loops.back()->isLanes())
        continue;
      const std::pair weight(volumeOf(draft_.program(), placed), operationsIn(statement));
      hottest_ = std::max(hottest_, weight.first);
      if (weight > most) {
        most = weight;
        best = statement.name;
      }
    }
    return most.first * negligible >= hottest_ ? best : std::nullopt;
  }

  bool improve(const Kernel &kernel, bool isFirst) {
    const Machine &machine = options_.machine;
    const bool mayReorderAll = isFirst && !draft_.program().region.isThreaded;
    if (mayReorderAll && tileTime(draft_, kernel, machine))
      return true;
    const double limit = options_.ignoreCost ? 1e9 : compilerCost(kernel) / leastGain;
    std::vector<Mapping> mappings = mappingsOf(kernel);
    if (getenv("RENEST_TRACE"))
      for (auto &m : mappings)
        fprintf(stderr, "%s lanes %s rows %s cost %.3f base %.3f\n", kernel.name.c_str(),
                m.lanes.c_str(), m.rows.c_str(), m.cost, compilerCost(kernel)); // TRACE
    mappings.resize(std::min(mappings.size(), mostMappings));
    for (const Mapping &mapping : mappings)
      if (mapping.cost < limit &&
          (mapping.rows.empty() ? runSideBySide(draft_, kernel, mapping, machine)
                                : tileForRegisters(draft_, kernel, mapping, machine)))
        return true;
    return overlapRecurrences(draft_, kernel);
  }

  Draft draft_;
  const PlanOptions &options_;
  Names done_;
  double hottest_ = 0;
};

std::optional<Steps> planAfter(const Region &region, const Steps &first, const PlanOptions &options,
                               bool mustRewrite) {
  const Program program = programFor(region, first);
  Planner planner(program, first, options);
  if (!planner.run() && !(mustRewrite && planner.force()))
    return {};
  if (region.isThreaded && !planner.keepThreads())
    return {};
  return planner.steps();
}

/// A run-time factor that is usually 1: it scales a counter in a test, or it is the smallest
/// stride of an access.
std::optional<std::string> likelyUnitStep(const Region &region) {
  std::optional<std::string> found;
  Names bounds;
  for (const Statement &statement : region.statements)
    bounds.merge(affinePart(statement.scope.domain).variables());
  for (const Statement &statement : region.statements) {
    const auto see = [&](const Poly &poly, bool isTest) {
      std::optional<std::string> step;
      bool hasUnit = false;
      for (const std::string &loop : statement.scope.loops) {
        const Poly slope = poly.slope(loop).value_or(1);
        hasUnit |= slope != 0 && slope.constant();
        if (const auto name = slope.asVariable(); name && isInvariant({*name}))
          step = name;
      }
      if (step && !bounds.contains(*step) && (isTest || (!hasUnit && poly.constantTerm() == 0)))
        found = step;
      if (!isTest && step == found && !hasUnit && poly.constantTerm() != 0)
        bounds.insert(step.value_or(""));
    };
    for (const Condition &test : statement.scope.domain.conjuncts())
      if (!isAffine(test))
        see(test.poly, true);
    for (const Use &use : usesOf(statement))
      if (!use.access.subscripts.empty() && statement.scope.loops.size() > 1)
        see(use.access.subscripts.back(), false);
  }
  return found && !bounds.contains(*found) ? found : std::nullopt;
}

} // namespace

std::optional<Recipe> plan(const Region &region, const PlanOptions &options) {
  Steps first;
  for (const Loop &loop : region.loops)
    if (!loop.swaps.empty())
      first.push_back({"unswap", {{loop.name}}});
  Recipe recipe;
  if (const auto step = likelyUnitStep(region)) {
    Steps special = first;
    special.insert(special.begin(), {"specialize", {{*step, "1"}}});
    if (auto steps = planAfter(region, special, options, false))
      recipe.versions.push_back(std::move(*steps));
  }
  if (recipe.versions.empty() || options.ignoreCost)
    if (auto steps = planAfter(region, first, options, options.ignoreCost))
      recipe.versions.push_back(std::move(*steps));
  return recipe.versions.empty() ? std::nullopt : std::optional(recipe);
}

} // namespace renest
