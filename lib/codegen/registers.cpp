#include "codegen/registers.h"

#include "analysis/reductions.h"
#include "codegen/full_tiles.h"

#include <algorithm>

namespace renest {
namespace {

struct PlacedUse {
  Use use;
  Path loops;
};

Names declaredIn(const Node &loop) {
  Names names;
  const auto add = [&](const Node &node) {
    for (const Buffer &buffer : node.buffers)
      names.insert(buffer.name);
  };
  add(loop);
  forEachLoop(loop, add);
  return names;
}

class Promoter {
public:
  Promoter(const Node &loop, const Names &outer, const Set &known)
      : loop_(loop), outer_(outer), known_(known), local_(declaredIn(loop)) {
    for (const Placed &placed : piecesIn(loop))
      for (const Use &use : usesOf(placed.piece->statement))
        uses_.push_back({use, placed.loops});
    for (const std::string &name : outer)
      sameRun_ = sameRun_ && equal(Poly::variable(name), Poly::variable(primed(name)));
  }

  const std::vector<PlacedUse> &uses() const { return uses_; }

  /// The loops of lanes that index a store, if it can stay in registers.
  std::optional<Path> lanesFor(const PlacedUse &store, bool isBuffer) const {
    const Access &access = store.use.access;
    if (!store.use.isWrite || !access.cell || !access.isReachedAnyway ||
        local_.contains(access.array) || !access.type.hasVectors())
      return {};
    Names variables = access.variables();
    Path lanes;
    for (const Node *inner : store.loops)
      if (inner->isLanes() && variables.erase(inner->name) > 0)
        lanes.push_back(inner);
      else if (inner->kind == Node::Vector)
        return {};
    std::erase_if(variables, [&](const std::string &name) { return outer_.contains(name); });
    if (lanes.empty() || !isInvariant(variables))
      return {};
    Names iteration = outer_;
    iteration.insert(loop_.name);
    if (!isBuffer && !known_.implies(Set(store.use.domain).keeping(iteration)))
      return {};
    bool isRead = false;
    for (const PlacedUse &other : uses_) {
      if (other.use.access.array != access.array)
        continue;
      isRead |= !other.use.isWrite && other.use.access.str() == access.str();
      if (conflicts(store, lanes, other))
        return {};
    }
    return isRead ? std::optional(lanes) : std::nullopt;
  }

private:
  bool conflicts(const PlacedUse &store, const Path &lanes, const PlacedUse &other) const {
    const Access &access = store.use.access;
    // Registers are loaded and stored for all lanes, whether or not the statement runs.
    Condition inLanes;
    Condition otherLane = Condition::never();
    bool isSameRegister = other.use.access.str() == access.str();
    for (const Node *loop : lanes) {
      const Poly lane = Poly::variable(loop->name);
      inLanes = inLanes && Bounds{0, loop->size - 1}.contain(lane);
      otherLane = otherLane || !equal(lane, primed(lane));
      isSameRegister &= std::ranges::any_of(other.loops, [&](const Node *each) {
        return each->name == loop->name && each->kind == loop->kind && each->size == loop->size;
      });
    }
    if (other.use.access.str() == access.str() && !isSameRegister)
      return true;
    const Set meeting(inLanes && primed(other.use.domain && known_.condition()) && sameRun_ &&
                      sameElement(access, other.use.access));
    return !(meeting & known_ & (isSameRegister ? otherLane : Condition{})).isEmpty();
  }

  const Node &loop_;
  const Names &outer_;
  const Set &known_;
  Names local_;
  Condition sameRun_;
  std::vector<PlacedUse> uses_;
};

Node overLanes(const Path &lanes, const Statement &statement) {
  Node inner = leafOf(statement);
  for (auto loop = lanes.rbegin(); loop != lanes.rend(); ++loop)
    inner = {.kind = (*loop)->kind,
             .name = (*loop)->name,
             .body = {inner},
             .size = (*loop)->size,
             .tile = (*loop)->tile};
  return inner;
}

} // namespace

Poly vectorsIn(const Node &loop) {
  return loop.size.constant() ? Poly::quotient(loop.size, Poly::variable(lanesName))
                              : loop.size.substitute({{lanesName, 1}});
}

Promotion promote(Node &loop, const Names &outer, const Set &known, const Region &region) {
  Promotion promotion;
  std::map<std::string, Access> replacements;
  const Node original = loop;
  const Promoter promoter(original, outer, known);
  for (const PlacedUse &store : promoter.uses()) {
    const Access &access = store.use.access;
    const Array *array = region.findArray(access.array);
    const bool isBuffer = array == nullptr || array->origin == Array::Temporary;
    const auto lanes =
        replacements.contains(access.str()) ? std::nullopt : promoter.lanesFor(store, isBuffer);
    if (!lanes)
      continue;
    Buffer buffer{access.array + access.field + (isBuffer ? "$held" : "$sum") + "#" +
                      std::to_string(outer.size() * 100 + replacements.size()),
                  access.type};
    Access element{.array = buffer.name, .type = access.type, .isReachedAnyway = true};
    for (const Node *each : *lanes) {
      const bool isVector = each->kind == Node::Vector;
      buffer.holdsVectors |= isVector;
      if (isVector && vectorsIn(*each) == 1)
        continue;
      buffer.extents.push_back(isVector ? vectorsIn(*each) : each->size);
      element.subscripts.push_back(
          Poly::variable(isVector ? vectorNumberOf(each->name) : each->name));
    }
    promotion.registers.push_back(buffer);
    promotion.before.body.push_back(
        overLanes(*lanes, {.target = element, .value = makeLoad(access)}));
    promotion.after.body.push_back(
        overLanes(*lanes, {.target = access, .value = makeLoad(element)}));
    replacements.emplace(access.str(), element);
  }
  if (!replacements.empty())
    forEachPiece(loop, [&](Piece &piece) {
      piece.statement = mapAccesses(piece.statement, [&](const Access &access) {
        const auto found = replacements.find(access.str());
        return found == replacements.end() ? access : found->second;
      });
    });
  return promotion;
}

void holdInVectors(Node &loop) {
  for (Buffer &buffer : loop.buffers) {
    bool fits = loop.kind != Node::Vector && buffer.capacity == 0 && buffer.home == Buffer::Stack &&
                !buffer.extents.empty() && buffer.type.hasVectors();
    Poly count;
    for (const Placed &placed : piecesIn(loop))
      for (const Use &use : usesOf(placed.piece->statement))
        if (fits && use.access.array == buffer.name) {
          const Node *lanes = placed.loops.empty() ? nullptr : placed.loops.back();
          const std::vector<Poly> &subscripts = use.access.subscripts;
          fits = lanes != nullptr && lanes->kind == Node::Vector &&
                 lanes->size == buffer.extents.back() &&
                 subscripts.back().asVariable() == lanes->name &&
                 std::ranges::count_if(
                     subscripts, [&](const Poly &each) { return each.mentions(lanes->name); }) == 1;
          count = fits ? vectorsIn(*lanes) : 0;
        }
    if (!fits || count == 0)
      continue;
    buffer.holdsVectors = true;
    buffer.extents.back() = count;
    if (count == 1)
      buffer.extents.pop_back();
    forEachPiece(loop, [&](Piece &piece) {
      piece.statement = mapAccesses(piece.statement, [&](Access access) {
        if (access.array != buffer.name)
          return access;
        access.cell.reset();
        access.subscripts.back() = Poly::variable(vectorNumberOf(access.subscripts.back().str()));
        access.subscripts.resize(buffer.extents.size());
        return access;
      });
    });
  }
  std::ranges::for_each(loop.body, holdInVectors);
}

Promotion splitReductions(Node &loop, const Set &known) {
  Promotion promotion;
  const Names local = declaredIn(loop);
  const Node lanes{.kind = Node::Vector,
                   .name = laneNameOf(loop.name),
                   .size = Poly::variable(lanesName),
                   .tile = loop.name};
  std::map<std::string, int> users;
  for (const Placed &placed : piecesIn(loop)) {
    Names arrays;
    for (const Use &use : usesOf(placed.piece->statement))
      arrays.insert(use.access.array);
    for (const std::string &array : arrays)
      ++users[array];
  }
  forEachPiece(loop, [&](Piece &piece) {
    Statement &statement = piece.statement;
    const Access total = statement.target;
    const auto reduction = exactReductionOf(statement);
    if (!reduction || local.contains(total.array) || users[total.array] > 1 ||
        total.variables().contains(loop.name) ||
        !(known & Bounds{0, lanes.size - 1}.contain(Poly::variable(lanes.name)))
             .implies(statement.scope.domain))
      return;
    const Access part{.array = total.array + total.field + "$parts",
                      .type = reduction->partType(),
                      .isReachedAnyway = true};
    promotion.registers.push_back({.name = part.array, .type = part.type, .holdsVectors = true});
    promotion.before.body.push_back(
        overLanes({&lanes}, {.target = part, .value = reduction->start(total)}));
    promotion.after.body.push_back(
        overLanes({&lanes}, {.target = total, .value = reduction->merge(total, part)}));
    statement.predicate = nullptr;
    statement.target = part;
    statement.value = reduction->step(part);
  });
  return promotion;
}

} // namespace renest
