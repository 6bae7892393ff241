#include "codegen/loop_printer.h"

#include "codegen/heap.h"
#include "codegen/threads.h"
#include "codegen/winograd.h"
#include "support/text.h"

#include <algorithm>

namespace renest {
namespace {

/// Replaces each descending loop by an ascending one over its negation.
void ascend(Node &node) {
  if (node.descending) {
    const std::string old = node.name;
    node.name += mirrored;
    node.descending = false;
    substitute(node, {{old, -Poly::variable(node.name)}});
    if (!node.tile.empty())
      node.tile += mirrored;
    if (node.kind == Node::Tile)
      forEachPiece(node, [&](Piece &piece) {
        if (piece.tiled.contains(old))
          piece.tiled[node.name] = -piece.tiled.at(old);
      });
  }
  for (Node &child : node.body)
    ascend(child);
}

bool divides(const Poly &part, const Poly &whole, int64_t mostLanes) {
  for (int64_t lanes = 1; lanes <= mostLanes; lanes *= 2)
    if (whole.substitute({{lanesName, lanes}}).constantTerm() %
            part.substitute({{lanesName, lanes}}).constantTerm() !=
        0)
      return false;
  return true;
}

/// A tile loop whose only tile is that of another.
Node retiled(Node loop, const std::string &outer) {
  substitute(loop, {{loop.name, Poly::variable(outer)}});
  const std::function<void(Node &)> rename = [&](Node &node) {
    if (node.tile == loop.name)
      node.tile = outer;
    std::ranges::for_each(node.body, rename);
  };
  rename(loop);
  return loop;
}

/// A value that a `?:` both compares and yields, as in a minimum, if it is worth a name.
ExprPtr repeatedIn(const ExprPtr &value) {
  if (value->kind == Expr::Cast)
    return repeatedIn(value->operands[0]);
  if (value->kind != Expr::Select || value->operands[0]->kind != Expr::Binary)
    return nullptr;
  for (const ExprPtr &compared : value->operands[0]->operands)
    if (!compared->operands.empty() && compared->kind != Expr::Cast &&
        compared->type.hasVectors() &&
        (compared->str() == value->operands[1]->str() ||
         compared->str() == value->operands[2]->str()))
      return compared;
  return nullptr;
}

Lines guarded(const IndexPrinter &indices, const Condition &test, Lines lines) {
  if (test.isTrue() || lines.empty())
    return lines;
  return {branch(indices.print(test).text, std::move(lines))};
}

} // namespace

Poly stepOf(const Node &loop) { return loop.kind == Node::Tile ? loop.size : 1; }

LoopPrinter::Context LoopPrinter::Context::inside(const std::string &variable,
                                                  const Set &facts) const {
  Context inner = *this;
  inner.outer.insert(variable);
  inner.known = known & facts;
  return inner;
}

Lines LoopPrinter::print(const Node &root, const Set &known) {
  Node tree = root;
  ascend(tree);
  markPartialResults(tree);
  width_.narrowToFit(tree);
  return body(tree, {known & lanesRange()});
}

Line LoopPrinter::declare(const Buffer &buffer, bool isVector, const Node &scope) {
  if (isVector)
    scalars_.vectorArrays.insert(buffer.name);
  else
    scalars_.vectorArrays.erase(buffer.name);
  if (buffer.home != Buffer::Stack)
    return heapDeclaration(buffer, scalars_);
  const std::string name = names_.declare(buffer.name);
  const bool isLaneArray = isVector && !buffer.type.hasVectors();
  std::string text =
      (isVector && !isLaneArray ? names_.vectorType(buffer.type) : buffer.type.str()) + " " + name;
  if (buffer.capacity != 0)
    text += "[" + std::to_string(buffer.capacity) + "]";
  else
    for (const Poly &extent : buffer.extents)
      text += "[" + indices_.print(extent).text + "]";
  if (isLaneArray)
    text += "[" + names_.word("lanes") + "]";
  bool isRead = scope.body.empty() || scope.winograd != 0;
  for (const Placed &placed : piecesIn(scope))
    for (const Use &use : usesOf(placed.piece->statement))
      isRead |= !use.isWrite && use.access.array == buffer.name &&
                placed.piece->statement.target.array != buffer.name;
  if (!isRead)
    text += " __attribute__((" + names_.attribute("unused") + "))";
  if (!isVector && !scope.body.empty() && !buffer.extents.empty() &&
      (buffer.capacity != 0 || scope.winograd != 0 || buffer.extents.back().mentions(lanesName)))
    text += " __attribute__((" + names_.attribute("aligned") + "(64)))";
  if (buffer.needsZeroing && buffer.capacity == 0) {
    const size_t depth = buffer.extents.size() + (isVector ? 1 : 0);
    text += names_.region().dialect.isCxx
                ? " = {}"
                : " = " + std::string(depth, '{') + "0" + std::string(depth, '}');
  }
  return declaration(name, text);
}

Lines LoopPrinter::leaf(const Statement &statement, const Context &context) {
  Statement simple = statement;
  simple.predicate = simplified(statement.predicate, context.known);
  simple.target = simplified(statement.target, context.known);
  simple.value = simplified(statement.value, context.known);
  if (simple.predicate && simple.predicate->kind == Expr::Test && simple.predicate->test.isTrue())
    simple.predicate = nullptr;
  if (const ExprPtr repeated = simple.predicate ? nullptr : repeatedIn(simple.value)) {
    const Buffer buffer{"candidate#0" + std::to_string(++candidates_), repeated->type};
    const Access local{.array = buffer.name, .type = buffer.type, .isReachedAnyway = true};
    simple.value = mapNodes(simple.value, [&](const ExprPtr &node) {
      return node->str() == repeated->str() ? makeLoad(local) : node;
    });
    Lines lines = {declare(buffer, !context.lane.empty(), {})};
    append(lines, leaf({.target = local, .value = repeated}, context));
    append(lines, leaf(simple, context));
    initializeWhereFirstSet(lines);
    return lines;
  }
  if (context.lane.empty())
    return {scalars_.print(simple)};
  return VectorPrinter(scalars_, width_, context.lane, context.firstLane).print(simple);
}

Poly LoopPrinter::named(const Poly &poly, const std::string &wanted) {
  const Poly whole = withExtremeOutermost(poly);
  const AtomPtr extreme = extremeOf(whole);
  if (!extreme)
    return poly;
  const std::string key = "$" + whole.str();
  Names counters = whole.variables();
  std::erase_if(counters, [](const std::string &name) { return isInvariant({name}); });
  const auto shelf = std::ranges::find_if(
      shelves_, [&](const Shelf &each) { return std::ranges::includes(each.outer, counters); });
  if (shelf == shelves_.end())
    return poly;
  if (!names_.find(key)) {
    const std::string value = indices_
                                  .print(extreme->with({named(extreme->operands[0], wanted),
                                                        named(extreme->operands[1], wanted)}))
                                  .text;
    const std::string name = names_.declareAt(shelf->depth, key, wanted);
    shelf->declarations.push_back(
        declaration(name, "const " + names_.word("offset") + " " + name + " = " + value));
  }
  return Poly::variable(key);
}

Poly LoopPrinter::remainderStart(const std::string &variable, const Bounds &bounds,
                                 const Poly &group, const Set &known) {
  // Carrying the counter over, or counting back by `%`, makes gcc warn when nothing is left.
  const int sign = variable.ends_with(mirrored) ? -1 : 1;
  const Poly first = sign * named(sign * bounds.lower, variable + "_first");
  const Poly end = sign > 0 ? named(bounds.upper + 1, variable + "_end")
                            : 1 - named(-bounds.upper, variable + "_end");
  // As a mask, it also shows compilers that the rest is short.
  if (group == Poly::variable(lanesName) && known.implies(bounds.isNotEmpty()))
    return end - Poly::remainder(end - first, group);
  return first + Poly::quotient(end - first, group) * group;
}

Lines LoopPrinter::body(const Node &node, const Context &context) {
  const Vocabulary::Scope scope(names_);
  shelves_.push_back({scope.depth(), context.outer});
  Lines lines;
  for (const Buffer &buffer : node.buffers)
    lines.push_back(declare(buffer, buffer.holdsVectors || !context.lane.empty(), node));
  std::string lastTest;
  for (const Node &child : node.body) {
    if (!child.isLeaf()) {
      if (node.body.size() == 1)
        append(lines, loop(child, context));
      else
        appendScoped(lines, loop(child, context));
      lastTest.clear();
      continue;
    }
    const Statement &statement = child.piece.statement;
    const Set domain(statement.scope.domain);
    Context inner = context;
    inner.known = context.known & domain;
    if (inner.known.isEmpty())
      continue;
    Condition test;
    if (!context.known.implies(domain))
      test = domain.given(context.known).condition();
    // In a full tile, the lanes agree.
    if (!context.lane.empty())
      test = test.substitute({{context.lane, 0}});
    if (!test.isTrue() && test.str() == lastTest)
      append(lines.back().body, leaf(statement, inner));
    else
      append(lines, guarded(indices_, test, leaf(statement, inner)));
    lastTest = test.str();
  }
  Lines all = std::move(shelves_.back().declarations);
  shelves_.pop_back();
  append(all, std::move(lines));
  initializeWhereFirstSet(all);
  return all;
}

/// Moves a test on temporaries that all of a vector loop's statements share out of the loop.
std::optional<Lines> LoopPrinter::withTestHoisted(const Node &node, const Context &context) {
  const std::vector<ExprPtr> first = conjunctsOf(node.body[0].piece.statement.predicate);
  if (node.kind != Node::Vector || first.empty())
    return {};
  Names changing;
  for (const Node &child : node.body) {
    const std::vector<ExprPtr> tests = conjunctsOf(child.piece.statement.predicate);
    if (tests.empty() || tests[0]->str() != first[0]->str())
      return {};
    changing.insert(child.piece.statement.target.array);
  }
  bool isFixed = !variablesOf(first[0]).contains(node.name);
  forEachNode(first[0], [&](const ExprPtr &part) {
    const Array *array = names_.region().findArray(part->access.array);
    if (part->kind == Expr::Load)
      isFixed &= array != nullptr && array->origin == Array::Temporary &&
                 !changing.contains(array->name) &&
                 std::ranges::count(node.buffers, array->name, &Buffer::name) == 0;
    isFixed &= part->kind != Expr::Call && !scalars_.vectorArrays.contains(part->access.array) &&
               part->access.subscripts.empty() &&
               (part->kind != Expr::Cast || !part->type.isInteger()) &&
               (part->kind != Expr::Binary || !part->type.isInteger());
  });
  if (!isFixed)
    return {};
  Node rest = node;
  forEachPiece(rest, [](Piece &piece) {
    const std::vector<ExprPtr> tests = conjunctsOf(piece.statement.predicate);
    piece.statement.predicate = conjunction({tests.begin() + 1, tests.end()});
  });
  const std::string test = scalars_.print(first[0]).text;
  return Lines{branch(test, loop(rest, context))};
}

Lines LoopPrinter::loop(const Node &node, Context context) {
  const Vocabulary::Scope scope(names_);
  if (node.winograd != 0) {
    Lines lines;
    for (const Buffer &buffer : node.buffers)
      lines.push_back(declare(buffer, false, node));
    append(lines, printWinograd(node, context.known, scalars_, width_));
    return lines;
  }
  if (auto hoisted = withTestHoisted(node, context))
    return *hoisted;
  if (node.isLanes() && context.tiles == Tiles::Full)
    return fullLanes(node, context);
  const Set iterations = iterationsOf(node, context.outer) & context.known;
  if (iterations.isEmpty())
    return {};
  const auto bounds = boundsOf(iterations, node.name, context.known);
  if (!bounds)
    throw Refusal("the bounds of " + ticked(readableName(node.name)) + " are not known");
  const Set runs =
      (context.known & bounds->contain(Poly::variable(node.name))).without({node.name});
  const Set needed = iterations.without({node.name}).hull();
  Condition test;
  if (!runs.implies(needed)) {
    test = needed.given(runs).condition();
    context.known = context.known & test;
  }
  if (bounds->lower == bounds->upper && node.kind != Node::Tile && node.share != Node::Cyclic &&
      !node.isCoalesced)
    return guarded(indices_, test, copyAt(node, bounds->lower, context));
  return guarded(indices_, test, bounded(node, *bounds, context));
}

Lines LoopPrinter::bounded(const Node &node, const Bounds &bounds, const Context &context) {
  const Poly value = Poly::variable(node.name);
  Context inside = context.inside(node.name, Set(bounds.contain(value)));
  if (node.kind == Node::Tile) {
    inside.tileSizes[node.name] = node.size;
    // Tiles that start where a larger one does, and divide it, end inside it.
    const auto outerSize = context.tileSizes.find(bounds.lower.asVariable().value_or(""));
    if (outerSize != context.tileSizes.end() &&
        divides(node.size, outerSize->second, width_.mostLanes()) &&
        inside.known.implies(below(value, bounds.lower + outerSize->second))) {
      inside.known = inside.known & atMost(value + node.size, bounds.lower + outerSize->second);
      if (node.size == outerSize->second && node.share == Node::Serial && !node.isCoalesced &&
          !separatesTiles(node, context.outer) && context.known.implies(bounds.isNotEmpty()))
        return body(retiled(node, outerSize->first), context);
    }
  }
  if (node.share == Node::Wavefront)
    return wavefront(node, bounds, context, inside);
  if (auto lines = withSteadyState(node, context))
    return *lines;
  if (node.unroll != 0)
    return unrolled(node, bounds, context);
  if (node.isCoalesced)
    return coalesced(node, bounds, inside);
  if (node.kind == Node::Vector && node.isRegisterTile() && node.size == Poly::variable(lanesName))
    return singleVector(node, bounds, context, inside);
  const bool isEdgeCopy =
      context.tiles == Tiles::Partial && node.body[0].piece.origin == Piece::copied;
  if (node.kind == Node::Vector
          ? !isEdgeCopy
          : context.tiles == Tiles::Undecided && separatesTiles(node, context.outer))
    if (const auto full = fullTilesOf(node, inside.outer, inside.known, node.kind == Node::Vector))
      return separated(node, bounds, *full, context, inside);
  const auto print = [&](const Node &each) {
    return plain(each, bounds, [&] { return body(each, inside); });
  };
  if (context.tiles != Tiles::Full)
    return print(node);
  return withRegisters(node, bounds.isNotEmpty(), context, inside, print);
}

Lines LoopPrinter::withRegisters(Node node, const Condition &runs, const Context &outside,
                                 const Context &inside,
                                 const std::function<Lines(const Node &)> &print) {
  if (node.share != Node::Serial)
    return print(node);
  const Promotion promotion = node.kind == Node::Vector
                                  ? splitReductions(node, inside.known)
                                  : promote(node, outside.outer, inside.known, names_.region());
  if (promotion.registers.empty())
    return print(node);
  const Vocabulary::Scope scope(names_);
  Context around = outside;
  around.tiles = Tiles::Full;
  Lines lines;
  for (const Buffer &buffer : promotion.registers)
    lines.push_back(declare(buffer, buffer.holdsVectors, {}));
  append(lines, body(promotion.before, around));
  append(lines, print(node));
  append(lines, body(promotion.after, around));
  initializeWhereFirstSet(lines);
  return guarded(indices_,
                 outside.known.implies(runs) ? Condition{}
                                             : Set(runs).given(outside.known).condition(),
                 std::move(lines));
}

Line LoopPrinter::forLine(const Header &header) {
  const std::string name = names_.find(header.variable).value_or("");
  const bool isMirrored = header.variable.ends_with(mirrored);
  const int sign = isMirrored ? -1 : 1;
  const Poly limit = named(isMirrored ? -header.last : header.last + 1, header.variable + "_end") -
                     sign * header.margin;
  std::string text;
  if (header.first)
    text = name + " = " + indices_.print(*header.first * sign).text;
  if (header.first && text.find('?') != text.rfind('?'))
    text =
        name + " = " + indices_.print(named(*header.first * sign, header.variable + "_first")).text;
  if (header.margin != 0 && !isMirrored)
    text += "; " + name + " <= " + indices_.print(limit - 1).at(Text::Sum);
  else
    text += "; " + name + (isMirrored ? " >= " : " < ") + indices_.print(limit).at(Text::Sum);
  if (!header.also.isTrue())
    text += " && " + indices_.print(header.also).at(Text::And);
  text += "; ";
  if (header.step == 1)
    text += name + (isMirrored ? "--" : "++");
  else if (header.step != 0)
    text += name + (isMirrored ? " -= " : " += ") + indices_.print(header.step).text;
  else
    text.pop_back();
  return {.kind = Line::For,
          .text = text,
          .name = name,
          .type = header.first ? names_.word("offset") : ""};
}

Lines LoopPrinter::plain(const Node &node, const Bounds &bounds,
                         const std::function<Lines()> &body) {
  const std::string pays = worthThreads(node);
  const Vocabulary::Scope scope(names_);
  names_.declare(node.name);
  Header header{node.name, bounds.lower, bounds.upper, stepOf(node)};
  Lines lines;
  if (node.share == Node::Cyclic) {
    const auto value = [&](const std::string &text, const std::string &wanted) {
      std::string key;
      const std::string name = names_.fresh(node.name + wanted, &key);
      lines.push_back(
          declaration(name, "const " + names_.word("offset") + " " + name + " = " +
                                names_.convert(names_.word("offset"), {text, Text::Choice}).text));
      return Poly::variable(key);
    };
    header.first = bounds.lower + value(node.processorText, "_processor") * header.step;
    header.step = value(node.processorsText, "_processors") * header.step;
  }
  Line line = forLine(header);
  line.body = body();
  if (line.body.empty())
    return {};
  if (node.share == Node::Threads)
    return onThreads(std::move(line), node, pays, names_);
  lines.push_back(std::move(line));
  return lines;
}

} // namespace renest
