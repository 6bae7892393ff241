#include "analysis/reductions.h"
#include "rules/edit.h"

#include <algorithm>
#include <utility>

namespace renest {
namespace {

class Splitter {
public:
  Splitter(Region &region, std::string loop, int64_t parts)
      : region_(region), loop_(std::move(loop)), parts_(parts) {}

  void run(const std::vector<size_t> &reductions) {
    std::vector<Statement> &statements = region_.statements;
    const auto isInside = [&](const Statement &each) {
      return std::ranges::count(each.scope.loops, loop_) > 0;
    };
    const auto first = std::ranges::find_if(statements, isInside);
    const auto last = std::find_if_not(first, statements.end(), isInside);
    outer_ = {first->scope.loops.begin(), std::ranges::find(first->scope.loops, loop_)};
    const std::string group = addLoop(identifierOf(loop_) + "_group");
    const Poly counter = counterIn(first->scope.domain, group);

    Names declared;
    for (auto statement = first; statement != last; ++statement)
      declared.insert(statement->target.array);
    for (Array &array : region_.arrays)
      if (declared.contains(array.name) && array.depth > std::ssize(outer_))
        ++array.depth;
    const std::vector<Statement> source = statements;
    for (auto statement = first; statement != last; ++statement) {
      *statement = substituted(*statement, {{loop_, counter}});
      Scope &scope = statement->scope;
      scope.loops.insert(std::ranges::find(scope.loops, loop_), group);
      scope.domain = scope.domain && amongParts(loop_);
    }
    for (const size_t at : reductions)
      split(statements[at], source[at]);
    const auto begin = first - statements.begin();
    statements.insert(last, merges_.begin(), merges_.end());
    statements.insert(statements.begin() + begin, starts_.begin(), starts_.end());
  }

private:
  std::string freeName(const std::string &wanted) const {
    const bool isTaken = region_.findLoop(wanted) != nullptr ||
                         region_.findArray(wanted) != nullptr ||
                         region_.findInvariant(wanted) != nullptr;
    return isTaken ? region_.freshName(wanted) : wanted;
  }

  std::string addLoop(const std::string &wanted) {
    const std::string name = freeName(wanted);
    region_.loops.push_back({.name = name, .where = region_.findLoop(loop_)->where});
    return name;
  }

  Condition amongParts(const std::string &loop) const {
    return Bounds{0, parts_ - 1}.contain(Poly::variable(loop));
  }

  /// The old counter. Groups start where the loop does, so that only the last can be short.
  Poly counterIn(const Condition &domain, const std::string &group) {
    Loop &loop = *std::ranges::find(region_.loops, loop_, &Loop::name);
    const bool descends = std::exchange(loop.descending, false);
    const Poly number = parts_ * Poly::variable(group) + Poly::variable(loop_);
    Poly start;
    for (const Condition &test : affinePart(domain).conjuncts())
      if (const auto bound = descends ? upperBoundIn(test, loop_) : lowerBoundIn(test, loop_)) {
        start = *bound;
        break;
      }
    return descends ? start - number : start + number;
  }

  /// A loop over the partial results, which runs only if the source has a term.
  Statement overParts(const Statement &source, Access &part) {
    const std::string loop = addLoop(identifierOf(loop_) + "_part");
    part.subscripts = {Poly::variable(loop)};
    Statement statement{.name = nextStatementName(), .where = source.where};
    statement.scope.loops = outer_;
    statement.scope.loops.push_back(loop);
    statement.scope.domain =
        Set(affinePart(source.scope.domain)).keeping({outer_.begin(), outer_.end()}).condition() &&
        amongParts(loop);
    return statement;
  }

  void split(Statement &statement, const Statement &source) {
    const Reduction reduction = reductionOf(statement).value_or(Reduction{});
    const Access &total = source.target;
    Access part{.array = freeName(identifierOf(total.array) + "_part"),
                .subscripts = {Poly::variable(loop_)},
                .type = reduction.partType(),
                .where = total.where};
    region_.arrays.push_back({.name = part.array,
                              .origin = Array::Temporary,
                              .isLiveAfter = false,
                              .depth = static_cast<int>(outer_.size()),
                              .extents = {parts_}});
    statement.target = part;
    statement.value = reduction.step(part);
    if (reduction.isExtreme())
      statement.predicate = nullptr;

    starts_.push_back(overParts(source, part));
    starts_.back().target = part;
    starts_.back().value = reduction.start(total);
    merges_.push_back(overParts(source, part));
    Statement &merge = merges_.back();
    merge.target = total;
    merge.value = reduction.merge(total, part);
    // The source stores only a new extreme.
    if (reduction.isExtreme() && source.predicate) {
      merge.predicate = merge.value->operands[0];
      merge.value = makeLoad(part);
    }
  }

  std::string nextStatementName() const {
    int highest = 0;
    for (const auto *group : {&std::as_const(region_).statements, &starts_, &merges_})
      for (const Statement &each : *group)
        highest = std::max(highest, std::stoi(each.name.substr(1)));
    return "S" + std::to_string(highest + 1);
  }

  Region &region_;
  std::string loop_;
  int64_t parts_;
  std::vector<std::string> outer_;
  std::vector<Statement> starts_;
  std::vector<Statement> merges_;
};

void apply(RegionEdit &edit, const Step &step) {
  constexpr int64_t mostParts = 1024;
  Region &region = edit.region;
  const auto fail = [&](const std::string &why) {
    return UserError(ticked(step.str()) + ": " + why);
  };
  if (step.arguments.size() != 1 || step.arguments[0].value.empty())
    throw fail("this step is written `split_reduction(k:8)`");
  const std::string &loop = step.arguments[0].name;
  const int64_t parts = parsePoly(step.arguments[0].value).constant().value_or(0);
  if (parts < 2 || parts > mostParts)
    throw fail("the number of partial results must be from 2 to 1024");
  Names loops;
  for (const Statement &statement : region.statements)
    loops.insert(statement.scope.loops.begin(), statement.scope.loops.end());
  if (!loops.contains(loop))
    throw fail("there is no loop " + ticked(loop) + didYouMean(loop, loops));

  std::vector<size_t> reductions = reductionsOver(region, loop);
  if (reductions.empty())
    throw fail(ticked(loop) + " does not accumulate into one variable or element that nothing "
                              "else in it uses");
  const auto rounds = [&](size_t at) { return !region.statements[at].target.type.isInteger(); };
  if (!region.allowed.reassociate)
    std::erase_if(reductions, rounds);
  if (reductions.empty())
    throw fail("floating-point results depend on the order of their terms; allow that with "
               "--reassociate");
  region.changesRounding |= std::ranges::any_of(reductions, rounds);
  Splitter(region, loop, parts).run(reductions);
}

} // namespace

extern const Rule splitReductionRule = {
    .name = "split_reduction",
    .forms = "`split_reduction(k:8)`",
    .meaning = "Keeps that many partial results of each sum, product, minimum, maximum or bitwise "
               "operation over the loop, and merges them after it. `k` then counts the partial "
               "results, inside a new loop `k_group`. Floating point needs `--reassociate`.",
    .example = "split_reduction(k:8)",
    .before = "for (k = 0; k < n; k++) sum += a[k];",
    .after = "for (k = 0; k < 8; k++) part[k] = 0;\n"
             "for (k_group...)\n"
             "  for (k = 0; k < 8; k++) part[k] += a[8 * k_group + k];\n"
             "for (k = 0; k < 8; k++) sum += part[k];",
    .editRegion = apply,
};

} // namespace renest
