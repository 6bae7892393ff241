#include "frontend/builder/draft.h"

#include <algorithm>
#include <cctype>

namespace renest::builder {
namespace {

bool mayBeSame(const Access &a, const Access &b, bool inOneIteration) {
  if (a.array != b.array || a.field != b.field)
    return false;
  // Rows may be shared or overlap, so only neighbours in one row are sure to differ.
  if (!inOneIteration || a.subscripts.empty() ||
      !std::equal(a.subscripts.begin(), a.subscripts.end() - 1, b.subscripts.begin()) ||
      std::ranges::any_of(a.subscripts, hasData))
    return true;
  return (a.subscripts.back() - b.subscripts.back()).constant().value_or(0) == 0;
}

/// Whether they are in the two arms of one test.
bool areExclusive(const Context &a, const Context &b) {
  const auto [inA, inB] = std::ranges::mismatch(a.path, b.path, {}, &Branch::test, &Branch::test);
  return inA != a.path.end() && inB != b.path.end() && inA->fork == inB->fork && inA->fork != 0;
}

bool isOverwritten(const Draft &draft, const Access &access, const Read &read, const Use &use) {
  return std::ranges::any_of(draft.statements, [&](const DraftStatement &write) {
    const std::vector<std::string> &loops = write.context.loops;
    const bool isDeeper = loops.size() > read.depth;
    const bool sharesLoop = isDeeper && use.context.loops.size() > read.depth &&
                            loops[read.depth] == use.context.loops[read.depth];
    const bool isBetween = read.time < write.time && write.time < use.time &&
                           !areExclusive(write.context, use.context);
    return (sharesLoop || isBetween) && mayBeSame(access, write.target, !isDeeper);
  });
}

} // namespace

int Lessons::id(int parent, const void *part, int64_t index) {
  return ids_.try_emplace({parent, part, index}, ids_.size() + 1).first->second;
}

std::string Draft::newName(Mark mark, const std::string &identifier) {
  std::string name = static_cast<char>(mark) + std::to_string(identifiers.size());
  // The library's own names, such as `__first`, are reserved.
  const size_t start = std::min(identifier.find_first_not_of('_'), identifier.size());
  const bool canTrim =
      start < identifier.size() && std::isalpha(static_cast<unsigned char>(identifier[start])) != 0;
  identifiers[name] = canTrim ? identifier.substr(start) : identifier;
  return name;
}

void Draft::assume(const Context &context, const Condition &holds, const std::string &meaning,
                   const Location &where) {
  if (!holds.isTrue())
    assumptions.push_back({context, holds, meaning, where});
}

DraftLoop &Draft::loop(const std::string &name) {
  return *std::ranges::find(loops, name, [](const DraftLoop &each) { return each.loop.name; });
}

DraftInvariant &Draft::invariant(const std::string &name) {
  return *std::ranges::find(invariants, name,
                            [](const DraftInvariant &each) { return each.invariant.name; });
}

Array &Draft::array(const std::string &name) {
  return *std::ranges::find(arrays, name, &Array::name);
}

bool varies(const Names &names) {
  return std::ranges::any_of(names,
                             [](const std::string &name) { return name[0] != Draft::Fixed; });
}

void checkEvaluationOrder(const Draft &draft, Lessons &lessons) {
  const size_t known = lessons.saved.size();
  std::vector<Use> uses = draft.uses;
  std::set<int> tested;
  for (const DraftStatement &statement : draft.statements) {
    const auto use = [&](const ExprPtr &expr) {
      uses.push_back({expr, statement.context, statement.time});
    };
    use(statement.value);
    use(makeLoad(statement.target));
    std::set<int> sites;
    for (const Branch &branch : statement.context.path) {
      use(branch.test);
      forEachNode(branch.test, [&](const ExprPtr &node) {
        const auto found = draft.tests.find(node);
        if (found != draft.tests.end() && sites.insert(found->second).second &&
            (!tested.insert(found->second).second || statement.context.loops.size() > branch.depth))
          lessons.saved.insert(found->second);
      });
    }
  }
  if (lessons.saved.size() > known)
    throw Restart{};

  bool isStale = false;
  for (const Use &use : uses)
    forEachNode(use.expr, [&](const ExprPtr &node) {
      const auto found = draft.reads.find(node);
      if (found != draft.reads.end() && isOverwritten(draft, node->access, found->second, use)) {
        lessons.saved.insert(found->second.site);
        isStale = true;
      }
    });
  if (isStale && lessons.saved.size() == known)
    throw Refusal("a value is used after the memory that it came from has changed");
  if (isStale)
    throw Restart{};
}

} // namespace renest::builder
