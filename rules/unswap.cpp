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
  const Loop outer = *found; // NOLINT(performance-unnecessary-copy-initialization): loops grow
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
  std::vector<Statement> copies;
  auto end = region.statements.begin();
  for (auto statement = region.statements.begin(); statement != region.statements.end();
       ++statement) {
    if (statement->scope.loops.empty() || statement->scope.loops[0] != outer.name) {
      for (const Use &use : usesOf(*statement))
        if (!region.findArray(use.access.array)->swappedText.empty() ||
            !statement->scope.loops.empty())
          throw Refusal("a loop that swaps buffers can be rewritten only by itself", outer.where);
      continue;
    }
    Statement copy = mapAccesses(substituted(*statement, second), [&](Access access) {
      access.array = renamed(access.array);
      return access;
    });
    copy.name = "S" + std::to_string(region.statements.size() + copies.size() + 1);
    std::ranges::transform(copy.scope.loops, copy.scope.loops.begin(), renamed);
    copies.push_back(std::move(copy));
    *statement = substituted(*statement, {{outer.name, stepOfPair(0)}});
    end = statement + 1;
  }
  region.statements.insert(end, copies.begin(), copies.end());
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
