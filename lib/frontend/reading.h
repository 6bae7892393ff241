#pragma once

#include "frontend/nest.h"

namespace renest {

/// What a nest means in one inclusion of its file and one instantiation.
struct Reading {
  /// One of the two is set.
  std::optional<Region> region;
  std::optional<Refusal> refusal;
  /// The template arguments and the types of the values: what static tests can tell apart.
  std::string types;
  /// As far as they were found before a refusal. The opposite of `c` is spelled `!c`.
  std::vector<std::string> buildConditions;
};

} // namespace renest
