#include "analysis/flow.h"

namespace renest {

std::vector<Use> usesOf(const Statement &statement, const std::string &array) {
  std::vector<Use> uses = usesOf(statement);
  std::erase_if(uses, [&](const Use &use) { return use.access.array != array; });
  return uses;
}

Group usersOf(const Region &region, const std::string &array) {
  Group users;
  for (size_t at = 0; at < region.statements.size(); ++at)
    if (!usesOf(region.statements[at], array).empty())
      users.push_back(at);
  return users;
}

Set exposedIterations(const Region &region, const Group &writers, size_t reader, const Use &read,
                      size_t depth) {
  const Names counters = primed(read.domain).variables();
  Set exposed(primed(read.domain));
  for (const size_t writer : writers) {
    const Statement &write = region.statements[writer];
    if (write.target.array != read.access.array || write.predicate || !read.access.cell)
      continue;
    const std::vector<Condition> ways = sourceOrder(region, writer, reader);
    for (size_t way = depth; way < ways.size(); ++way)
      exposed = exposed - Set(write.scope.domain && primed(read.domain) && ways[way] &&
                              sameElement(write.target, read.access))
                              .keeping(counters);
  }
  return exposed;
}

Set sizesThatExpose(const Region &region, const Group &group, const std::string &array,
                    size_t depth) {
  Set sizes = Set::nothing();
  for (const size_t reader : group)
    for (const Use &read : usesOf(region.statements[reader], array))
      if (!read.isWrite)
        if (const Set exposed = exposedIterations(region, group, reader, read, depth);
            !exposed.isEmpty())
          sizes = sizes | exposed.keeping({});
  return sizes;
}

} // namespace renest
