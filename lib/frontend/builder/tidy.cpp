#include "frontend/builder/draft.h"

#include <algorithm>
#include <ranges>

namespace renest::builder {
namespace {

constexpr size_t mostInvariants = 64;

void addNames(Names &names, const Scope &scope) {
  names.insert(scope.loops.begin(), scope.loops.end());
  names.merge(scope.domain.variables());
}

/// Drops the assignments to variables that nothing else reads.
void dropUnread(Region &region, const Draft &draft) {
  Names read;
  for (const Statement &statement : region.statements) {
    for (const ExprPtr &expr : {makeLoad(statement.target), statement.value, statement.predicate})
      forEachNode(expr, [&](const ExprPtr &node) {
        if (node->access.array != statement.target.array)
          read.insert(node->access.array);
      });
    if (setsErrno(statement.value) ||
        std::ranges::find(draft.arrays, statement.target.array, &Array::name)->isLiveAfter)
      read.insert(statement.target.array);
  }
  const auto isUnread = [&](const Statement &each) { return !read.contains(each.target.array); };
  if (std::erase_if(region.statements, isUnread) > 0)
    dropUnread(region, draft);
}

Names usedNames(const Region &region, const Draft &draft) {
  Names names;
  for (const Statement &statement : region.statements) {
    addNames(names, statement.scope);
    for (const ExprPtr &expr : {makeLoad(statement.target), statement.value, statement.predicate}) {
      names.merge(variablesOf(expr));
      forEachNode(expr, [&](const ExprPtr &node) {
        names.insert(node->kind == Expr::Invariant ? node->text : node->access.array);
      });
    }
  }
  for (const Assumption &assumption : region.assumptions) {
    addNames(names, assumption.scope);
    names.merge(assumption.holds.variables());
  }
  for (const DraftInvariant &each : draft.invariants)
    if (each.isNeeded)
      names.insert(each.invariant.name);
  for (const DraftLoop &each : draft.loops)
    for (const auto &[first, second] : each.loop.swaps)
      names.insert({first, second});
  return names;
}

/// Gives each invariant behind a pointer the scope that shows the pointer to be valid.
/// Returns the names that those scopes use.
Names addInvariants(Region &region, const Draft &draft, const Names &used,
                    const std::function<Scope(const Context &)> &scopeOfProof) {
  region.invariants.clear();
  region.requirements.clear();
  Names inProofs;
  for (const DraftInvariant &each : draft.invariants) {
    if (!used.contains(each.invariant.name))
      continue;
    region.invariants.push_back(each.invariant);
    region.requirements.insert(region.requirements.end(), each.requirements.begin(),
                               each.requirements.end());
    if (each.needs.empty())
      continue;
    // Whatever reaches the innermost object has passed through the others.
    const Scope reached = scopeOfProof(draft.proofs.at(each.needs.back()).context);
    if (!reached.domain.isTrue())
      region.invariants.back().reached = reached;
    addNames(inProofs, reached);
  }
  return inProofs;
}

/// Invariants that can always be read come first, so that every proof may name them.
void orderInvariants(Region &region, const Draft &draft) {
  Names readFreely;
  for (const DraftInvariant &each : draft.invariants)
    if (each.needs.empty())
      readFreely.insert(each.invariant.name);
  std::vector<Invariant> ordered;
  for (const bool isFree : {true, false})
    for (const Invariant &each : region.invariants)
      if (readFreely.contains(each.name) == isFree)
        ordered.push_back(each);
  region.invariants = ordered;
  Names later;
  for (const Invariant &each : std::views::reverse(region.invariants)) {
    later.insert(each.name);
    if (each.reached && each.reached->domain.mentionsAny(later))
      throw Refusal("whether `" + each.text +
                    "` may be read depends on a later read; copy it to a local above the nest");
  }
}

class Renamer {
public:
  explicit Renamer(const Draft &draft) : draft_(draft) {}

  void declare(std::string &name) {
    if (!names_.contains(name)) {
      const std::string &identifier = draft_.identifiers.at(name);
      const int count = ++counts_[identifier];
      names_[name] = count == 1 ? identifier : identifier + "#" + std::to_string(count);
      variables_[name] = Poly::variable(names_[name]);
    }
    rename(name);
  }

  void rename(std::string &name) const { name = names_.at(name); }
  void rename(Poly &poly) const { poly = poly.substitute(variables_); }
  void rename(Condition &condition) const { condition = condition.substitute(variables_); }

  void rename(Scope &scope) const {
    for (std::string &loop : scope.loops)
      rename(loop);
    rename(scope.domain);
  }

  void rename(ExprPtr &expr) const {
    expr = mapNodes(substitute(expr, variables_), [&](const ExprPtr &node) {
      Expr copy = *node;
      if (copy.kind == Expr::Invariant)
        rename(copy.text);
      if (copy.kind == Expr::Load)
        rename(copy.access.array);
      return std::make_shared<const Expr>(std::move(copy));
    });
  }

  void rename(Statement &statement) const {
    ExprPtr target = makeLoad(statement.target);
    rename(target);
    statement.target = target->access;
    rename(statement.scope);
    rename(statement.value);
    rename(statement.predicate);
  }

private:
  const Draft &draft_;
  std::map<std::string, std::string> names_;
  std::map<std::string, int> counts_;
  Substitution variables_;
};

void rename(Region &region, const Draft &draft) {
  Renamer renamer(draft);
  for (Loop &loop : region.loops)
    renamer.declare(loop.name);
  for (Array &array : region.arrays)
    renamer.declare(array.name);
  for (Invariant &invariant : region.invariants)
    renamer.declare(invariant.name);
  for (Loop &loop : region.loops) {
    renamer.rename(loop.first);
    renamer.rename(loop.last);
    for (auto &[first, second] : loop.swaps) {
      renamer.rename(first);
      renamer.rename(second);
    }
  }
  for (Invariant &invariant : region.invariants)
    if (invariant.reached)
      renamer.rename(*invariant.reached);
  for (Assumption &assumption : region.assumptions) {
    renamer.rename(assumption.scope);
    renamer.rename(assumption.holds);
  }
  for (Statement &statement : region.statements)
    renamer.rename(statement);
}

} // namespace

void tidy(Region &region, const Draft &draft,
          const std::function<Scope(const Context &)> &scopeOfProof) {
  dropUnread(region, draft);
  if (region.statements.empty())
    throw Refusal("the nest changes nothing that outlasts it");
  for (size_t at = 0; at < region.statements.size(); ++at)
    region.statements[at].name = "S" + std::to_string(at + 1);
  // A proof may name more invariants, which may need proofs.
  Names used = usedNames(region, draft);
  for (size_t known = 0; known != used.size();) {
    known = used.size();
    used.merge(addInvariants(region, draft, used, scopeOfProof));
    used.merge(usedNames(region, draft));
  }
  if (region.invariants.size() > mostInvariants)
    throw Refusal("the nest uses more than " + std::to_string(mostInvariants) +
                  " sizes, factors and pointers; split it up");
  orderInvariants(region, draft);
  for (const DraftLoop &each : draft.loops)
    if (used.contains(each.loop.name)) {
      Loop &loop = region.loops.emplace_back(each.loop);
      if (loop.swaps.empty())
        loop.first = loop.last = 0;
    }
  for (const Array &array : draft.arrays)
    if (used.contains(array.name))
      region.arrays.push_back(array);
  rename(region, draft);
}

} // namespace renest::builder
