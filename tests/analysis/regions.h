// Small regions of floats, built without a front end.
#pragma once

#include "model/region.h"
#include "poly/set.h"
#include "schedule/loop_tree.h"

#include <gtest/gtest.h>

namespace renest::test {

inline const Poly i = Poly::variable("i");
inline const Poly j = Poly::variable("j");
inline const Poly k = Poly::variable("k");
inline const Poly n = Poly::variable("n");

class WithSets : public testing::Test {
  PolySession session_{{"n", lanesName}};
};

inline ExprPtr at(const std::string &array, const std::vector<Poly> &subscripts = {}) {
  return makeLoad({.array = array, .subscripts = subscripts, .type = Type::floating(4)});
}

/// `target = value`, in loops that each run from 0 to n.
inline Statement assign(const std::vector<std::string> &loops, const ExprPtr &target,
                        const ExprPtr &value) {
  Statement statement{.scope = {.loops = loops}, .target = target->access, .value = value};
  Condition &domain = statement.scope.domain;
  for (const std::string &loop : loops)
    domain = domain && atLeast(Poly::variable(loop), 0) && below(Poly::variable(loop), n);
  return statement;
}

/// Declares what the statements use. The arrays may overlap, and are read afterwards.
inline Region regionOf(const std::vector<Statement> &statements) {
  Region region{.invariants = {{.name = "n", .text = "n"}}};
  const auto declare = [&](const ExprPtr &node) {
    if (node->kind == Expr::Load && region.findArray(node->access.array) == nullptr)
      region.arrays.push_back({.name = node->access.array, .text = node->access.array});
  };
  for (const Statement &statement : statements) {
    region.statements.push_back(statement);
    region.statements.back().name = "S" + std::to_string(region.statements.size());
    for (const std::string &loop : statement.scope.loops)
      if (region.findLoop(loop) == nullptr)
        region.loops.push_back({.name = loop});
    forEachNode(makeLoad(statement.target), declare);
    forEachNode(statement.value, declare);
  }
  return region;
}

} // namespace renest::test
