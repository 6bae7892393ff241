#include "codegen/full_tiles.h"

#include "analysis/legality.h"
#include "codegen/registers.h"

#include <algorithm>
#include <bit>

namespace renest {
namespace {

/// The outcomes that make a subscript a plain function of the lanes: a clamp that does not clamp.
void collectChoices(const Poly &poly, const Names &lanes, std::vector<Condition> &choices) {
  for (const auto &[monomial, coefficient] : poly.terms())
    for (const AtomPtr &atom : monomial)
      if (const auto choice = choiceOf(*atom); choice && choice->test.mentionsAny(lanes)) {
        const bool isFirst = choice->then.mentionsAny(lanes);
        choices.push_back(isFirst ? choice->test : !choice->test);
        collectChoices(isFirst ? choice->then : choice->otherwise, lanes, choices);
      }
}

std::vector<Condition> choicesIn(const Statement &statement, const Names &lanes) {
  std::vector<Condition> choices;
  for (const Poly &subscript : statement.target.subscripts)
    collectChoices(subscript, lanes, choices);
  forEachNode(statement, [&](const ExprPtr &node) {
    for (const Poly &subscript : node->access.subscripts)
      collectChoices(subscript, lanes, choices);
    if (node->kind == Expr::Select && node->operands[0]->kind == Expr::Test) {
      const Condition &test = node->operands[0]->test;
      const bool isFirst = node->operands[1]->str().size() >= node->operands[2]->str().size();
      choices.push_back(isFirst ? test : !test);
    }
    if (node->kind == Expr::Test) {
      choices.push_back(node->test);
      choices.push_back(!node->test);
    }
  });
  std::erase_if(choices,
                [&](const Condition &each) { return !isAffine(each) || !each.mentionsAny(lanes); });
  return choices;
}

Names lanesOf(const Path &loops) {
  Names names;
  for (const Node *loop : loops)
    if (loop->isLanes())
      names.insert(loop->name);
  return names;
}

/// Whether the lanes that run change from one iteration of `loop` to the next.
bool shapesTiles(const Node &loop) {
  if (loop.kind == Node::Tile)
    return std::ranges::any_of(loop.body, shapesTiles);
  if (loop.kind != Node::Plain)
    return false;
  for (const Placed &placed : piecesIn(loop)) {
    const Names lanes = lanesOf(placed.loops);
    std::vector<Condition> tests = placed.piece->statement.scope.domain.conjuncts();
    std::ranges::copy(choicesIn(placed.piece->statement, lanes), std::back_inserter(tests));
    for (const Condition &test : tests)
      if (test.mentionsAny(lanes) && test.mentionsAny({loop.name}))
        return true;
  }
  return false;
}

/// A statement in lanes: `always` is what does not depend on them, with their full range.
struct Candidate {
  Statement *statement;
  Names lanes;
  Condition always;
  std::vector<Condition> tests;
};

class Separator {
public:
  Separator(const Names &outer, const Set &known) : outer_(outer), where_(known) {}

  /// Makes the loops of lanes count from 0.
  void collect(Node &node, Names lanes, Condition box, bool slides) {
    if (node.isLanes()) {
      const std::string name = laneNameOf(node.name);
      const Poly lane = Poly::variable(name);
      const std::string &first = slides ? node.name : node.tile;
      substitute(node, {{node.name, first.empty() ? lane : Poly::variable(first) + lane}});
      box = box && Bounds{0, (slides ? Poly::variable(lanesName) : node.size) - 1}.contain(lane);
      lanes.insert(name);
      if (!slides)
        node.name = name;
    }
    if (node.isLeaf() && !lanes.empty()) {
      Candidate candidate{&node.piece.statement, lanes, box};
      for (const Condition &test : candidate.statement->scope.domain.conjuncts())
        if (test.mentionsAny(lanes))
          candidate.tests.push_back(test);
        else
          candidate.always = candidate.always && test;
      candidates_.emplace(operationsIn(*candidate.statement), candidate);
    }
    for (Node &child : node.body)
      collect(child, lanes, box, false);
  }

  /// The statements that do most work run in all lanes; those that then cannot, in none.
  std::optional<Set> separate() {
    bool isAnyFull = false;
    for (auto &[work, candidate] : candidates_) {
      Statement &statement = *candidate.statement;
      if (narrow(candidate, candidate.tests)) {
        isAnyFull = true;
        statement.scope.domain = candidate.always;
        continue;
      }
      where_ = where_ - Set(statement.scope.domain && candidate.always).keeping(outer_);
      statement.scope.domain = Condition::never();
    }
    if (!isAnyFull || where_.isEmpty())
      return {};
    for (auto &[work, candidate] : candidates_)
      if (!candidate.statement->scope.domain.isFalse())
        resolveChoices(candidate);
    return where_;
  }

private:
  /// Keeps to where the tests hold in every lane, unless the statement would then never run.
  bool narrow(const Candidate &candidate, const std::vector<Condition> &tests) {
    const Set always = Set(candidate.always) & where_.hull();
    const Set active = always.keeping(outer_);
    Set full = active;
    for (const Condition &test : tests)
      if (const Set broken = always & !test; !broken.isEmpty())
        full = full - broken.keeping(outer_);
    if ((full & where_ & main_.value_or(active)).isEmpty())
      return false;
    if (!main_)
      main_ = active;
    where_ = where_ & full.given(active);
    return true;
  }

  void resolveChoices(const Candidate &candidate) {
    Statement &statement = *candidate.statement;
    Names seen;
    for (const Condition &choice : choicesIn(statement, candidate.lanes))
      if (seen.insert(choice.str()).second)
        narrow(candidate, choice.conjuncts());
    const Set known = where_ & candidate.always;
    statement.predicate = simplified(statement.predicate, known);
    statement.target = simplified(statement.target, known);
    statement.value = simplified(statement.value, known);
  }

  const Names &outer_;
  Set where_;
  /// Where the statement that does most work runs.
  std::optional<Set> main_;
  std::multimap<int, Candidate, std::greater<>> candidates_;
};

} // namespace

void markPartialResults(Node &node) {
  for (Node &child : node.body) {
    markPartialResults(child);
    if (child.kind != Node::Vector || child.size != 0 || node.kind != Node::Plain ||
        node.body.size() != 1)
      continue;
    const auto accumulates = [&](const Node &leaf) {
      const Access &target = leaf.piece.statement.target;
      return target.subscripts.size() == 1 && target.subscripts[0].asVariable() == child.name;
    };
    const Poly lane = Poly::variable(child.name);
    const Set lanes = iterationsOf(child, {});
    const int64_t last = lanes.maxOf(lane).value_or(-1);
    if (last < 1 || !lanes.implies(atLeast(lane, 0)) || !std::has_single_bit(uint64_t(last + 1)) ||
        std::ranges::none_of(child.body, accumulates))
      continue;
    child.size = last + 1;
    if (!child.isRegisterTile())
      child.size = 0;
  }
}

bool separatesTiles(const Node &loop, const Names &outer) {
  bool hasLanes = false;
  bool areTilesKnown = true;
  bool isOwnTile = false;
  forEachLoop(loop, [&](const Node &inner) {
    if (!inner.isLanes())
      return;
    hasLanes = true;
    isOwnTile |= inner.tile == loop.name;
    areTilesKnown &=
        inner.isRegisterTile() && (inner.tile == loop.name || outer.contains(inner.tile) ||
                                   (inner.tile.empty() && inner.name == loop.body[0].name));
  });
  const bool defers =
      (isOwnTile || loop.kind == Node::Tile) && std::ranges::any_of(loop.body, shapesTiles);
  return !loop.isLanes() && hasLanes && areTilesKnown && !defers;
}

std::optional<FullTiles> fullTilesOf(const Node &loop, const Names &outer, const Set &known,
                                     bool slides) {
  Node full = loop;
  Separator separator(outer, known);
  separator.collect(full, {}, {}, slides);
  const auto where = separator.separate();
  if (!where)
    return {};
  full = filtered(full, [](const Piece &piece) { return !piece.statement.scope.domain.isFalse(); });
  holdInVectors(full);
  return FullTiles{*where, std::move(full)};
}

} // namespace renest
