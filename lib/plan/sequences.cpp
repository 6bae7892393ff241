#include "plan/sequences.h"

#include "analysis/folds.h"
#include "analysis/fusion.h"
#include "analysis/passes.h"
#include "plan/cost.h"
#include "plan/normal_form.h"
#include "rules/edit.h"

#include <algorithm>

namespace renest {
namespace {

/// Fusion must spare this much traffic to be worth its lines.
constexpr double leastSaving = 1.4;
/// Nests with fewer iterations stay in the first cache, or in registers.
constexpr double leastVolume = 256;

/// The passes that go through arrays.
std::vector<Group> nestsOf(const Region &region) {
  const auto sweeps = [&](size_t at) {
    return !region.statements[at].scope.loops.empty() &&
           std::ranges::any_of(usesOf(region.statements[at]),
                               [](const Use &use) { return !use.access.subscripts.empty(); });
  };
  std::vector<Group> nests = passesOf(region);
  std::erase_if(nests, [&](const Group &pass) { return std::ranges::none_of(pass, sweeps); });
  return nests;
}

/// How many of the statement's loops move the access.
size_t rankOf(const Access &access, const Statement &statement) {
  const Names variables = access.variables();
  return std::ranges::count_if(statement.scope.loops,
                               [&](const std::string &loop) { return variables.contains(loop); });
}

/// A sliding window has more loops than dimensions.
size_t dimensionsOf(const Access &access, const Statement &statement) {
  const auto varies = [](const Poly &coordinate) { return !isInvariant(coordinate.variables()); };
  return access.cell ? std::ranges::count_if(*access.cell, varies) : rankOf(access, statement);
}

/// How often the largest arrays are loaded or stored from end to end.
double sweepsOf(const Region &region) {
  std::map<size_t, Names> byRank = {{0, {}}};
  for (const Statement &statement : region.statements)
    for (const Use &use : usesOf(statement)) {
      if (statement.scope.loops.empty() || region.findArray(use.access.array)->depth > 0)
        continue;
      // A store loads its cache line first, and later loads find that.
      Names &sweeps = byRank[dimensionsOf(use.access, statement)];
      const std::string sweep = statement.scope.loops[0] + " " + use.access.array;
      if (use.isWrite)
        sweeps.insert(sweep + " stored");
      sweeps.insert(sweep + " loaded");
    }
  return static_cast<double>(byRank.rbegin()->second.size());
}

bool isLarge(const Program &program) {
  const Node tree = treeOf(program.region.statements, program.region);
  return std::ranges::any_of(piecesIn(tree), [&](const Placed &placed) {
    return volumeOf(program, placed) >= leastVolume;
  });
}

/// Whether a statement has a loop for each operand that does not move it, as in a product. Its
/// speed comes from tiles of its own choice.
bool reusesOperands(const Statement &statement) {
  const std::vector<Use> uses = usesOf(statement);
  return statement.scope.loops.size() > 2 && std::ranges::all_of(uses, [&](const Use &use) {
           return rankOf(use.access, statement) < statement.scope.loops.size();
         });
}

/// The loops that move the target of the last of the largest stores.
std::vector<std::string> elementLoopsOf(const Region &region) {
  std::vector<std::string> best;
  bool isProduct = false;
  for (const Statement &statement : region.statements) {
    std::vector<std::string> loops = statement.scope.loops;
    const Names variables = statement.target.variables();
    std::erase_if(loops, [&](const std::string &loop) { return !variables.contains(loop); });
    if (loops.size() > best.size() || (loops.size() == best.size() && !isProduct)) {
      best = loops;
      isProduct = reusesOperands(statement);
    }
  }
  return best;
}

/// Whether loops inside `loop` go down the columns of a matrix, which then leave the cache anyway.
bool walksColumns(const Statement &statement, const std::string &loop) {
  const std::vector<std::string> &loops = statement.scope.loops;
  const auto at = std::ranges::find(loops, loop);
  const Names inner(at == loops.end() ? at : at + 1, loops.end());
  return std::ranges::any_of(usesOf(statement), [&](const Use &use) {
    const Operand operand{use.access};
    return operand.strideAlong(loop) == Stride::Unit &&
           std::ranges::any_of(inner, [&](const std::string &each) {
             return operand.strideAlong(each) == Stride::Other;
           });
  });
}

/// The step that fuses the most loops. A product is fused whole or not at all.
std::optional<Step> fusionOf(const Passes &passes, Region &region) {
  const auto isProduct = [&](const Group &nest) {
    return std::ranges::any_of(nest,
                               [&](size_t at) { return reusesOperands(region.statements[at]); });
  };
  const std::vector<Group> nests = nestsOf(region);
  const auto products = std::ranges::count_if(nests, isProduct);
  // With no pass after it, a product does best with its sums in memory.
  if (products > 1 || isProduct(nests.back()))
    return {};
  for (auto loops = elementLoopsOf(passes.program.region); !loops.empty(); loops.pop_back()) {
    try {
      Region fused = fusedInto(passes, loops);
      const auto suffers = [&](const Statement &each) {
        return products == 0 ? walksColumns(each, loops.back())
                             : !each.target.subscripts.empty() &&
                                   std::ranges::count(each.scope.loops, loops.back()) == 0;
      };
      if (std::ranges::any_of(fused.statements, suffers))
        return {};
      region = std::move(fused);
      Step step{"fuse_tiles"};
      for (const std::string &loop : loops)
        step.arguments.push_back({loop});
      return step;
    } catch (const UserError &) {
      if (products == 1)
        break;
    }
  }
  return {};
}

int slowOperationsIn(const Region &region) {
  int count = 0;
  for (const Statement &statement : region.statements)
    forEachNode(statement, [&](const ExprPtr &node) {
      count += node->kind == Expr::Call || node->text == "/" || node->text == "%" ? 1 : 0;
    });
  return count;
}

/// A dead array that is read at several places at once cannot shrink, but can be computed anew.
void inlineWindows(Region &region, Steps &steps) {
  for (const Array &array : std::vector(region.arrays)) {
    const auto readsWindow = [&](const Statement &each) {
      return each.target.array != array.name && usesOf(each, array.name).size() > 1;
    };
    if (array.isLiveAfter || array.depth > 0 ||
        std::ranges::none_of(region.statements, readsWindow))
      continue;
    if (auto result = withArrayInlined(Passes(region), array.name);
        result && slowOperationsIn(*result) <= slowOperationsIn(region)) {
      region = std::move(*result);
      steps.push_back({"inline", {{array.name}}});
    }
  }
}

/// Whether each array that the block declares has a fixed size, or holds a single row.
bool fitsOnStack(const Region &region) {
  return std::ranges::all_of(region.statements, [&](const Statement &statement) {
    const Array &array = *region.findArray(statement.target.array);
    return array.origin != Array::Temporary || !array.extents.empty() ||
           rankOf(statement.target, statement) <= (array.depth == 0 ? 0 : 1);
  });
}

/// Takes the steps of one rule that the planner would start a single nest with.
void normalize(const std::string &rule, Region &region, Steps &steps) {
  for (const Step &step : normalizingSteps(region))
    if (step.rule == rule) {
      RegionEdit edit{region};
      ruleNamed(rule).editRegion(edit, step);
      region = std::move(edit.region);
      steps.push_back(step);
    }
}

std::optional<Steps> join(const Region &source, bool ignoreCost) {
  const Passes apart(source);
  if (!ignoreCost && !isLarge(apart.program))
    return {};
  Steps steps;
  Region region = source;
  std::optional<Steps> folds;
  if (auto result = folded(apart)) {
    region = std::move(result->region);
    if (result->usesEveryPass && fitsOnStack(region))
      folds = Steps{{"fold"}};
    steps.push_back({"fold"});
  }
  if (nestsOf(region).size() < 2)
    return folds;
  normalize("inline", region, steps);
  inlineWindows(region, steps);
  if (nestsOf(region).size() > 1) {
    const auto fusion = fusionOf(steps.empty() ? apart : Passes(region), region);
    if (!fusion)
      return folds;
    steps.push_back(*fusion);
  }
  const bool pays = ignoreCost || sweepsOf(apart.program.region) >= leastSaving * sweepsOf(region);
  if (!pays || !fitsOnStack(region))
    return folds;
  normalize("flatten", region, steps);
  return steps;
}

} // namespace

bool sharesData(const Region &sequence) {
  std::map<std::string, Names> users;
  Names written;
  Names deep;
  for (const Statement &statement : sequence.statements) {
    const std::vector<std::string> &loops = statement.scope.loops;
    written.insert(statement.target.array);
    if (loops.size() > 1)
      deep.insert(loops[0]);
    for (const Use &use : usesOf(statement))
      if (!loops.empty() && !use.access.subscripts.empty())
        users[use.access.array].insert(loops[0]);
  }
  const size_t nests = nestsOf(sequence).size();
  Names linked;
  for (const auto &[array, loops] : users)
    if (loops.size() > 1 && (written.contains(array) || (nests == 2 && deep.size() == 2)))
      linked.insert(loops.begin(), loops.end());
  return nests > 1 && linked.size() == nests;
}

std::optional<Steps> joiningSteps(const Region &region, bool ignoreCost) {
  // A nest with a run-time stride has more to gain from being specialized alone.
  if (region.isThreaded ||
      (nestsOf(region).size() < 2 ? !hasIdleStore(region) : likelyStepOf(region).has_value()))
    return {};
  try {
    auto steps = join(region, ignoreCost);
    if (steps) { // throws if the temporaries have no room
      const Program program = programFor(region, *steps);
      check(program, treeOf(program.region.statements, program.region));
    }
    return steps;
  } catch (const Problem &) {
    return {};
  }
}

double costApart(const Region &region) {
  const Program program = Passes(region).program;
  const Draft draft(program, {});
  Names done;
  double cost = 0;
  for (const Placed &placed : piecesIn(draft.tree())) {
    if (placed.loops.empty() || done.contains(placed.piece->statement.name))
      continue;
    const Kernel kernel(draft, placed.piece->statement.name);
    done.insert(kernel.pieces.begin(), kernel.pieces.end());
    const std::vector<Mapping> mappings = mappingsOf(kernel);
    // Compilers vectorize loops over interleaved fields, which a fused loop may keep them from.
    const bool isInterleaved = std::ranges::any_of(kernel.operands, [&](const Operand &each) {
      return each.strideAlong(kernel.innermost()) == Stride::Other &&
             !contiguousLoop(kernel, each) && each.access.cell;
    });
    const double plain = compilerCost(kernel) / (isInterleaved ? 2 : 1);
    cost += kernel.volume * (mappings.empty() ? plain : std::min(plain, mappings[0].cost));
  }
  return cost;
}

} // namespace renest
