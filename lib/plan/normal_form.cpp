#include "plan/normal_form.h"

#include "analysis/program.h"
#include "analysis/shapes.h"

#include <algorithm>
#include <bit>

namespace renest {
namespace {

/// Whether a cheap scalar is used, unconditionally, by a sum in loops further in.
bool isHoistedFactor(const Region &region, const Statement &definition) {
  constexpr int cheap = 2;
  if (operationsIn(definition) > cheap || definition.value->str().find(" / ") != std::string::npos)
    return false;
  return std::ranges::any_of(region.statements, [&](const Statement &user) {
    const std::vector<Use> uses = usesOf(user);
    const auto reads = [&](const std::string &text) {
      return std::ranges::any_of(
          uses, [&](const Use &use) { return !use.isWrite && use.access.str() == text; });
    };
    return user.scope.loops.size() > definition.scope.loops.size() && !user.predicate &&
           reads(definition.target.str()) && reads(user.target.str()) &&
           user.target.array != definition.target.array;
  });
}

/// Short loops, and those that hide the only contiguous index outside a window.
std::optional<Step> flatteningOf(const Region &region) {
  constexpr int64_t shortLoop = 16;
  for (const Statement &statement : region.statements) {
    const std::vector<std::string> &loops = statement.scope.loops;
    for (size_t at = 1; at < loops.size(); ++at) {
      const bool isShort = Set(affinePart(statement.scope.domain))
                               .implies(below(Poly::variable(loops[at]), shortLoop));
      if ((isShort || loops.size() - at > 2) && flattened(region, loops[at - 1], loops[at]))
        return Step{"flatten", {{loops[at - 1]}, {loops[at]}}};
    }
  }
  return {};
}

/// The invariant that is the innermost slope of an expression, and whether any slope is constant.
std::pair<std::optional<std::string>, bool> stepIn(const Poly &poly, const Statement &statement) {
  std::optional<std::string> step;
  bool hasConstant = false;
  for (const std::string &loop : statement.scope.loops) {
    const Poly slope = poly.slope(loop).value_or(1);
    hasConstant |= slope != 0 && slope.constant();
    if (const auto name = slope.asVariable(); name && isInvariant({*name}))
      step = name;
  }
  return {step, hasConstant};
}

/// The run-time stride of the loop round a two-dimensional window that has this dilation.
std::optional<std::string> windowStrideBeside(const std::string &dilation, const Region &region) {
  for (const Statement &statement : region.statements) {
    const std::vector<std::string> &loops = statement.scope.loops;
    if (loops.size() < 4 || statement.target.variables().contains(loops.back()) ||
        statement.target.variables().contains(loops.end()[-2]))
      continue;
    for (const Use &use : usesOf(statement))
      if (const std::vector<Poly> &subscripts = use.access.subscripts;
          !subscripts.empty() && subscripts.back().mentions(dilation))
        if (auto stride = subscripts.back().slope(loops.end()[-3]).value_or(0).asVariable();
            stride && stride != dilation && isInvariant({*stride}) &&
            !statement.scope.domain.mentionsAny({*stride}))
          return stride;
  }
  return {};
}

} // namespace

Steps normalizingSteps(const Region &region) {
  for (const Loop &loop : region.loops)
    if (!loop.swaps.empty())
      return {{"unswap", {{loop.name}}}};
  Steps steps;
  for (const Statement &statement : region.statements)
    if (statement.target.subscripts.empty() && statement.scope.loops.size() >= 2 &&
        isHoistedFactor(region, statement) && soleDefinitionOf(region, statement.target.array))
      steps.push_back({"inline", {{statement.target.array}}});
  // One inlined scalar may be what another reads.
  steps.resize(std::min<size_t>(steps.size(), 1));
  if (const auto flatten = flatteningOf(region))
    steps.push_back(*flatten);
  return steps;
}

std::optional<LikelyStep> likelyStepOf(const Region &region) {
  Names sizes;
  for (const Statement &statement : region.statements)
    sizes.merge(affinePart(statement.scope.domain).variables());
  // For each candidate, the constants that are added to its multiples.
  std::map<std::string, std::set<int64_t>> fields;
  for (const Statement &statement : region.statements) {
    for (const Condition &test : statement.scope.domain.conjuncts())
      if (const auto step = stepIn(test.poly, statement).first; step && !sizes.contains(*step))
        return LikelyStep{*step, {1}};
    for (const Use &use : usesOf(statement)) {
      if (use.access.subscripts.empty() || statement.scope.loops.empty())
        continue;
      const Poly &subscript = use.access.subscripts.back();
      const auto [step, hasConstant] = stepIn(subscript, statement);
      if (step && !hasConstant && !sizes.contains(*step) &&
          subscript.mentions(statement.scope.loops.back()))
        fields[*step].insert(subscript.constantTerm());
    }
  }
  if (fields.size() != 1)
    return {};
  const auto &[name, offsets] = *fields.begin();
  const int64_t count = std::ssize(offsets);
  constexpr int64_t mostFields = 4;
  if (*offsets.begin() != 0 || *offsets.rbegin() != count - 1 || count > mostFields)
    return {};
  const auto padded = static_cast<int64_t>(std::bit_ceil(offsets.size()));
  return LikelyStep{name, padded == count ? std::vector{count} : std::vector{count, padded},
                    windowStrideBeside(name, region)};
}

std::optional<std::string> scratchArrayOf(const Region &region) {
  for (const Statement &statement : region.statements) {
    const Access &target = statement.target;
    const std::vector<std::string> &loops = statement.scope.loops;
    const std::vector<Use> uses = usesOf(statement);
    const auto accumulates = [&](const Use &use) {
      return !use.isWrite && use.access.str() == target.str();
    };
    if (loops.size() >= 2 && target.subscripts.size() == 1 &&
        target.subscripts[0].asVariable() == loops.back() &&
        region.findArray(target.array)->origin != Array::Temporary &&
        std::ranges::none_of(uses, accumulates))
      return target.array;
  }
  return {};
}

} // namespace renest
