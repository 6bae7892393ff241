#include "verify/variations.h"

#include "schedule/recipe.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace renest {
namespace {

/// Rows of a register tile are fewer than this, and tiles for a cache are not.
constexpr int64_t fewRows = 13;

/// `i:6` or `j:2v`, in a step that cuts a loop.
struct Size {
  std::string loop;
  int64_t count = 0;
  bool isInVectors = false;

  std::string text() const { return std::to_string(count) + (isInVectors ? "v" : ""); }
  bool operator==(const Size &) const = default;
};

std::optional<Size> sizeOf(const Step &step, const Argument &argument) {
  llvm::StringRef value = argument.value;
  Size size{argument.name, 0, value.consume_back("v")};
  if (!llvm::is_contained({"tile", "strip_mine", "jam", "unroll", "fuse_tiles"}, step.rule) ||
      !llvm::to_integer(value, size.count, 10))
    return {};
  return size;
}

Recipe withSizes(Recipe recipe, const std::function<int64_t(const Size &)> &countFor) {
  for (Steps &steps : recipe.versions)
    for (Step &step : steps)
      for (Argument &argument : step.arguments)
        if (std::optional<Size> size = sizeOf(step, argument)) {
          size->count = std::max<int64_t>(countFor(*size), 1);
          argument.value = size->text();
        }
  return recipe;
}

class Varier {
public:
  explicit Varier(const std::string &text) : recipe(parseRecipe(text)) {
    withSizes(recipe, [&](const Size &size) {
      if (!llvm::is_contained(sizes, size))
        sizes.push_back(size);
      return size.count;
    });
  }

  std::vector<Variation> all(const std::vector<std::string> &loops) {
    resizeEach(isVectors, "twice", [](int64_t count) { return count * 2; });
    widenVectors("2v");
    resizeEach(isRows, "more", [](int64_t count) { return count + 2; });
    resizeEach(isRows, "fewer", [](int64_t count) { return count > 3 ? count - 2 : count - 1; });
    resizeEach(isVectors, "more", [](int64_t count) { return count + 1; });
    resizeEach(isCacheTile, "twice", [](int64_t count) { return count * 2; });
    resizeEach(isCacheTile, "half", [](int64_t count) { return count / 2; });
    resizeEach(isVectors, "half", [](int64_t count) { return count / 2; });
    resizeEach(isRows, "twice", [](int64_t count) { return count * 2; });
    dropEach([](const Step &step) { return step.rule == "pack"; });
    for (const std::string &loop : llvm::reverse(loops))
      append({"jam", {{loop, "4"}}});
    widenVectors("4v");
    resizeEach(isCacheTile, "quarter", [](int64_t count) { return count / 4; });
    resizeEach(isCacheTile, "four times", [](int64_t count) { return count * 4; });
    for (const std::string &loop : llvm::reverse(loops)) {
      append({"jam", {{loop, "2"}}});
      append({"unroll", {{loop, "4"}}});
    }
    dropEach([](const Step &step) {
      return llvm::is_contained({"tile", "strip_mine", "interchange", "jam", "distribute"},
                                step.rule);
    });
    return std::move(variations);
  }

private:
  static bool isVectors(const Size &size) { return size.isInVectors; }
  static bool isRows(const Size &size) { return !size.isInVectors && size.count < fewRows; }
  static bool isCacheTile(const Size &size) { return !size.isInVectors && size.count >= fewRows; }

  void resizeEach(bool (*isOfKind)(const Size &), const std::string &how,
                  int64_t (*resized)(int64_t)) {
    for (const Size &old : llvm::make_filter_range(sizes, isOfKind)) {
      const int64_t count = std::max<int64_t>(resized(old.count), 1);
      Variation &variation =
          variations.emplace_back(how + " " + old.loop + (isCacheTile(old) ? " tile" : ""));
      // A larger tile may need the others to shrink, for its buffers to fit on the stack.
      for (const int64_t divisor : {1, 2, 4})
        variation.recipes.push_back(withSizes(recipe, [&](const Size &size) {
                                      if (size == old)
                                        return count;
                                      if (!isCacheTile(size))
                                        return size.count;
                                      const int64_t unit = unitOf(size.loop, old, count);
                                      return std::max(size.count / divisor / unit * unit, unit);
                                    }).str());
    }
  }

  /// What a cache tile of the loop should be a multiple of, once `old` has that count.
  int64_t unitOf(const std::string &loop, const Size &old, int64_t count) const {
    for (const Size &size : sizes)
      if (size.loop == loop && isRows(size))
        return size == old ? count : size.count;
    return 1;
  }

  /// Calls `change` for each step, with a copy of its version to alter.
  void varyEachStep(const std::string &name, const std::function<bool(Steps &, size_t)> &change) {
    for (size_t version = 0; version < recipe.versions.size(); ++version)
      for (size_t at = 0; at < recipe.versions[version].size(); ++at)
        if (Recipe other = recipe; change(other.versions[version], at))
          variations.push_back({name + " " + recipe.versions[version][at].str(), {other.str()}});
  }

  /// Several vectors at a time, where a loop is vectorized without a tile.
  void widenVectors(const std::string &width) {
    varyEachStep(width, [&](Steps &steps, size_t at) {
      Step tile = steps[at];
      if (tile.rule != "vectorize" || llvm::any_of(sizes, [&](const Size &size) {
            return size.isInVectors && size.loop == tile.arguments.back().name;
          }))
        return false;
      tile.rule = "tile";
      tile.arguments.back().value = width;
      steps.insert(steps.begin() + at, tile);
      return true;
    });
  }

  void dropEach(bool (*mayGo)(const Step &)) {
    varyEachStep("without", [&](Steps &steps, size_t at) {
      const bool goes = steps.size() > 1 && mayGo(steps[at]);
      steps.erase(steps.begin() + at);
      return goes;
    });
  }

  void append(const Step &step) {
    if (llvm::any_of(sizes, [&](const Size &size) {
          return size.loop == step.arguments[0].name && !isCacheTile(size);
        }))
      return;
    varyEachStep("add " + step.str(), [&](Steps &steps, size_t at) {
      steps.push_back(step);
      return at == 0;
    });
  }

  const Recipe recipe;
  std::vector<Size> sizes;
  std::vector<Variation> variations;
};

} // namespace

std::vector<Variation> variationsOf(const std::string &recipe,
                                    const std::vector<std::string> &loops) {
  return Varier(recipe).all(loops);
}

} // namespace renest
