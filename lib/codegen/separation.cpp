// The loops of LoopPrinter that give full tiles code of their own.
#include "codegen/loop_printer.h"

#include <bit>

namespace renest {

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
  const auto slowBody = [&] { return body(node, slow); };
  const Condition isFull = full.where.given(inside.known).condition();
  const Condition runs = atMost(bounds.lower, bounds.upper);
  const auto wholeFast = [&](const Node &each) {
    return plain(each, bounds, [&] { return fastBody(each); });
  };

  if (!isVector && !isFull.mentionsAny({variable})) {
    Context within = outside;
    within.known = outside.known & isFull;
    Lines lines = withRegisters(full.loop, runs, within, fast, wholeFast);
    if (isFull.isTrue())
      return lines;
    return {branch(indices_.print(isFull).text, std::move(lines), plain(node, bounds, slowBody))};
  }
  if (node.kind == Node::Tile)
    return plain(node, bounds, [&] {
      Lines lines = fastBody(full.loop);
      return Lines{branch(indices_.print(isFull).text, std::move(lines), slowBody())};
    });

  // What ends a run of full tiles, and what else must hold for one to start.
  Poly last = bounds.upper;
  Condition starts;
  Condition goesOn;
  for (const Condition &test : isFull.conjuncts())
    if (const auto upper = upperBoundIn(test, variable);
        upper && test.kind == Condition::AtLeastZero && !upper->mentions(variable))
      last = Poly::min(last, *upper);
    else if (const auto lower = lowerBoundIn(test, variable);
             !test.mentionsAny({variable}) ||
             (lower && test.kind == Condition::AtLeastZero && !lower->mentions(variable)))
      starts = starts && test;
    else
      goesOn = goesOn && test;
  last = simplified(last, inside.known);
  if (node.share != Node::Serial)
    return plain(node, bounds, slowBody);

  const std::string name = names_.declare(variable);
  Lines lines;
  const auto fastRun = [&](const Condition &entered) {
    return withRegisters(full.loop, entered, outside, fast, [&](const Node &each) {
      Lines run;
      Line line = forLine({variable, {}, last, fastStep, goesOn}, {}, run);
      line.body = fastBody(each);
      run.push_back(std::move(line));
      return run;
    });
  };
  const int sign = variable.ends_with(mirrored) ? -1 : 1;
  if (starts.mentionsAny({variable}) || !goesOn.isTrue()) {
    Line line = forLine({variable, bounds.lower, bounds.upper, 0}, {}, lines);
    const Vocabulary::Scope scope(names_);
    Lines single = slowBody();
    single.push_back(statement(name + (sign < 0 ? "--" : "++")));
    line.body = {branch(indices_.print(isFull).text, fastRun({}), std::move(single))};
    lines.push_back(std::move(line));
    return lines;
  }
  const Poly first = indices_.named(bounds.lower * sign, variable + "_first", lines);
  lines.push_back(
      declaration(name, names_.word("offset") + " " + name + " = " + indices_.print(first).text));
  Lines run = fastRun(atMost(bounds.lower, last));
  if (starts.isTrue())
    append(lines, std::move(run));
  else
    lines.push_back(branch(indices_.print(starts).text, std::move(run)));
  Line rest = forLine({variable, {}, bounds.upper}, {}, lines);
  rest.body = slowBody();
  lines.push_back(std::move(rest));
  return lines;
}

Lines LoopPrinter::fullLanes(const Node &node, const Context &context) {
  if (node.body[0].kind == Node::Transposed)
    return transposed(node);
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

/// In each round, rows r and r + lanes/2 interleave into rows 2r and 2r + 1.
Lines LoopPrinter::transposed(const Node &node) {
  const Node &inner = node.body[0];
  const Statement &copy = inner.body[0].piece.statement;
  const Access &source = copy.value->access;
  const bool isIn = source.subscripts.back().slope(inner.name) == Poly(1) &&
                    names_.region().findArray(source.array) != nullptr;
  const std::string &along = isIn ? inner.name : node.name;
  const std::string &across = isIn ? node.name : inner.name;

  std::string key;
  const std::string row = names_.fresh("row", &key);
  const std::string round = names_.fresh("pass");
  const std::string rows = names_.fresh("rows");
  const std::string next = names_.fresh("mixed");
  const std::string lanes = names_.word("lanes");
  const auto at = [](const std::string &array, const std::string &index) {
    return array + "[" + index + "]";
  };
  const auto eachRow = [&](const std::string &count, Lines lines) {
    return scalars_.unrolledLoop(row, count, width_.mostLanes(), std::move(lines));
  };
  const auto mix = [&](bool isHigh) {
    return statement(at(next, "2 * " + row + (isHigh ? " + 1" : "")) + " = " +
                     width_.interleave(isHigh) + "(" + round + ", " + at(rows, row) + ", " +
                     at(rows, row + " + " + lanes + " / 2") + ")");
  };
  VectorPrinter vectors(scalars_, width_, "", 0);
  const Poly number = Poly::variable(key);
  const std::string from =
      vectors.contiguous(source.substitute({{along, 0}, {across, number}}), true);
  const std::string to =
      vectors.contiguous(copy.target.substitute({{along, number}, {across, 0}}), false);
  Lines lines = {
      declaration(rows,
                  names_.vectorType(source.type) + " " + at(rows, lanes) + ", " + at(next, lanes)),
      eachRow(lanes, {statement(at(rows, row) + " = " + from)}),
      scalars_.unrolledLoop(round, "__builtin_ctz(" + lanes + ")",
                            std::countr_zero(static_cast<uint64_t>(width_.mostLanes())),
                            {eachRow(lanes + " / 2", {mix(false), mix(true)}),
                             eachRow(lanes, {statement(at(rows, row) + " = " + at(next, row))})}),
      eachRow(lanes, {statement(to + " = " + at(rows, row))})};
  return lines;
}

} // namespace renest
