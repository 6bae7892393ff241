// The models of small functions, as text.
#pragma once

#include "tests/frontend/project.h"

namespace renest::test {

class Modelled : public Project {
protected:
  /// The first nest's model, or its refusal after "refused: ".
  std::string modelOf(const std::string &source, const Command &flags = {},
                      const std::string &name = "main.c") const {
    const Nest nest = nestsIn(source, flags, name).at(0);
    return nest.refusal ? "refused: " + reasonOf(nest) : nest.versions.at(0).str();
  }
  std::string modelOfCxx(const std::string &source) const {
    return modelOf(source, {"-std=c++20"}, "main.cpp");
  }
  /// For statements in a function that has `n`, `a[][64]`, `b[][64]` and `x[]`.
  std::string modelOfBody(const std::string &body) const { return modelOf(function("\n" + body)); }
};

/// Text that has all of these in it.
template <typename... Parts>
auto has(const Parts &...parts) {
  return testing::AllOf(testing::HasSubstr(parts)...);
}

/// A model that does not have this in it.
inline auto lacks(const std::string &part) {
  return testing::AllOf(testing::HasSubstr("S1 "), testing::Not(testing::HasSubstr(part)));
}

} // namespace renest::test
