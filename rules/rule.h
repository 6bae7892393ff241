// A transformation. A rule checks only that it fits the loops; `check` decides if it is legal.
#pragma once

#include "analysis/program.h"
#include "schedule/loop_tree.h"
#include "schedule/recipe.h"

namespace renest {

class Edit;

/// What the rules that change statements, and not their order, work on.
struct RegionEdit {
  Region region;
  Names expanded;
};

struct Rule {
  const char *name;
  const char *forms;
  const char *meaning;
  /// A step, and a nest before and after it.
  const char *example;
  const char *before;
  const char *after;
  void (*editTree)(Edit &) = nullptr;
  /// Runs before the analysis, wherever the step stands in its recipe.
  void (*editRegion)(RegionEdit &, const Step &) = nullptr;
};

const std::vector<const Rule *> &allRules();

/// Applies the steps that change statements, and analyses the result. Throws UserError or Refusal.
Program programFor(const Region &region, const Steps &steps);
/// Applies a step that changes the order; others do nothing here. Throws UserError.
void applyStep(const Step &step, const Program &program, Node &tree);

} // namespace renest
