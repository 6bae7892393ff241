#include "analysis/privatize.h"

#include "analysis/flow.h"
#include "support/text.h"

#include <algorithm>

namespace renest {
namespace {

class Privatizer {
public:
  Privatizer(Program &program, Array array)
      : program_(program), region_(program.region), array_(std::move(array)) {}

  void run(bool isExpanded) {
    const Group all = usersOf(region_, array_.name);
    if (all.empty())
      return;
    const bool isTemporary = array_.origin == Array::Temporary;
    const bool isDeadScalar = !array_.isLiveAfter && usesIn(all[0])[0].access.subscripts.empty();
    if (!isTemporary && !isDeadScalar && !isExpanded)
      return;
    descend(all, isTemporary ? array_.depth : 0);
    if (!isTemporary && webs_[0].second == 0) {
      if (isExpanded)
        throw UserError(
            ticked(identifierOf(array_.name)) +
            " carries a value from one iteration to the next, so it cannot be expanded");
      return;
    }
    // Later webs first, so that inserting a statement moves none that is still to do.
    for (size_t at = webs_.size(); at-- > 0;)
      makePrivate(webs_[at].first, webs_[at].second, isTemporary && at == 0);
  }

private:
  std::vector<Use> usesIn(size_t statement) const {
    return usesOf(region_.statements[statement], array_.name);
  }

  const std::vector<std::string> &loopsOf(size_t statement) const {
    return region_.statements[statement].scope.loops;
  }

  /// Whether every read finds a value that the same iteration of the first `depth` loops stored.
  bool isSelfContained(const Group &group, size_t depth) const {
    return sizesThatExpose(region_, group, array_.name, depth).isEmpty();
  }

  void descend(const Group &group, size_t depth) {
    std::vector<Group> inner;
    for (const size_t at : group) {
      if (loopsOf(at).size() <= depth) {
        webs_.emplace_back(group, depth);
        return;
      }
      if (inner.empty() || loopsOf(inner.back()[0])[depth] != loopsOf(at)[depth])
        inner.emplace_back();
      inner.back().push_back(at);
    }
    if (!std::ranges::all_of(inner,
                             [&](const Group &each) { return isSelfContained(each, depth + 1); })) {
      webs_.emplace_back(group, depth);
      return;
    }
    for (const Group &each : inner)
      descend(each, depth + 1);
  }

  void makePrivate(const Group &group, size_t depth, bool keepsName) {
    std::vector<std::string> loops = loopsOf(group[0]);
    loops.resize(depth);
    std::string name = array_.name;
    if (!keepsName) {
      name = region_.freshName(array_.name);
      region_.arrays.push_back({.name = name,
                                .origin = Array::Temporary,
                                .isLiveAfter = false,
                                .extents = array_.extents});
    }
    program_.privateLoops[name] = loops;
    const auto toPrivate = [&](Access access) {
      if (access.array != array_.name)
        return access;
      access.array = name;
      if (access.cell)
        for (const std::string &loop : loops)
          access.cell->push_back(Poly::variable(loop));
      return access;
    };
    std::optional<Statement> writeBack;
    if (array_.isLiveAfter && array_.origin != Array::Temporary) {
      writeBack = lastValues(group, loops);
      writeBack->value = makeLoad(toPrivate(writeBack->target));
    }
    for (const size_t at : group)
      region_.statements[at] = mapAccesses(region_.statements[at], toPrivate);
    if (writeBack) {
      size_t end = group.back();
      while (end < region_.statements.size() && loopsOf(end).size() >= depth &&
             loopsOf(end)[depth - 1] == loops.back())
        ++end;
      region_.statements.insert(region_.statements.begin() + static_cast<ptrdiff_t>(end),
                                *writeBack);
    }
  }

  /// A statement that stores to each element in the last iteration of `loops` that sets it.
  Statement lastValues(const Group &group, const std::vector<std::string> &loops) {
    Set certain = Set::nothing();
    Set possible = Set::nothing();
    Access target;
    for (const size_t at : group)
      if (const Use write = usesIn(at).back(); write.isWrite && write.access.cell) {
        if (write.access.cell->size() != write.access.subscripts.size() ||
            !write.access.field.empty())
          throw UserError("only scalars and arrays with plain subscripts can be expanded",
                          write.access.where);
        Set &written = write.isCertain ? certain : possible;
        written =
            written | footprintOf(*write.access.cell, write.domain, {loops.begin(), loops.end()});
        target = write.access;
      }
    if (target.array.empty() || !possible.implies(certain))
      throw UserError(ticked(identifierOf(array_.name)) +
                      " is not set in every iteration, so its last value is not known");

    Names outer(loops.begin(), loops.end());
    Set next = certain;
    for (const std::string &loop : loops)
      next = next.renamed(loop, primed(loop));
    Statement statement{
        .name = freshStatementName(program_), .scope = {.loops = loops}, .where = target.where};
    Substitution elements;
    for (size_t at = 0; at < target.subscripts.size(); ++at) {
      const std::string counter = region_.freshName("element");
      region_.loops.push_back({.name = counter, .where = target.where});
      statement.scope.loops.push_back(counter);
      elements[cellName(at)] = target.subscripts[at] = Poly::variable(counter);
      outer.insert(cellName(at));
    }
    target.cell = target.subscripts;
    Set last = certain;
    const std::vector<Condition> ways = sourceOrder(region_, group[0], group[0]);
    for (size_t way = 0; way < loops.size(); ++way)
      last = last - (certain & next & ways[way]).keeping(outer);
    statement.scope.domain = last.condition().substitute(elements);
    statement.target = target;
    return statement;
  }

  Program &program_;
  Region &region_;
  Array array_;
  /// Statements that pass values among themselves, and how many loops those stay inside.
  std::vector<std::pair<Group, size_t>> webs_;
};

} // namespace

std::string freshStatementName(const Program &program) {
  int highest = 0;
  for (const auto *statements : {&program.region.statements, &program.finals})
    for (const Statement &statement : *statements)
      highest = std::max(highest, std::stoi(statement.name.substr(1)));
  return "S" + std::to_string(highest + 1);
}

void privatize(Program &program, const Names &expanded) {
  const std::vector<Array> arrays = program.region.arrays;
  for (const Array &array : arrays)
    Privatizer(program, array).run(expanded.contains(array.name));
}

} // namespace renest
