#include "rules/catalog.h"
#include "rules/edit.h"

#include <algorithm>

namespace renest {

extern const Rule unrollRule, jamRule, stripMineRule, tileRule, interchangeRule, sinkSequentialRule,
    skewRule, shiftRule, reverseRule, normalizeRule, affineRule, coalesceRule, flattenRule,
    foldRule, fuseRule, fuseTilesRule, distributeRule, embedRule, splitRule, peelRule, expandRule,
    inlineRule, specializeRule, unswapRule, packRule, vectorizeRule, parallelRule, wavefrontRule,
    cyclicRule, splitReductionRule, winogradRule, blasRule;

const std::vector<const Rule *> &allRules() {
  static const std::vector<const Rule *> rules = {
      &unrollRule,         &jamRule,        &stripMineRule,  &tileRule,    &interchangeRule,
      &sinkSequentialRule, &skewRule,       &shiftRule,      &reverseRule, &normalizeRule,
      &affineRule,         &coalesceRule,   &flattenRule,    &foldRule,    &fuseRule,
      &fuseTilesRule,      &distributeRule, &embedRule,      &splitRule,   &peelRule,
      &expandRule,         &inlineRule,     &specializeRule, &unswapRule,  &packRule,
      &vectorizeRule,      &parallelRule,   &wavefrontRule,  &cyclicRule,  &winogradRule,
      &splitReductionRule, &blasRule};
  return rules;
}

const Rule &ruleNamed(const std::string &name) {
  Names names;
  for (const Rule *rule : allRules()) {
    if (rule->name == name)
      return *rule;
    names.insert(rule->name);
  }
  throw UserError("there is no step " + ticked(name) + didYouMean(name, names) +
                  " `--list-rules` shows them all");
}

Program programFor(const Region &region, const Steps &steps) {
  RegionEdit edit{region};
  for (const Step &step : steps)
    if (const Rule &rule = ruleNamed(step.rule); rule.editRegion != nullptr)
      rule.editRegion(edit, step);
  for (const Loop &loop : edit.region.loops)
    if (!loop.swaps.empty() && !loop.swapsOwed)
      throw UserError("this loop swaps buffers; start the recipe with " +
                          ticked("unswap(" + loop.name + ")"),
                      loop.where);
  return analyse(std::move(edit.region), edit.expanded);
}

void applyStep(const Step &step, const Program &program, Node &tree) {
  if (const Rule &rule = ruleNamed(step.rule); rule.editTree != nullptr) {
    Edit edit(step, program, tree);
    rule.editTree(edit);
  }
}

std::string listRules() {
  std::string text;
  for (const Rule *rule : allRules()) {
    std::string forms = rule->forms;
    std::erase(forms, '`');
    text += forms + "\n    " + rule->meaning + "\n";
  }
  return text;
}

std::string rulesPage() {
  std::string text = R"(# Rules

A recipe is a list of steps, given with `--recipe` or in a `// renest: STEPS` comment above a loop.
A step is applied whatever the cost model thinks. A recipe that could change a result is an error,
which names two accesses and two iterations.

- A loop is named by its counter; `i#2` is the second of that name. Statements are `S1`, `S2`.
  `--report text` shows both. A name means every copy of that loop that earlier steps have made.
- Leading statements limit a step to the loops around them: `tile(S2, i:32)`.
- `2v` is two vectors' worth of iterations. Legality is proved for every vector width.
- `expand`, `flatten`, `fold`, `fuse_tiles`, `inline`, `specialize`, `split_reduction` and `unswap`
  apply first, wherever they stand.
- A loop whose step is not 1 or -1 is seen as counting its iterations from 0.
- Buffers live on the stack, in at most 64 KB. Where their size is known only at run time, the
  block tests it, and larger sizes run the original. With `--scratch BYTES`, those that do not fit
  [go on the heap](scratch.md).
- Below 8 to 24 iterations of the vector loop, the original runs. `--ignore-cost` lifts that.

`renest --list-rules=markdown` prints this page.
)";
  for (const Rule *rule : allRules())
    text += std::string("\n## ") + rule->name + "\n\n" + rule->forms + "\n\n" + rule->meaning +
            "\n\n```c\n" + rule->before + "\n\n// " + rule->example + "\n" + rule->after +
            "\n```\n";
  return text;
}

} // namespace renest
