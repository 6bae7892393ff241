#include "rules/edit.h"

#include <algorithm>

namespace renest {
namespace {

/// The second step's own loops and temporaries, and the buffers after the swap.
std::map<std::string, std::string> secondNames(Region &region, const Loop &outer) {
  std::map<std::string, std::string> names;
  for (const auto &[a, b] : outer.swaps) {
    names[a] = b;
    names[b] = a;
  }
  for (Loop loop : std::vector(region.loops))
    if (loop.name != outer.name) {
      loop.name = names[loop.name] = region.freshName(loop.name);
      region.loops.push_back(std::move(loop));
    }
  for (Array array : std::vector(region.arrays))
    if (array.origin == Array::Temporary) {
      array.name = names[array.name] = region.freshName(array.name);
      region.arrays.push_back(std::move(array));
    }
  return names;
}

void apply(RegionEdit &edit, const Step &step) {
  Region &region = edit.region;
  const auto found = std::ranges::find_if(
      region.loops, [](const Loop &loop) { return !loop.swaps.empty() && !loop.swapsOwed; });
  if (found == region.loops.end() || step.arguments.size() != 1 ||
      step.arguments[0].name != found->name)
    throw UserError(ticked(step.str()) +
                    ": name an outermost loop that ends by swapping two buffers");
  const Loop outer = *found;
  const int direction = outer.descending ? -1 : 1;
  found->swapsOwed = (outer.last - outer.first) * direction + 1;
  found->descending = false;
  const auto names = secondNames(region, outer);
  const auto renamed = [&](const std::string &name) {
    return names.contains(name) ? names.at(name) : name;
  };

  const auto stepOfPair = [&](int half) {
    return outer.first + direction * (2 * Poly::variable(outer.name) + half);
  };
  Substitution second = {{outer.name, stepOfPair(1)}};
  for (const auto &[from, to] : names)
    if (region.findLoop(from) != nullptr)
      second[from] = Poly::variable(to);
  const size_t count = region.statements.size();
  for (size_t at = 0; at < count; ++at) {
    if (region.statements[at].scope.loops.empty() ||
        region.statements[at].scope.loops[0] != outer.name)
      throw UserError(ticked(step.str()) + ": the loop must be the whole nest");
    Statement copy = mapAccesses(substituted(region.statements[at], second), [&](Access access) {
      access.array = renamed(access.array);
      return access;
    });
    copy.name = "S" + std::to_string(count + at + 1);
    std::ranges::transform(copy.scope.loops, copy.scope.loops.begin(), renamed);
    region.statements[at] = substituted(region.statements[at], {{outer.name, stepOfPair(0)}});
    region.statements.push_back(std::move(copy));
  }
}

} // namespace

extern const Rule unswapRule = {
    .name = "unswap",
    .forms = "`unswap(t)`",
    .meaning = "Turns buffers that trade places in each iteration into fixed arrays, in a loop "
               "that takes two steps at once.",
    .example = "unswap(t)",
    .before = "for (t = 0; t < n; t++) { step(a, b); swap(a, b); }",
    .after = "for (t = 0; 2 * t < n; t++) {\n"
             "  step(a, b);\n"
             "  if (2 * t + 1 < n) step(b, a);\n"
             "}\n"
             "if (n % 2 == 1) swap(a, b);",
    .editRegion = apply,
};

} // namespace renest
