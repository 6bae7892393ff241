// The recipes that are one small change away from another.
#pragma once

#include <string>
#include <vector>

namespace renest {

struct Variation {
  /// Alike for the same change to different recipes.
  std::string change;
  /// Ways to make it, of which the first that is legal counts.
  std::vector<std::string> recipes;
};

/// The most promising first. Many will be illegal. `loops` names those of the source.
std::vector<Variation> variationsOf(const std::string &recipe,
                                    const std::vector<std::string> &loops);

} // namespace renest
