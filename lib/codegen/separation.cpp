// The loops of LoopPrinter that give full tiles code of their own.
#include "codegen/loop_printer.h"

#include "support/text.h"

namespace renest {

namespace {

/// The least of the upper bounds that a conjunction puts on a variable.
Poly lastAllowed(const Condition &tests, const std::string &variable) {
  std::optional<Poly> least;
  for (const Condition &test : tests.conjuncts())
    if (const auto upper = upperBoundIn(test, variable))
      least = least ? Poly::min(*least, *upper) : *upper;
  if (!least)
    throw std::logic_error("a run of full tiles has no end");
  return *least;
}

} // namespace

Lines LoopPrinter::separated(const Node &node, const Bounds &bounds, const FullTiles &full,
                             const Context &outside, const Context &inside) {
  const std::string &variable = node.name;
  Context fast = inside;
  fast.known = full.where;
  fast.tiles = Tiles::Full;
  Context slow = inside;
  slow.tiles = Tiles::Partial;
  const bool isVector = node.kind == Node::Vector;
  const Poly fastStep = isVector ? Poly::variable(lanesName) : stepOf(node);
  const auto fastBody = [&](const Node &each) {
    Context context = fast;
    if (isVector) {
      context.lane = laneNameOf(variable);
      context = context.inside(context.lane,
                               Set(Bounds{0, fastStep - 1}.contain(Poly::variable(context.lane))));
    }
    return body(each, context);
  };
  const Condition isFull = full.where.given(inside.known).condition();
  const auto slowBody = [&] { return body(node, slow); };
  // A partial tile ends where the loop does. If it could end with the tile, gcc would count its
  // iterations, and warn that the last lies outside an array of constant size.
  const auto elseBody = [&] {
    Context partial = slow;
    if (isFull.kind == Condition::AtLeastZero)
      partial.known = slow.known & !isFull;
    return body(node, partial);
  };
  const Condition runs = bounds.isNotEmpty();
  const auto wholeFast = [&](const Node &each) {
    return plain(each, bounds, [&] { return fastBody(each); });
  };

  if (!isVector && !isFull.mentionsAny({variable})) {
    Context within = outside;
    within.known = outside.known & isFull;
    Lines lines = withRegisters(full.loop, runs, within, fast, wholeFast);
    if (isFull.isTrue())
      return lines;
    return {branch(indices_.print(isFull).text, std::move(lines), plain(node, bounds, elseBody))};
  }
  if (node.kind == Node::Tile)
    return plain(node, bounds, [&] {
      Lines lines = fastBody(full.loop);
      return Lines{branch(indices_.print(isFull).text, std::move(lines), elseBody())};
    });

  // What ends a run of full tiles, and what else must hold for one to start.
  Condition ends;
  Condition starts;
  Condition goesOn;
  for (const Condition &test : isFull.conjuncts())
    if (const auto upper = upperBoundIn(test, variable);
        upper && test.kind == Condition::AtLeastZero && !upper->mentions(variable))
      ends = ends && test;
    else if (const auto lower = lowerBoundIn(test, variable);
             !test.mentionsAny({variable}) ||
             (lower && test.kind == Condition::AtLeastZero && !lower->mentions(variable)))
      starts = starts && test;
    else
      goesOn = goesOn && test;
  // Usually, all that limits a vector is that its last lane be in range.
  const Poly value = Poly::variable(variable);
  const Set lastLaneFits = inside.known & bounds.contain(value + fastStep - 1);
  const Poly margin = isVector && lastLaneFits.implies(ends) ? fastStep - 1 : 0;
  Poly last = bounds.upper;
  if (margin == 0 && !ends.isTrue()) {
    last = lastAllowed(ends, variable);
    if (!(outside.known & ends).implies(Bounds{value, bounds.upper}.contain(value)))
      last = Poly::min(last, bounds.upper);
  }
  if (node.share != Node::Serial)
    return plain(node, bounds, slowBody);

  const std::string name = names_.declare(variable);
  Lines lines;
  const auto fastRun = [&](const Condition &entered, const std::optional<Poly> &first) {
    return withRegisters(full.loop, entered, outside, fast, [&](const Node &each) {
      Line line = forLine({variable, first, last, fastStep, goesOn, margin});
      line.body = fastBody(each);
      return Lines{std::move(line)};
    });
  };
  const int sign = variable.ends_with(mirrored) ? -1 : 1;
  if (!starts.isTrue() || !goesOn.isTrue() || (isVector && margin == 0)) {
    Line line = forLine({variable, bounds.lower, bounds.upper, 0});
    const Vocabulary::Scope scope(names_);
    Lines single = slowBody();
    single.push_back(statement(name + (sign < 0 ? "--" : "++")));
    line.body = {branch(indices_.print(isFull).text, fastRun({}, {}), std::move(single))};
    lines.push_back(std::move(line));
    return lines;
  }
  appendScoped(lines, fastRun(Bounds{bounds.lower, last - margin}.isNotEmpty(), bounds.lower));
  const Poly resumed = isVector ? remainderStart(variable, bounds, fastStep, outside.known)
                                : Poly::max(bounds.lower, last + 1);
  Line rest = forLine({variable, resumed, bounds.upper});
  rest.body = slowBody();
  lines.push_back(std::move(rest));
  return lines;
}

/// A tile of one vector is full, or else runs as scalars.
Lines LoopPrinter::singleVector(const Node &node, const Bounds &bounds, const Context &outside,
                                const Context &inside) {
  Lines scalars = plain(node, bounds, [&] { return body(node, inside); });
  const auto full = outside.tiles == Tiles::Partial
                        ? std::nullopt
                        : fullTilesOf(node, outside.outer, outside.known, false);
  if (!full)
    return scalars;
  Context fast = outside;
  fast.known = full->where;
  const Condition isFull = full->where.given(outside.known).condition();
  Lines vectors = fullLanes(full->loop, fast);
  if (isFull.isTrue())
    return vectors;
  return {branch(indices_.print(isFull).text, std::move(vectors), std::move(scalars))};
}

Lines LoopPrinter::fullLanes(const Node &node, const Context &context) {
  if (node.body[0].kind == Node::Transposed)
    return transposed(node, context);
  Context inside =
      context.inside(node.name, Set(Bounds{0, node.size - 1}.contain(Poly::variable(node.name))));
  Poly count = node.size;
  std::string counter = node.name;
  if (node.kind == Node::Vector) {
    count = vectorsIn(node);
    counter = vectorNumberOf(node.name);
    inside.lane = node.name;
    if (count == 1)
      return body(node, inside);
    inside.firstLane = Poly::variable(counter) * Poly::variable(lanesName);
  }
  const int64_t most = std::max(count.substitute({{lanesName, 2}}).constantTerm(),
                                count.substitute({{lanesName, width_.mostLanes()}}).constantTerm());
  const std::string name = names_.declare(counter);
  Lines lines = body(node, inside);
  if (lines.empty())
    return {};
  return {scalars_.unrolledLoop(name, indices_.print(count).text, most, std::move(lines))};
}

Lines LoopPrinter::transposed(const Node &node, const Context &context) {
  const Node &inner = node.body[0];
  const Statement &copy = inner.body[0].piece.statement;
  const Access &source = copy.value->access;
  const bool isIn = source.subscripts.back().slope(inner.name) == Poly(1) &&
                    names_.region().findArray(source.array) != nullptr;
  const std::string &along = isIn ? inner.name : node.name;
  const std::string &across = isIn ? node.name : inner.name;

  std::string key;
  const Vocabulary::Scope scope(names_);
  const std::string row = names_.fresh("row", &key);
  VectorPrinter vectors(scalars_, width_, "", 0);
  const Poly number = Poly::variable(key);
  const std::vector<std::string> arguments = {
      names_.vectorType(source.type), row,
      vectors.contiguous(copy.target.substitute({{along, number}, {across, 0}}), false),
      vectors.contiguous(source.substitute({{along, 0}, {across, number}}), true)};
  Lines square = {statement(width_.transpose() + "(" + joined(arguments, ", ") + ")")};
  const Condition runs = copy.scope.domain.substitute({{along, 0}, {across, 0}});
  if (context.known.implies(runs))
    return square;
  return {
      branch(indices_.print(Set(runs).given(context.known).condition()).text, std::move(square))};
}

} // namespace renest
