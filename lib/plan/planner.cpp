#include "plan/planner.h"

#include "plan/convolutions.h"
#include "plan/library.h"
#include "plan/normal_form.h"
#include "plan/sequences.h"
#include "plan/strategies.h"

#include <algorithm>

namespace renest {
namespace {

/// A plan must promise this much to be worth its lines.
constexpr double leastGain = 1.4;
/// Pieces that run this much less often than the hottest are left as they are.
constexpr double negligible = 40;
constexpr size_t mostMappings = 4;
constexpr size_t mostKernels = 6;

/// `Joined`: the first steps have folded or fused the nests.
enum class Subject : uint8_t { Nest, Sequence, Joined };

class Planner {
public:
  Planner(const Program &program, const Steps &first, const PlanOptions &options)
      : draft_(program, first), options_(options) {
    draft_.allowsOpenBuffers = std::ranges::count(first, "expand", &Step::rule) > 0;
  }

  /// Whether anything was gained.
  bool run(Subject subject) {
    if (subject == Subject::Sequence && !fusePasses(draft_))
      return false;
    bool hasGained = subject != Subject::Nest;
    // Compilers turn what is left by a fold into `memset` and its kin.
    vectorizesAll_ = subject == Subject::Sequence ||
                     (subject == Subject::Joined && steps().back().rule != "fold");
    for (size_t count = 0; count < mostKernels; ++count) {
      const auto piece = hottestLeft();
      if (!piece)
        break;
      const Kernel kernel(draft_, *piece);
      if (separateSums(draft_, kernel) || gatherSums(draft_, kernel))
        continue;
      done_.insert(kernel.pieces.begin(), kernel.pieces.end());
      const double before = compilerCost(kernel);
      const auto after = improve(kernel, count == 0);
      hasGained |= after.has_value();
      // Once a nest is rewritten, its other hot loops should not depend on the compiler's mood.
      vectorizesAll_ |= after.has_value();
      cost_ += kernel.volume * after.value_or(before);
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

  bool addThreads() { return shareAmongThreads(draft_); }

  const Steps &steps() const { return draft_.steps(); }
  double cost() const { return cost_; }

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

  bool isSplit(const std::string &loop) const {
    return std::ranges::any_of(draft_.steps(), [&](const Step &step) {
      return step.rule == "split_reduction" && step.arguments[0].name == loop;
    });
  }

  /// The kernel's new cost, if it has a plan.
  std::optional<double> improve(const Kernel &kernel, bool isFirst) {
    const Machine &machine = options_.machine;
    const double before = compilerCost(kernel);
    if (isSplit(kernel.innermost()) && draft_.attempt([&](Draft &trial) {
          trial.add("vectorize", {kernel.name}, {{kernel.innermost()}});
        }))
      return before / 2;
    const bool mayReorderAll = isFirst && !draft_.program().region.isThreaded;
    if (mayReorderAll && tileTime(draft_, kernel, machine))
      return before / 2;
    std::vector<Mapping> mappings = mappingsOf(kernel);
    mappings.resize(std::min(mappings.size(), mostMappings));
    for (const Mapping &mapping : mappings) {
      const bool isFree =
          vectorizesAll_ && mapping.lanes == kernel.innermost() && mapping.cost < before * 1.1;
      if (!options_.ignoreCost && !isFree && mapping.cost * leastGain > before)
        continue;
      if (jamRows(draft_, kernel, mapping))
        return before / 2;
      if (!mapping.rows.empty() && tileForRegisters(draft_, kernel, mapping, machine))
        return mapping.cost;
      if (!mapping.rows.empty())
        continue;
      if (kernel.hasConditionalStore && blockForCache(draft_, kernel, machine))
        return mapping.cost;
      Draft trial = draft_;
      if (!runSideBySide(trial, kernel, mapping, machine))
        continue;
      // The cost counts on sums in registers. A bare `vectorize` leaves them in memory.
      const bool isBare = trial.steps().size() == steps().size() + 1;
      if (isBare && compilersVectorize(kernel) && !vectorizesAll_ && !options_.ignoreCost)
        continue;
      draft_ = std::move(trial);
      return mapping.cost;
    }
    return sweepRows(draft_, kernel) || overlapRecurrences(draft_, kernel)
               ? std::optional(before / 2)
               : std::nullopt;
  }

  Draft draft_;
  const PlanOptions &options_;
  Names done_;
  double hottest_ = 0;
  double cost_ = 0;
  bool vectorizesAll_ = false;
};

/// Compilers do as well with a single loop, unless it has tests, roots or interleaved fields.
bool isPlainLoop(const Region &region) {
  return std::ranges::all_of(region.statements, [](const Statement &statement) {
    bool isPlain =
        statement.scope.loops.size() <= 1 && statement.scope.domain.conjuncts().size() <= 2;
    forEachNode(statement, [&](const ExprPtr &node) {
      const auto isClamped = [](const Poly &each) {
        return each.str().find('(') != std::string::npos;
      };
      isPlain &= node->kind != Expr::Test && !node->text.starts_with("__builtin_sqrt") &&
                 std::ranges::none_of(node->access.subscripts, isClamped);
    });
    return isPlain && (!statement.predicate || statement.target.subscripts.empty());
  });
}

struct Plan {
  Steps steps;
  double cost;
};

class Search {
public:
  Search(const Region &region, Subject subject, const PlanOptions &options)
      : region_(region), subject_(subject), options_(options) {}

  /// The best plan that starts with these steps, with or without expanding scratch arrays.
  std::optional<Steps> after(const Steps &first, bool mustRewrite) const {
    if (region_.allowed.reassociate)
      if (Steps split = reassociatingSteps(region_, first); !split.empty()) {
        split.insert(split.begin(), first.begin(), first.end());
        if (const auto plan = planAfter(split, false))
          return plan->steps;
      }
    std::optional<Plan> best = planAfter(first, mustRewrite);
    if (const auto scratch = scratchArrayOf(region_); scratch && subject_ == Subject::Nest) {
      Steps expanded = first;
      expanded.push_back({"expand", {{*scratch}}});
      try {
        if (auto other = planAfter(expanded, false);
            other && (!best || other->cost * leastGain < best->cost))
          best = std::move(other);
      } catch (const UserError &) { // NOLINT(bugprone-empty-catch): it is no scratch array
      }
    }
    return best ? std::optional(best->steps) : std::nullopt;
  }

private:
  std::optional<Plan> planAfter(const Steps &first, bool mustRewrite) const {
    Program program = programFor(region_, first);
    // A panel that is too large for the stack would not stay in the cache either.
    program.region.allowed.scratchBytes = 0;
    Planner planner(program, first, options_);
    bool hasGained = planner.run(subject_);
    // Fewer sweeps of memory must not cost speed in cache.
    if (subject_ == Subject::Joined && !options_.ignoreCost &&
        planner.cost() > 1.1 * costApart(region_))
      return {};
    if (region_.allowed.parallel && !region_.isThreaded && (hasGained || subject_ == Subject::Nest))
      hasGained |= planner.addThreads();
    if (!hasGained && !(mustRewrite && planner.force()))
      return {};
    if (region_.isThreaded && !planner.keepThreads())
      return {};
    return Plan{planner.steps(), planner.cost()};
  }

  const Region &region_;
  Subject subject_;
  const PlanOptions &options_;
};

} // namespace

std::optional<Recipe> plan(const Region &region, bool isSequence, const PlanOptions &options) {
  // The nests of a sequence call the library, or are transformed, each alone.
  if (const auto steps = librarySteps(region, isSequence, options))
    return isSequence ? std::nullopt : std::optional(Recipe{{*steps}});
  if (const auto steps = winogradSteps(region))
    return isSequence ? std::nullopt : std::optional(Recipe{{*steps}});
  if (const auto first = joiningSteps(region, options.ignoreCost))
    if (auto steps = Search(region, Subject::Joined, options).after(*first, false))
      return Recipe{{std::move(*steps)}};
  const auto step = isSequence ? std::nullopt : likelyStepOf(region);
  const bool allowsMore = region.allowed.parallel || region.allowed.reassociate;
  const bool isPlain =
      !options.ignoreCost && isPlainLoop(region) && (!step || step->values[0] == 1);
  if (isPlain && !allowsMore)
    return {};
  const Search search(region, isSequence ? Subject::Sequence : Subject::Nest, options);
  const Steps first = normalizingSteps(region);
  Recipe recipe;
  if (step)
    for (const int64_t value : step->values) {
      Steps special = first;
      special.insert(special.begin(), {"specialize", {sized(step->name, value)}});
      if (step->windowStride)
        special.insert(special.begin(), {"specialize", {sized(*step->windowStride, 1)}});
      // A constant stride between fields is all that compilers lack.
      if (auto steps = search.after(special, false); steps || (value > 1 && !region.isThreaded))
        recipe.versions.push_back(steps.value_or(special));
    }
  if (recipe.versions.empty() || options.ignoreCost)
    if (auto steps = search.after(first, options.ignoreCost && !isSequence))
      recipe.versions.push_back(std::move(*steps));
  if (isPlain)
    std::erase_if(recipe.versions, [](const Steps &steps) {
      return std::ranges::none_of(steps, [](const Step &each) {
        return each.rule == "parallel" || each.rule == "split_reduction";
      });
    });
  return recipe.versions.empty() ? std::nullopt : std::optional(recipe);
}

} // namespace renest
