// Any text is either refused with a message, or is a recipe that prints, parses again and can be
// tried on a nest.
#include "driver/optimize.h"
#include "schedule/recipe.h"
#include "tests/support/folder.h"

namespace renest {
namespace {

const std::string source = R"(
void f(int n, int m, int stride, float *a, float *b, float (*c)[64]) {
  for (int i = 0; i < n; i++) {
    float sum = 0;
    for (int j = 0; j <= i; j++)
      sum += b[i * stride + j] * c[j][i];
    for (int k = 1; k < m; k++)
      a[i * m + k] = a[i * m + k - 1] + sum;
  }
}
)";

Nest modelledNest() {
  const test::Folder folder;
  folder.write("nest.c", source);
  Nest outermost;
  findNests({.file = "nest.c", .command = {"cc"}, .directory = folder.path()},
            [&](const Nest &nest) { return outermost = nest, Next::SkipInner; });
  if (outermost.versions.empty())
    throw std::logic_error("the nest is not modelled");
  return outermost;
}

void tryRecipe(const std::string &text) {
  static const Nest nest = modelledNest();
  std::string printed;
  try {
    printed = parseRecipe(text).str();
    optimize(nest, {.options = {.ignoreCost = true}, .recipe = text});
  } catch (const UserError &) {
    return;
  }
  if (parseRecipe(printed).str() != printed)
    throw std::logic_error("a recipe changes when it is printed and parsed");
}

} // namespace
} // namespace renest

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  renest::tryRecipe({data, size});
  return 0;
}
