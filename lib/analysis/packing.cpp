#include "analysis/packing.h"

#include "analysis/legality.h"
#include "analysis/storage.h"
#include "support/text.h"

#include <algorithm>

namespace renest {
namespace {

using Shift = std::vector<int64_t>;

/// An access that reaches what its panel's model access reaches, `shift` iterations away.
struct Member {
  const Placed *placed;
  Use use;
  Shift shift;
};

/// A buffer, indexed by loops and not by subscripts, so that any access can be packed.
struct Panel {
  std::vector<std::string> loops;
  Access model;
  std::vector<Member> members;
};

std::string keyOf(const Piece &piece, const Access &access) {
  return piece.statement.name + " " + access.str();
}

std::optional<Shift> shiftBetween(const Panel &panel, const Access &access, Shift shift = {}) {
  if (shift.size() == panel.loops.size()) {
    Substitution moved;
    for (size_t at = 0; at < shift.size(); ++at)
      moved[panel.loops[at]] = Poly::variable(panel.loops[at]) + shift[at];
    return panel.model.substitute(moved).str() == access.str() ? std::optional(shift)
                                                               : std::nullopt;
  }
  shift.push_back(0);
  for (const int64_t step : {0, -1, 1, -2, 2}) {
    shift.back() = step;
    if (auto found = shiftBetween(panel, access, shift))
      return found;
    if (panel.loops.size() > 3)
      break;
  }
  return {};
}

class Packer {
public:
  /// `path` ends with `loop`, which is still as the rules left it.
  Packer(const Program &program, const Node &loop, const Path &path, const Pack &pack)
      : program_(program), loop_(loop), path_(path), pack_(pack), pieces_(piecesIn(loop)) {
    for (const Node *each : path)
      outer_.insert(each->name);
  }

  void applyTo(Node &result, int &buffersMade) {
    collectPanels();
    checkDependences();
    for (const Panel &panel : panels_)
      addBuffer(panel, result, pack_.array + "$panel#" + std::to_string(++buffersMade));
  }

private:
  [[noreturn]] void refuse(const std::string &why, const Location &where = {}) const {
    throw UserError("cannot pack " + ticked(identifierOf(pack_.array)) + " in " +
                        ticked(loop_.name) + ": " + why,
                    where);
  }

  void collectPanels() {
    for (const Placed &placed : pieces_)
      for (const Use &use : usesOf(placed.piece->statement))
        if (use.access.array == pack_.array)
          add(placed, use);
    if (panels_.empty())
      refuse("no access there fits");
  }

  void add(const Placed &placed, const Use &use) {
    const Names variables = use.access.variables();
    std::vector<std::string> loops;
    for (const Node *inner : placed.loops)
      if (variables.contains(inner->name))
        loops.push_back(inner->name);
    if (!pack_.loops.empty()) {
      if (!std::ranges::is_permutation(loops, pack_.loops))
        return;
      loops = pack_.loops;
    }
    if (std::ranges::count(placed.loops, Node::Cyclic, &Node::share) > 0)
      refuse("the copy would cover other processors' elements; pack inside the cyclic loop");
    if (use.access.str().find('{') != std::string::npos)
      refuse("a subscript depends on data", use.access.where);
    if (!use.isCertain && !use.access.isReachedAnyway)
      refuse("this access happens only under a condition", use.access.where);
    for (Panel &panel : panels_)
      if (std::ranges::is_permutation(panel.loops, loops))
        if (const auto shift = shiftBetween(panel, use.access)) {
          panel.members.push_back({&placed, use, *shift});
          return;
        }
    panels_.push_back({loops, use.access, {{&placed, use, Shift(loops.size())}}});
  }

  std::pair<const Panel *, const Member *> find(const Piece &piece, const Use &use) const {
    const std::string key = keyOf(piece, use.access.substitute(piece.counters));
    for (const Panel &panel : panels_)
      for (const Member &member : panel.members)
        if (keyOf(*member.placed->piece, member.use.access) == key)
          return {&panel, &member};
    return {};
  }

  /// Packed reads move to the top of the loop's body, and packed writes to its end.
  void checkDependences() {
    forEachPairIn(program_, loop_, path_,
                  [&](const Dependence &dependence, const Placed &source, const Placed &target,
                      const Set &pairs) {
                    if (dependence.first.access.array != pack_.array)
                      return;
                    const auto [early, first] = find(*source.piece, dependence.first);
                    const auto [late, second] = find(*target.piece, dependence.second);
                    bool isKept =
                        !dependence.first.isWrite ||
                        (!early &&
                         (!late || (dependence.second.isWrite && dependence.second.isCertain)));
                    if (early && early == late) {
                      Condition sameSlot;
                      for (size_t at = 0; at < early->loops.size(); ++at) {
                        const Poly slot = Poly::variable(early->loops[at]);
                        sameSlot = sameSlot &&
                                   equal(slot + first->shift[at], primed(slot) + second->shift[at]);
                      }
                      isKept = !dependence.first.isWrite || pairs.implies(sameSlot);
                      if (dependence.first.isWrite && dependence.first.isCertain &&
                          !dependence.second.isWrite)
                        markFed(*target.piece, second->use.access, pairs);
                    }
                    if (!isKept)
                      refuse("the copy of " + ticked(dependence.second.access.str()) +
                                 " would be out of date, because " + describe(dependence, program_),
                             dependence.second.access.where);
                  });
  }

  /// Records reads that find a value which the loop's body has stored, and so need no copy.
  void markFed(const Piece &piece, const Access &access, const Set &pairs) {
    const Names variables = piece.statement.scope.domain.variables();
    Names kept;
    for (const std::string &name : variables)
      kept.insert(primed(name));
    Set fed = pairs.keeping(kept);
    for (const std::string &name : variables)
      if (!isInvariant({name}))
        fed = fed.renamed(primed(name), name);
    const auto [entry, isNew] = fed_.emplace(keyOf(piece, access), fed);
    if (!isNew)
      entry->second = entry->second | fed;
  }

  /// The slots to fill first, or to write back.
  Set slotsOf(const Panel &panel, bool isOut) const {
    Set slots = Set::nothing();
    for (const Member &member : panel.members) {
      const Piece &piece = *member.placed->piece;
      if (member.use.isWrite && !std::ranges::includes(outer_, piece.cutAlong))
        refuse("a statement that writes it is split along a tile inside that loop");
      if (isOut ? !member.use.isWrite : member.use.isWrite && member.use.isCertain)
        continue;
      Set reached(member.use.domain && lanesRange());
      if (const auto fed = fed_.find(keyOf(piece, member.use.access));
          fed != fed_.end() && !member.use.isWrite)
        reached = reached - fed->second;
      std::vector<Poly> slot;
      slot.reserve(panel.loops.size());
      for (size_t at = 0; at < panel.loops.size(); ++at)
        slot.push_back(Poly::variable(panel.loops[at]) + member.shift[at]);
      slots = slots | footprintOf(slot, reached.condition(), outer_);
    }
    for (size_t at = 0; at < panel.loops.size(); ++at)
      slots = slots.renamed(cellName(at), panel.loops[at]);
    return slots;
  }

  /// The loops that copy a panel: by vectors, through a transpose, or one by one.
  Node copyLoops(const Panel &panel, const Statement &copy) const {
    Node inner = leafOf(Piece{.statement = copy, .origin = Piece::copied});
    std::vector<std::string> plain = panel.loops;
    const Node *last =
        panel.members[0].placed->loops.empty() ? nullptr : panel.members[0].placed->loops.back();
    if (last && last->kind == Node::Vector && !plain.empty() && plain.back() == last->name) {
      const auto along = std::ranges::find_if(
          plain, [&](const std::string &loop) { return isContiguousAlong(panel.model, loop); });
      if (isContiguousAlong(panel.model, last->name)) {
        inner = {.kind = Node::Vector, .name = last->name, .body = {inner}};
        plain.pop_back();
        const bool isExact = std::ranges::all_of(
            panel.members, [](const Member &member) { return member.shift.back() == 0; });
        if (isExact && outer_.contains(last->tile) && !last->descending) {
          inner.tile = last->tile;
          inner.size = last->size;
        }
      } else if (along != plain.end() && panel.model.type.hasVectors()) {
        inner = transposingLoops(std::move(inner), *along, last->name);
        plain.erase(along);
        plain.pop_back();
      }
    }
    for (auto name = plain.rbegin(); name != plain.rend(); ++name)
      inner = {.name = *name, .body = {inner}};
    return inner;
  }

  static Node transposingLoops(Node leaf, const std::string &along, const std::string &across) {
    const Poly lanes = Poly::variable(lanesName);
    const auto square = [](const std::string &name) { return name + "$square"; };
    std::vector<Node> tiles;
    for (const std::string &name : {along, across}) {
      tiles.push_back({.kind = Node::Tile, .name = square(name), .size = lanes});
      leaf.piece.tiled[square(name)] = Poly::variable(name);
      Condition &domain = leaf.piece.statement.scope.domain;
      domain = domain && insideTile(Poly::variable(name), tiles.back());
    }
    const Node columns{.kind = Node::Transposed,
                       .name = along,
                       .body = {leaf},
                       .size = lanes,
                       .tile = square(along)};
    const Node rows{.kind = Node::Jam,
                    .name = across,
                    .body = {columns},
                    .size = lanes,
                    .tile = square(across)};
    return tiles[1].around({tiles[0].around({rows})});
  }

  /// Narrow integers that are only ever widened are widened once, while they are copied.
  static Type panelType(const Panel &panel) {
    const Type &type = panel.model.type;
    const bool isRead =
        std::ranges::none_of(panel.members, [](const Member &each) { return each.use.isWrite; });
    const bool isCopiedPlainly =
        !panel.loops.empty() && isContiguousAlong(panel.model, panel.loops.back());
    return isRead && isCopiedPlainly && type.isInteger() && type.bytes < 4 ? Type::integer() : type;
  }

  void addBuffer(const Panel &panel, Node &result, const std::string &name) const {
    std::vector<Axis> axes;
    std::vector<Poly> slot;
    for (size_t at = 0; at < panel.loops.size(); ++at) {
      slot.push_back(Poly::variable(panel.loops[at]));
      std::vector<Evaluated> values;
      for (const Member &member : panel.members) {
        values.push_back({slot.back() + member.shift[at], member.use.domain && lanesRange()});
        for (const Node *tile : path_)
          if (tile->kind == Node::Tile && member.placed->piece->tiled.at(tile->name) !=
                                              panel.members[0].placed->piece->tiled.at(tile->name))
            refuse("the statements that use it are tiled differently");
      }
      axes.push_back(axisFor(values, slot.back(), *panel.members[0].placed->piece, path_));
    }
    const Buffer buffer = bufferOf(name, panelType(panel), axes);
    result.buffers.push_back(buffer);
    forEachPiece(result, [&](Piece &piece) {
      for (const Member &member : panel.members)
        if (member.placed->piece->statement.name == piece.statement.name) {
          std::vector<Poly> shifted = slot;
          for (size_t at = 0; at < slot.size(); ++at)
            shifted[at] += member.shift[at];
          redirect(piece.statement, member.use.access, elementOf(buffer, axes, shifted));
        }
    });

    const Access element = elementOf(buffer, axes, slot);
    Access model = panel.model;
    model.isReachedAnyway = true;
    for (const bool isOut : {false, true}) {
      const Set slots = slotsOf(panel, isOut);
      if (slots.isEmpty())
        continue;
      const Statement copy{.scope = {.domain = slots.condition()},
                           .target = isOut ? model : element,
                           .value =
                               isOut ? makeLoad(element) : makeCast(buffer.type, makeLoad(model))};
      Node loops = copyLoops(panel, copy);
      result.body.insert(isOut ? result.body.end() : result.body.begin(), std::move(loops));
    }
  }

  static void redirect(Statement &statement, const Access &from, const Access &to) {
    const std::string key = from.str();
    const auto replace = [&](const ExprPtr &node) {
      if (node->kind == Expr::Load && node->access.str() == key)
        return makeCast(from.type, makeLoad(to));
      const bool undoesWidening = from.type != to.type && node->kind == Expr::Cast &&
                                  node->type == to.type && node->operands[0]->type == from.type &&
                                  node->operands[0]->kind == Expr::Cast &&
                                  node->operands[0]->operands[0]->access.array == to.array;
      return undoesWidening ? node->operands[0]->operands[0] : node;
    };
    statement.predicate = mapNodes(statement.predicate, replace);
    statement.value = mapNodes(statement.value, replace);
    if (statement.target.str() == key)
      statement.target = to;
  }

  const Program &program_;
  const Node &loop_;
  const Path &path_;
  const Pack &pack_;
  std::vector<Placed> pieces_;
  Names outer_;
  std::vector<Panel> panels_;
  std::map<std::string, Set> fed_;
};

Node packBelow(const Program &program, const Node &node, Path &path, Names packed,
               int &buffersMade) {
  if (node.isLeaf())
    return node;
  for (const Pack &pack : node.packs) {
    if (node.isLanes())
      throw UserError("cannot pack inside " + ticked(node.name) +
                      ", which is vectorized or jammed");
    if (!packed.insert(pack.array).second)
      throw UserError(ticked(identifierOf(pack.array)) + " is packed twice");
  }
  Node result = node.around({});
  for (const Node &child : node.body) {
    path.push_back(&child);
    result.body.push_back(packBelow(program, child, path, packed, buffersMade));
    path.pop_back();
  }
  for (const Pack &pack : node.packs)
    Packer(program, node, path, pack).applyTo(result, buffersMade);
  return result;
}

} // namespace

Node withPacks(const Program &program, const Node &tree) {
  Path path;
  int buffersMade = 0;
  return packBelow(program, tree, path, {}, buffersMade);
}

} // namespace renest
