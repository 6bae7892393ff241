// The loops of LoopPrinter that are repeated or merged as text. Their order does not change.
#include "codegen/loop_printer.h"

#include "support/text.h"

namespace renest {

Lines LoopPrinter::copyAt(const Node &node, const Poly &value, const Context &context) {
  Lines lines;
  // A divisor or shift count that became a literal could draw a warning in a branch that never
  // runs.
  bool isDivisor = false;
  for (const Placed &placed : piecesIn(node))
    forEachNode(placed.piece->statement, [&](const ExprPtr &part) {
      static const Names operators = {"/", "%", "<<", ">>"};
      isDivisor |= part->kind == Expr::Binary && operators.contains(part->text) &&
                   value.constant() && variablesOf(part->operands[1]).contains(node.name);
    });
  if (node.kind != Node::Tile && !isDivisor) {
    Node copy = node;
    substitute(copy, {{node.name, value}});
    appendScoped(lines, body(copy, context));
    return lines;
  }
  // Loops of lanes name their tile, so it stays a variable.
  const Vocabulary::Scope scope(names_);
  const std::string key = node.name + "#copy";
  const Poly variable = Poly::variable(node.name);
  const Poly known = value.substitute({{node.name, Poly::variable(key)}});
  const std::string text = indices_.print(node.name.ends_with(mirrored) ? -value : value).text;
  const std::string name = names_.declare(node.name);
  Context inside = context;
  inside.known = (context.known.renamed(node.name, key) & equal(variable, known)).without({key});
  inside.outer.insert(node.name);
  lines.push_back(declaration(name, (isDivisor ? "" : "const ") + names_.word("offset") + " " +
                                        name + " = " + text));
  append(lines, body(node, inside));
  return {block(std::move(lines))};
}

/// Where statements are shifted against each other: a prologue, a loop without tests, an epilogue.
std::optional<Lines> LoopPrinter::withSteadyState(const Node &node, Context context) {
  if (node.kind != Node::Plain || node.share != Node::Serial || context.isPhase ||
      context.tiles != Tiles::Undecided || !loopNamesIn(node).empty())
    return {};
  std::set<int64_t> delays;
  Set all = context.known;
  for (const Node &child : node.body)
    for (const auto &entry : child.piece.counters)
      if (entry.second.mentions(node.name))
        delays.insert(entry.second.constantTerm());
  if (delays.size() < 2 || node.body.size() < 2)
    return {};
  for (const Node &child : node.body)
    all = all & child.piece.statement.scope.domain;
  const auto steady = boundsOf(all, node.name, context.known);
  if (!steady || steady->lower == steady->upper || all.isEmpty())
    return {};
  const Poly value = Poly::variable(node.name);
  const Condition hasStarted = Bounds{steady->lower, value}.contain(value);
  context.isPhase = true;
  Lines lines;
  for (const Condition &phase :
       {!hasStarted, steady->contain(value), hasStarted && !steady->contain(value)}) {
    Node part = node;
    forEachPiece(part, [&](Piece &piece) {
      piece.statement.scope.domain = piece.statement.scope.domain && phase;
    });
    appendScoped(lines, loop(part, context));
  }
  return lines;
}

Lines LoopPrinter::unrolled(const Node &node, const Bounds &bounds, const Context &outside) {
  constexpr int64_t mostCopies = 256;
  const Poly step = stepOf(node);
  const auto span = (bounds.upper - bounds.lower).constant();
  const auto stride = step.constant();
  const int64_t trips = span && stride ? *span / *stride + 1 : INT64_MAX;
  Lines lines;
  if (node.unroll == Node::fully || trips <= node.unroll) {
    if (trips > mostCopies)
      throw UserError(ticked(readableName(node.name)) +
                      " does not run a small, constant number of times, so it cannot be unrolled "
                      "fully; give a factor, as in `unroll(" +
                      readableName(node.name) + ":4)`");
    for (int64_t trip = 0; trip < trips; ++trip)
      append(lines, copyAt(node, bounds.lower + trip * step, outside));
    return lines;
  }
  const Poly variable = Poly::variable(node.name);
  names_.declare(node.name);
  const Bounds groups{bounds.lower, bounds.upper - (node.unroll - 1) * step};
  Line main = forLine({node.name, bounds.lower, groups.upper, node.unroll * step});
  for (int64_t copy = 0; copy < node.unroll; ++copy)
    append(main.body, copyAt(node, variable + copy * step,
                             outside.inside(node.name, Set(groups.contain(variable)))));
  lines.push_back(std::move(main));
  if (trips == INT64_MAX || trips % node.unroll != 0) {
    const Poly count = Poly::max(Poly::quotient(bounds.upper - bounds.lower + step, step), 0);
    const Poly resumed = step == 1
                             ? remainderStart(node.name, bounds, node.unroll, outside.known)
                             : bounds.lower + (count - Poly::remainder(count, node.unroll)) * step;
    Line cleanup = forLine({node.name, resumed, bounds.upper, step});
    cleanup.body = body(node, outside.inside(node.name, Set(bounds.contain(variable))));
    lines.push_back(std::move(cleanup));
  }
  return lines;
}

Lines LoopPrinter::coalesced(const Node &node, const Bounds &bounds, const Context &inside) {
  std::vector<std::pair<const Node *, Bounds>> loops = {{&node, bounds}};
  Context context = inside;
  Names merged = {node.name};
  std::string name = readableName(node.name);
  while (loops.back().first->isCoalesced) {
    const Node &outer = *loops.back().first;
    const Node &inner = outer.body[0];
    if (outer.body.size() != 1 || !outer.buffers.empty() || inner.isLeaf() || inner.isLanes() ||
        inner.unroll != 0 || inner.share != Node::Serial || node.unroll != 0)
      throw UserError("a later step separates the loops that " + ticked(readableName(outer.name)) +
                      " is coalesced with");
    // The box around the iterations; the statements test for the rest.
    const auto range = boundsOf(iterationsOf(inner, context.outer).without(merged), inner.name,
                                context.known.without(merged));
    if (!range)
      throw UserError("the bounds of " + ticked(readableName(inner.name)) + " are not known");
    loops.emplace_back(&inner, *range);
    merged.insert(inner.name);
    name += "_" + readableName(inner.name);
    context = context.inside(inner.name, Set(range->contain(Poly::variable(inner.name))));
  }
  Poly total = 1;
  Condition runs;
  std::vector<Poly> counts;
  for (const auto &[loop, range] : loops) {
    counts.push_back(Poly::quotient(range.upper - range.lower, stepOf(*loop)) + 1);
    total = total * counts.back();
    runs = runs && atMost(range.lower, range.upper);
  }
  Node flat = node;
  flat.kind = Node::Plain;
  flat.name = name + "#flat";
  Lines lines = plain(flat, {0, total - 1}, [&] {
    Lines inner;
    Poly rest = Poly::variable(flat.name);
    for (size_t at = loops.size(); at-- > 0;) {
      const auto &[loop, range] = loops[at];
      const Poly value =
          range.lower + stepOf(*loop) * (at == 0 ? rest : Poly::remainder(rest, counts[at]));
      const std::string text = indices_.print(loop->name.ends_with(mirrored) ? -value : value).text;
      const std::string counter = names_.declare(loop->name);
      inner.push_back(declaration(
          counter,
          joined(std::vector<std::string>{"const", names_.word("offset"), counter, "=", text},
                 " ")));
      rest = Poly::quotient(rest, counts[at]);
    }
    append(inner, body(*loops.back().first, context));
    return inner;
  });
  runs = Set(runs).given(inside.known.without(merged)).condition();
  return {
      branch(indices_.print(atMost(bounds.lower, bounds.upper) && runs).text, std::move(lines))};
}

} // namespace renest
