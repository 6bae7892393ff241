// Loops on OpenMP threads, and the wavefronts of LoopPrinter.
#include "codegen/threads.h"

#include "analysis/legality.h"
#include "codegen/errno_address.h"
#include "codegen/loop_printer.h"
#include "support/text.h"

#include <algorithm>

namespace renest {
namespace {

/// Iterations that take some tens of microseconds, which is what waking threads can cost.
int64_t leastWork(const Placed &placed) {
  const auto has = [&](Node::Kind kind) {
    return std::ranges::count(placed.loops, kind, &Node::kind) > 0;
  };
  if (!has(Node::Vector) || errnoValuesOf(placed.piece->statement) != 0)
    return 20'000;
  return has(Node::Jam) ? 400'000 : 100'000;
}

/// Whether the loop's iterations differ in work, as the rows of a triangle do.
bool isUneven(const Node &loop, const Region &region) {
  for (const Placed &placed : piecesIn(loop)) {
    const Piece &piece = *placed.piece;
    if (piece.origin == Piece::copied)
      continue;
    const Names variables =
        loop.kind == Node::Tile ? piece.tiled.at(loop.name).variables() : Names{loop.name};
    Names own;
    Names others;
    for (const auto &[counter, value] : piece.counters)
      (value.mentionsAny(variables) ? own : others).insert(counter);
    const std::vector<Condition> tests = region.statements[piece.origin].scope.domain.conjuncts();
    // Tests beside the two bounds of each loop only trim the edges of a window.
    if (tests.size() <= 2 * piece.counters.size() &&
        std::ranges::any_of(tests, [&](const Condition &test) {
          return test.mentionsAny(own) && test.mentionsAny(others);
        }))
      return true;
  }
  return false;
}

/// An estimate, from the simplest bound on each side.
std::optional<Poly> tripsOf(const std::string &loop, const Set &domain) {
  std::optional<Poly> lower;
  std::optional<Poly> upper;
  const auto keepSimpler = [](std::optional<Poly> &best, const std::optional<Poly> &other) {
    if (other && (!best || other->str().size() < best->str().size()))
      best = other;
  };
  for (const Condition &test : domain.keeping({loop}).hull().condition().conjuncts()) {
    keepSimpler(lower, lowerBoundIn(test, loop));
    keepSimpler(upper, upperBoundIn(test, loop));
  }
  if (!lower || !upper)
    return {};
  const Poly trips = *upper - *lower + 1;
  return trips.constant() ? trips : trips - trips.constantTerm();
}

bool setsErrno(const Node &loop) {
  return std::ranges::any_of(piecesIn(loop), [](const Placed &placed) {
    return errnoValuesOf(placed.piece->statement) != 0;
  });
}

} // namespace

std::string paysForThreads(const Node &node, ScalarPrinter &printer) {
  const std::vector<Placed> pieces = piecesIn(node);
  Placed hottest = *std::ranges::max_element(pieces, {}, [](const Placed &placed) {
    return std::tuple(placed.piece->counters.size(), placed.loops.size(),
                      operationsIn(placed.piece->statement));
  });
  if (!node.name.empty())
    hottest.loops.insert(hottest.loops.begin(), &node);
  const Set domain(hottest.piece->statement.scope.domain && lanesRange());
  int64_t least = leastWork(hottest);
  std::vector<std::string> factors;
  for (const Node *loop : hottest.loops) {
    if (loop->kind == Node::Tile)
      continue;
    const auto trips = tripsOf(loop->name, domain);
    if (!trips)
      return {};
    if (const auto constant = trips->constant())
      least /= std::max<int64_t>(*constant, 1);
    else
      factors.push_back(printer.names.convert("double", printer.indices.print(*trips)).text);
  }
  return factors.empty() ? "" : joined(factors, " * ") + " >= " + std::to_string(least);
}

Lines onThreads(Line loop, const Node &node, const std::string &pays, Vocabulary &names) {
  const Region &region = names.region();
  std::string pragma = "#pragma omp parallel for";
  // Neighbouring tiles of a few vectors share cache lines, so a thread takes several.
  if (node.share == Node::Wavefront || (region.allowed.parallel && isUneven(node, region)))
    pragma += node.share == Node::Threads && node.size.mentions(lanesName) ? " schedule(dynamic, 8)"
                                                                           : " schedule(dynamic)";
  if (!pays.empty())
    pragma += " if (" + pays + ")";
  if (region.isThreaded || !setsErrno(node)) {
    loop.pragmas = {"#ifdef _OPENMP", pragma, "#endif"};
    return {std::move(loop)};
  }
  // The check has shown that the calls of different threads can only set the same value.
  const std::string raised = names.word(raisedErrno);
  const std::string own = names.word("own_errno");
  const std::string before = names.word("errno_before");
  loop.pragmas = {"#ifdef _OPENMP", pragma + " reduction(max: " + raised + ")", "#endif"};
  Lines body = errnoAddress(own, names);
  append(body, {declaration(before, "const int " + before + " = *" + own),
                statement("*" + own + " = 0")});
  appendScoped(body, std::move(loop.body));
  body.push_back(branch("*" + own, {statement(raised + " = *" + own)}));
  body.push_back(statement("*" + own + " = " + before));
  loop.body = std::move(body);
  Lines handOver = errnoAddress(own, names);
  handOver.push_back(statement("*" + own + " = " + raised));
  return {declaration(raised, "int " + raised + " = 0"), std::move(loop),
          branch(raised, std::move(handOver))};
}

Lines LoopPrinter::wavefront(const Node &node, const Bounds &bounds, const Context &outside,
                             const Context &inside) {
  const Node &inner = node.body[0];
  // All rows of tiles share one grid, so that each tile waits only for earlier diagonals.
  const auto box = boundsOf(iterationsOf(inner, outside.outer), inner.name, outside.known);
  if (!box)
    throw UserError("the bounds of " + ticked(readableName(inner.name)) + " are not known");
  const std::string pays = worthThreads(node);
  Lines lines;
  const auto local = [&](const std::string &key, const Poly &value) {
    const std::string text = indices_.print(key.ends_with(mirrored) ? -value : value).text;
    const std::string name = names_.declare(key);
    return declaration(name, "const " + names_.word("offset") + " " + name + " = " + text);
  };
  const auto lastOf = [&](const Node &loop, const Bounds &range) {
    const std::string key = readableName(loop.name) + "_last#0";
    lines.push_back(local(key, Poly::quotient(range.upper - range.lower, loop.size)));
    return Poly::variable(key);
  };
  const Poly lastRow = lastOf(node, bounds);
  const Poly lastColumn = lastOf(inner, *box);
  const std::string waveKey = "wave#0" + std::to_string(outside.outer.size());
  const std::string rowKey = readableName(node.name) + "_number#0";
  const Poly wave = Poly::variable(waveKey);
  const Poly row = Poly::variable(rowKey);
  names_.declare(waveKey);
  Line waves = forLine({waveKey, 0, lastRow + lastColumn});
  names_.declare(rowKey);
  Line rows = forLine({rowKey, Poly::max(wave - lastColumn, 0), Poly::min(wave, lastRow)});
  rows.body = {local(node.name, bounds.lower + row * node.size),
               local(inner.name, box->lower + (wave - row) * inner.size)};
  append(rows.body,
         body(inner, inside.inside(inner.name, Set(box->contain(Poly::variable(inner.name))))));
  waves.body = onThreads(std::move(rows), node, pays, names_);
  lines.push_back(std::move(waves));
  const Condition runs = bounds.isNotEmpty() && box->isNotEmpty();
  if (outside.known.implies(runs))
    return lines;
  return {
      branch(indices_.print(Set(runs).given(outside.known).condition()).text, std::move(lines))};
}

std::string LoopPrinter::worthThreads(const Node &node) {
  const Region &region = names_.region();
  return region.allowed.parallel && !region.isThreaded && node.isThreaded()
             ? paysForThreads(node, scalars_)
             : "";
}

} // namespace renest
