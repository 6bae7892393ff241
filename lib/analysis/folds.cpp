#include "analysis/folds.h"

#include "analysis/identities.h"
#include "analysis/rows.h"

#include <algorithm>

namespace renest {
namespace {

/// Whether it only moves values, as a copy, a transpose, a pad or a concatenation does.
bool isCopy(const ExprPtr &value) {
  const bool isNegativeLiteral =
      value->kind == Expr::Unary && value->operands[0]->kind == Expr::Literal;
  return value->operands.empty() || isNegativeLiteral ||
         ((value->kind == Expr::Cast || value->kind == Expr::Select) &&
          std::ranges::all_of(value->operands, isCopy));
}

Names arraysIn(const ExprPtr &value) {
  Names arrays;
  forEachNode(value, [&](const ExprPtr &node) {
    if (node->kind == Expr::Load)
      arrays.insert(node->access.array);
  });
  return arrays;
}

bool isFill(const ExprPtr &value) {
  return arraysIn(value).empty() && isInvariant(variablesOf(value));
}

bool isSelfCopy(const Statement &statement) {
  const ExprPtr value = withoutIdentities(statement.value);
  return value->kind == Expr::Load && value->access.str() == statement.target.str() &&
         errnoValuesOf(statement) == 0;
}

/// Whether the value is read along the same loops as the target is written.
bool followsTarget(const ExprPtr &value, const Statement &statement) {
  bool follows = true;
  for (const std::string &loop : statement.scope.loops) {
    if (statement.target.subscripts.empty() ||
        statement.target.subscripts.back().slope(loop) != Poly(1))
      continue;
    forEachNode(value, [&](const ExprPtr &node) {
      for (const Poly &subscript : node->access.subscripts)
        follows &= !subscript.mentions(loop) ||
                   (&subscript == &node->access.subscripts.back() && subscript.slope(loop) == 1);
    });
  }
  return follows;
}

/// The counters with which `writer` stores to the element that `read` names, in the reader's terms.
/// Those that the target lacks are primed.
std::optional<Substitution> countersFor(const Statement &writer, const Access &read) {
  Substitution counters;
  for (size_t dimension = 0; dimension < read.subscripts.size(); ++dimension) {
    const Poly &subscript = writer.target.subscripts[dimension];
    Substitution start = counters;
    // Longest steps first, as in reading a number.
    std::multimap<std::pair<size_t, int64_t>, std::pair<std::string, Poly>, std::greater<>> steps;
    for (const std::string &loop : writer.scope.loops) {
      const auto slope = subscript.slope(loop);
      if (!slope || !isInvariant(slope->variables()))
        return {};
      if (*slope == 0 || !start.emplace(loop, 0).second)
        continue;
      const auto &[monomial, factor] = *slope->terms().begin();
      steps.insert({{monomial.size(), std::abs(factor)}, {loop, *slope}});
    }
    Poly rest = read.subscripts[dimension] - subscript.substitute(start);
    for (const auto &entry : steps)
      counters[entry.second.first] = divideOut(rest, entry.second.second);
    if (rest != 0)
      return {};
  }
  for (const std::string &loop : writer.scope.loops)
    counters.emplace(loop, Poly::variable(primed(loop)));
  const auto isUsable = [](const auto &entry) { return isAffine(entry.second); };
  return std::ranges::all_of(counters, isUsable) ? std::optional(counters) : std::nullopt;
}

/// Whether all the iterations that store to one element store the same expression.
bool storesOneValue(const Statement &writer) {
  const Set pairs(writer.scope.domain && primed(writer.scope.domain) &&
                  sameElement(writer.target, writer.target));
  return std::ranges::all_of(variablesOf(writer.value), [&](const std::string &name) {
    return pairs.implies(equal(Poly::variable(name), primed(Poly::variable(name))));
  });
}

Set elementsOf(const Use &use) { return footprintOf(use.access.cell.value(), use.domain); }
Set elementsStoredBy(const Statement &statement) { return elementsOf(usesOf(statement).back()); }

class Folder {
public:
  explicit Folder(Passes passes) : passes_(std::move(passes)), region_(passes_.program.region) {
    for (const Group &pass : passesOf(region_))
      if (const std::vector<std::string> &loops = statement(pass[0]).scope.loops; !loops.empty())
        untouched_.insert(loops[0]);
  }

  std::optional<Folded> fold() {
    bool isChanged = false;
    while (removeStore() || forwardCopy())
      isChanged = true;
    if (!isChanged)
      return {};
    return Folded{passes_.finished(), untouched_.empty()};
  }

  std::optional<Region> inlineArray(const std::string &array) {
    for (const size_t reader : usersOf(region_, array)) {
      Names done;
      for (const Use &read : usesOf(statement(reader), array)) {
        if (read.isWrite || !done.insert(read.access.str()).second)
          continue;
        const auto source = sourceOf(reader, read.access);
        if (!source || !forward(*source, reader, read.access))
          return {};
      }
    }
    for (Group left; !(left = usersOf(region_, array)).empty(); remove(left.back()))
      if (!isUnread(left.back()))
        return {};
    return passes_.finished();
  }

private:
  /// The statement of an earlier pass that gave an element its value, and that value.
  struct Source {
    size_t writer;
    ExprPtr value;
    /// The sizes at which the writer misses some of the elements.
    Set misses;
    /// The statements from the writer's pass to the reader's.
    Group between;
  };

  Statement &statement(size_t at) const { return region_.statements[at]; }

  void touch(size_t at) {
    if (!statement(at).scope.loops.empty())
      untouched_.erase(statement(at).scope.loops[0]);
  }

  void remove(size_t at) {
    touch(at);
    region_.statements.erase(region_.statements.begin() + static_cast<ptrdiff_t>(at));
  }

  bool removeStore() {
    for (size_t at = region_.statements.size(); at-- > 0;)
      if (isSelfCopy(statement(at)) || isUnread(at) || repeatsFill(at)) {
        remove(at);
        return true;
      }
    return false;
  }

  /// Whether each element that the statement stores is overwritten, or dies, before it is read.
  bool isUnread(size_t at) {
    const Access &target = statement(at).target;
    if (errnoValuesOf(statement(at)) != 0 || kept_.contains(statement(at).name))
      return false;
    Set left = elementsStoredBy(statement(at));
    Group overwriters;
    for (const Group &pass : passesOf(region_)) {
      if (pass.back() < at)
        continue;
      if (readsAny(pass, at, left))
        return false;
      for (const size_t other : pass)
        if (const Statement &later = statement(other);
            pass[0] > at && !later.predicate && !sameElement(target, later.target).isFalse()) {
          left = left - elementsStoredBy(later);
          overwriters.push_back(other);
        }
      if (passes_.excludes(left)) {
        std::ranges::for_each(overwriters, [&](size_t other) { touch(other); });
        overwritten_.insert(target.array);
        return true;
      }
    }
    return passes_.isDead(target.array);
  }

  /// Whether the pass may read what `writer` left in those elements.
  bool readsAny(const Group &pass, size_t writer, const Set &elements) const {
    const Access &target = statement(writer).target;
    for (const size_t reader : pass)
      for (const Use &read : usesOf(statement(reader), target.array)) {
        if (read.isWrite || reader == writer || read.access.field != target.field)
          continue;
        if (!read.access.cell)
          return true;
        Set met = elements &
                  exposedIterations(region_, pass[0] > writer ? pass : Group{}, reader, read, 0);
        for (size_t at = 0; at < read.access.cell->size(); ++at)
          met = met & equal(Poly::variable(cellName(at)), primed((*read.access.cell)[at]));
        if (!passes_.excludes(met))
          return true;
      }
    return false;
  }

  /// Whether the statement fills elements with the value that they hold.
  bool repeatsFill(size_t at) {
    const Statement &fill = statement(at);
    const auto source = isFill(fill.value) && errnoValuesOf(fill) == 0
                            ? sourceOf(at, fill.target, true)
                            : std::nullopt;
    if (!source || source->value->str() != fill.value->str() || !passes_.excludes(source->misses))
      return false;
    touch(source->writer);
    return true;
  }

  std::optional<Source> sourceOf(size_t reader, const Access &access, bool isTarget = false) const {
    if (!access.cell || access.subscripts.empty())
      return {};
    Condition domain = Condition::never();
    for (const Use &use : usesOf(statement(reader), access.array))
      if (use.access.str() == access.str() && use.isWrite == isTarget)
        domain = domain || use.domain;
    const Set elements = footprintOf(*access.cell, domain);
    const std::vector<Group> passes = passesOf(region_);
    Group between;
    Group writers;
    for (auto pass = passes.rbegin(); pass != passes.rend() && writers.empty(); ++pass) {
      if (pass->front() > reader)
        continue;
      for (const size_t at : *pass) {
        between.push_back(at);
        if (!(isTarget && at == reader) && !sameElement(statement(at).target, access).isFalse() &&
            !passes_.excludes(elementsStoredBy(statement(at)) & elements))
          writers.push_back(at);
      }
      if (!writers.empty() && pass->back() >= reader)
        return {};
    }
    if (writers.size() != 1)
      return {};
    const Statement &writer = statement(writers[0]);
    const auto counters = countersFor(writer, access);
    if (!counters || writer.predicate || errnoValuesOf(writer) != 0 || !storesOneValue(writer))
      return {};
    const Names own(statement(reader).scope.loops.begin(), statement(reader).scope.loops.end());
    const ExprPtr value = substitute(writer.value, *counters);
    const auto isKnown = [&](const std::string &name) {
      return own.contains(name) || isInvariant({name});
    };
    const Condition runs = writer.scope.domain.substitute(*counters);
    if (!std::ranges::all_of(variablesOf(value), isKnown) || !isAffine(runs))
      return {};
    return Source{writers[0], value, (Set(domain) - Set(runs).keeping(own)).keeping({}), between};
  }

  /// Replaces the load by its source's value, if that is still what it was.
  bool forward(const Source &source, size_t reader, const Access &access) {
    Statement result = statement(reader);
    const auto replace = [&](const ExprPtr &node) {
      return node->kind == Expr::Load && node->access.str() == access.str() ? source.value : node;
    };
    result.predicate = mapNodes(result.predicate, replace);
    result.value = withoutIdentities(mapNodes(result.value, replace));
    // A value may go back to where it came from. The guard then no longer sees that array written,
    // so only the writer, whose own test for overlap is kept, may store to reachable memory.
    const bool returns = isSelfCopy(result);
    if (returns && overwritten_.contains(result.target.array))
      return false;
    const Names inputs = arraysIn(source.value);
    for (const size_t at : source.between) {
      const std::string &written = statement(at).target.array;
      if (!(returns && at == reader) &&
          (inputs.contains(written) ||
           (returns && at != source.writer && !passes_.isDead(written))))
        return false;
    }
    const bool isDead = passes_.isDead(access.array);
    if (isDead ? !passes_.exclude(source.misses, result) : !passes_.excludes(source.misses))
      return false;
    if (returns && !isDead)
      kept_.insert(statement(source.writer).name);
    statement(reader) = result;
    touch(reader);
    touch(source.writer);
    return true;
  }

  /// Makes a copy of a copy, or of a fill, read the origin: where that frees the first, or where
  /// the origin is no harder to read.
  bool forwardCopy() {
    for (size_t reader = 0; reader < region_.statements.size(); ++reader) {
      if (statement(reader).predicate || !isCopy(withoutIdentities(statement(reader).value)))
        continue;
      for (const Use &read : usesOf(statement(reader))) {
        auto source = read.isWrite ? std::nullopt : sourceOf(reader, read.access);
        if (!source)
          continue;
        source->value = withoutIdentities(source->value);
        const bool frees =
            passes_.isDead(read.access.array) && usersOf(region_, read.access.array).size() == 2;
        if (isCopy(source->value) && statement(reader).target.cell &&
            (frees || followsTarget(source->value, statement(reader))) &&
            forward(*source, reader, read.access))
          return true;
      }
    }
    return false;
  }

  Passes passes_;
  Region &region_;
  /// The outermost loops that have had no part in a fold.
  Names untouched_;
  Names kept_;
  /// The arrays that lost a store to a later one. That must stay, or the guard would not test
  /// whether something read the lost values through another pointer.
  Names overwritten_;
};

} // namespace

std::optional<Folded> folded(const Passes &passes) { return Folder(passes).fold(); }

bool hasIdleStore(const Region &region) {
  Names read;
  for (const Statement &statement : region.statements)
    for (const Use &use : usesOf(statement))
      if (use.access.array != statement.target.array)
        read.insert(use.access.array);
  return std::ranges::any_of(region.statements, [&](const Statement &statement) {
    const Access &target = statement.target;
    return !target.subscripts.empty() &&
           (isSelfCopy(statement) ||
            (!region.findArray(target.array)->isLiveAfter && !read.contains(target.array)));
  });
}

std::optional<Region> withArrayInlined(const Passes &passes, const std::string &array) {
  return Folder(passes).inlineArray(array);
}

} // namespace renest
