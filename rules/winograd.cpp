#include "analysis/convolution.h"
#include "rules/edit.h"
#include "rules/plain_sums.h"

#include <algorithm>
#include <list>

namespace renest {
namespace {

int tileSizeOf(const Step &step) {
  const auto isBound = [](const Argument &each) {
    return !each.value.empty() && parsePoly(each.value).constant();
  };
  const std::vector<Argument> &arguments = step.arguments;
  if (arguments.empty() || (arguments[0].name != "2" && arguments[0].name != "4") ||
      !arguments[0].value.empty() || !std::all_of(arguments.begin() + 1, arguments.end(), isBound))
    throw UserError(ticked(step.str()) + ": this step is written " + ruleNamed(step.rule).forms);
  return std::stoi(arguments[0].name);
}

/// What the step's further arguments ask of the sizes.
Condition isLargeEnough(const Convolution &convolution, const Step &step) {
  const std::vector<Convolution::Span> spans = {convolution.filters, convolution.channels,
                                                convolution.rows, convolution.columns};
  Condition all;
  for (auto least = step.arguments.begin() + 1; least != step.arguments.end(); ++least) {
    const auto span = std::ranges::find(spans, least->name, &Convolution::Span::loop);
    if (span == spans.end())
      throw UserError(ticked(step.str()) + ": " + ticked(least->name) +
                      " is not the loop over filters, channels, rows or columns");
    all = all && atLeast(span->bounds.upper - span->bounds.lower + 1, parsePoly(least->value));
  }
  return all;
}

void normalize(RegionEdit &edit, const Step &step) {
  tileSizeOf(step);
  Region &region = edit.region;
  if (!region.allowed.reassociate)
    throw UserError(ticked(step.str()) + " changes how sums round, so it needs --reassociate");
  countWindowsFromOutputs(region);
  Step specialize{"specialize"};
  for (const auto &[name, value] : convolutionSizesOf(outlineOfDeepestSum(region), region))
    specialize.arguments.push_back({name, value.str()});
  if (!specialize.arguments.empty())
    ruleNamed(specialize.rule).editRegion(edit, specialize);
  makeDeepestSumPlain(edit);

  const Statement &sum = deepestSumOf(region);
  const Convolution convolution = convolutionOf(sum);
  Scope outer{sum.scope.loops, convolution.outer};
  std::erase_if(outer.loops,
                [&](const std::string &loop) { return convolution.loops().contains(loop); });
  region.assumptions.push_back({outer, isLargeEnough(convolution, step),
                                "the sizes are as large as the step asks", sum.where});
  region.assumptions.push_back({outer, convolution.isDense,
                                "every tap of the window and every output meets a pixel",
                                sum.where});
  region.changesRounding = true;
}

/// Gives the sum six innermost loops of its own, and marks the first.
void mark(Edit &edit) {
  const Statement &sum = deepestSumOf(edit.program.region);
  const Names six = convolutionOf(sum).loops();
  std::list<Node> copies;
  edit.reorder([&](const Piece &piece, Path &loops) {
    if (!covers(sum.name, piece.statement.name))
      return;
    Path own;
    for (const Node *loop : loops)
      if (six.contains(loop->name)) {
        copies.push_back(loop->around({}));
        copies.back().winograd = own.empty() ? std::stoi(edit.arguments[0].name) : 0;
        own.push_back(&copies.back());
      }
    std::erase_if(loops, [&](const Node *loop) { return six.contains(loop->name); });
    std::ranges::copy(own, std::back_inserter(loops));
  });
}

} // namespace

extern const Rule winogradRule = {
    .name = "winograd",
    .forms = "`winograd(2)`, `winograd(4)` or `winograd(4, c:16)`",
    .meaning = "Computes a 3x3 convolution of stride 1 in tiles of 2x2 or 4x4 outputs, with fewer "
               "multiplications and other rounding, so it needs `--reassociate`. With loops, only "
               "where each has that many iterations. See [Winograd convolutions](winograd.md).",
    .example = "winograd(4)",
    .before = "for (f...) for (y...) for (x...) for (c...) for (dy...) for (dx...)\n"
              "  out[f][y][x] += w[f][c][dy][dx] * in[c][y + dy][x + dx];",
    .after = "for (f...) for (c...) u[f][c] = transform(w[f][c]); // 6x6 points each\n"
             "for (tile...) {\n"
             "  for (c...) v[c] = transform(in[c][tile]);\n"
             "  for (point...) for (f...) for (c...) m[f][point] += u[f][c][point] * v[c][point];\n"
             "  for (f...) out[f][tile] += transform(m[f]);\n"
             "}",
    .editTree = mark,
    .editRegion = normalize,
};

} // namespace renest
