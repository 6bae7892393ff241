#include "plan/kernel.h"

#include "analysis/legality.h"
#include "analysis/reductions.h"

#include <algorithm>

namespace renest {
namespace {

constexpr int64_t typicalSize = 1000;
constexpr int64_t typicalLanes = 4;

/// A clamped subscript, as it is away from the edges.
Poly unclamped(const Poly &poly) {
  return poly.mapAtoms([](const AtomPtr &atom) {
    const auto choice = choiceOf(*atom);
    if (!choice || isInvariant(atom->variables))
      return Poly({atom}, 1);
    return unclamped(isInvariant(choice->then.variables()) ? choice->otherwise : choice->then);
  });
}

/// The domain, with the sizes that this build fixes.
Condition typicalDomain(const Program &program, const Piece &piece) {
  Substitution hints = {{lanesName, typicalLanes}};
  for (const Invariant &invariant : program.region.invariants)
    if (invariant.hint)
      hints[invariant.name] = *invariant.hint;
  return piece.statement.scope.domain.substitute(hints);
}

std::map<std::string, int64_t> tripsOf(const Program &program, const Placed &placed) {
  const Condition domain = typicalDomain(program, *placed.piece);
  Set pairs(domain && primed(domain));
  std::map<std::string, int64_t> trips;
  for (const Node *loop : placed.loops) {
    if (loop->kind == Node::Tile)
      continue;
    const Poly gap = primed(Poly::variable(loop->name)) - Poly::variable(loop->name);
    trips[loop->name] = std::min(pairs.maxOf(gap).value_or(typicalSize) + 1, typicalSize);
    pairs = pairs & equal(gap, 0);
  }
  return trips;
}

double productOf(const std::map<std::string, int64_t> &trips) {
  double volume = 1;
  for (const auto &entry : trips)
    volume *= static_cast<double>(entry.second);
  return volume;
}

void addOperand(Kernel &kernel, const Program &program, const Use &use, const Piece &piece) {
  const auto privateLoops = program.privateLoops.find(use.access.array);
  const bool isTemporary = privateLoops != program.privateLoops.end();
  const Operand fresh{.access = use.access, .isTemporary = isTemporary};
  if (isTemporary && use.access.subscripts.empty() &&
      privateLoops->second.size() == piece.counters.size())
    return;
  auto found = std::ranges::find(kernel.operands, use.access.str(),
                                 [](const Operand &each) { return each.access.str(); });
  if (found == kernel.operands.end())
    found = kernel.operands.insert(found, fresh);
  (use.isWrite ? found->isWritten : found->isRead) = true;
  found->isPackable &= !isTemporary && (use.isCertain || use.access.isReachedAnyway) &&
                       use.access.str().find('{') == std::string::npos;
  for (const Poly &subscript : use.access.subscripts)
    for (const std::string &loop : kernel.loops)
      if (!subscript.slope(loop) && unclamped(subscript).slope(loop))
        kernel.clamped.insert(loop);
  kernel.hasConditionalStore |= use.isWrite && !use.isCertain && !isTemporary;
}

void addOperations(Kernel &kernel, const Statement &statement) {
  kernel.operations += operationsIn(statement);
  kernel.elementBytes = std::max(kernel.elementBytes, statement.target.type.bytes);
  forEachNode(statement, [&](const ExprPtr &node) {
    if (node->kind == Expr::Binary || node->kind == Expr::Load)
      kernel.elementBytes = std::max(kernel.elementBytes, node->type.bytes);
    kernel.hasArithmetic |= node->kind == Expr::Binary && node->type.kind != Type::Bool;
    kernel.isFloating |= node->type.kind == Type::Float;
    kernel.hasOpaqueValues |= node->type.kind == Type::Opaque;
    kernel.hasDivision |= node->kind == Expr::Binary && node->text == "/";
    const bool isRoot = node->text.starts_with("__builtin_sqrt");
    kernel.hasSquareRoot |= isRoot;
    kernel.hasLibraryCall |= node->kind == Expr::Call && !isRoot && !isFloatExtreme(*node) &&
                             node->text.find("abs") == std::string::npos;
    if (node->kind == Expr::Test)
      (isAffine(node->test) ? kernel.bordered : kernel.irregular).merge(node->test.variables());
  });
}

/// A test that reads what the source reads only after another test is made lane by lane.
void addGuardedTests(Kernel &kernel, const Statement &statement) {
  if (statement.predicate)
    forEachNode(statement.predicate, [&](const ExprPtr &node) {
      if (node->kind == Expr::Load && !node->access.isReachedAnyway &&
          conjunctsOf(statement.predicate).size() > 1)
        kernel.guarded.merge(node->access.variables());
    });
}

void addBorders(Kernel &kernel, const Condition &domain) {
  for (const Condition &test : domain.conjuncts()) {
    std::vector<std::string> mentioned;
    for (const std::string &loop : kernel.loops)
      if (test.mentionsAny({loop}))
        mentioned.push_back(loop);
    if (test.kind == Condition::AtLeastZero && !mentioned.empty())
      mentioned.pop_back();
    kernel.bordered.insert(mentioned.begin(), mentioned.end());
  }
}

bool isOrderedSum(const Kernel &kernel, const Statement &statement) {
  return !statement.target.type.isInteger() && !exactReductionOf(statement) &&
         std::ranges::any_of(kernel.operands, [&](const Operand &each) {
           return each.access.str() == statement.target.str() &&
                  !each.dependsOn(kernel.innermost());
         });
}

/// Of two loops that slide along one row, that which runs to a size that the other's end falls
/// short by, or to the same size as another such loop, is a filter's side.
void shortenWindows(Kernel &kernel) {
  constexpr int64_t typicalWindow = 3;
  std::map<std::string, Poly> ends;
  for (const std::string &loop : kernel.loops)
    for (const Condition &test : kernel.domain.conjuncts())
      if (const auto end = upperBoundIn(test, loop); end && isInvariant(end->variables()))
        ends.emplace(loop, *end + 1);
  std::map<std::string, std::string> partners;
  for (const Operand &operand : kernel.operands)
    for (const auto &a : ends)
      for (const auto &b : ends)
        if (a.first != b.first && operand.movesAlike(a.first, b.first))
          partners[a.first] = b.first;
  const auto isSquare = [&](const std::string &loop) {
    return std::ranges::any_of(partners, [&](const auto &other) {
      return other.first != loop && ends.at(other.first) == ends.at(loop);
    });
  };
  for (const auto &[loop, partner] : partners)
    if (const auto size = ends.at(loop).asVariable();
        size && !kernel.reductions.contains(loop) &&
        (ends.at(partner).slope(*size) == Poly(-1) || (isSquare(loop) && !isSquare(partner))))
      kernel.trips[loop] = std::min(kernel.trips.at(loop), typicalWindow);
}

void addChains(Kernel &kernel, const Program &program, const Node &innermost) {
  forEachPairIn(program, innermost, {},
                [&](const Dependence &dependence, const Placed &source, const Placed &target,
                    const Set &pairs) {
                  if (!source.loops.empty() || !target.loops.empty() || dependence.carrier.empty())
                    return;
                  for (const std::string &loop : kernel.loops) {
                    if (kernel.chains.contains(loop) ||
                        !source.piece->counters.at(dependence.carrier).mentions(loop))
                      continue;
                    Condition othersEqual;
                    for (const std::string &other : kernel.loops)
                      if (other != loop)
                        othersEqual = othersEqual &&
                                      equal(Poly::variable(other), Poly::variable(primed(other)));
                    const bool isBackward =
                        dependence.source > dependence.target ||
                        (dependence.source == dependence.target && dependence.first.isWrite);
                    if (isBackward && !(pairs & othersEqual).isEmpty())
                      kernel.chains.insert(loop);
                  }
                });
}

void addCarried(Kernel &kernel, const Program &program, const Node &innermost) {
  for (const Node &child : innermost.body)
    for (const Dependence &dependence : program.dependences)
      if (child.isLeaf() && !dependence.carrier.empty() &&
          (dependence.source == child.piece.origin || dependence.target == child.piece.origin) &&
          dependence.first.access.str() != dependence.second.access.str())
        kernel.carried.merge(child.piece.counters.at(dependence.carrier).variables());
}

} // namespace

Stride Operand::strideAlong(const std::string &loop) const {
  if (isTemporary) {
    const auto mentions = [&](const Poly &each) { return each.mentions(loop); };
    return access.cell && std::ranges::none_of(*access.cell, mentions) ? Stride::None
                                                                       : Stride::Unit;
  }
  if (!access.variables().contains(loop))
    return Stride::None;
  for (const Poly &subscript : access.subscripts) {
    const bool isLast = &subscript == &access.subscripts.back();
    const auto slope = unclamped(subscript).slope(loop);
    if (isLast ? slope != Poly(1) && slope != Poly(-1) : subscript.mentions(loop))
      return Stride::Other;
  }
  return access.field.empty() ? Stride::Unit : Stride::Other;
}

bool Operand::jumpsAlong(const std::string &loop) const {
  constexpr int64_t near = 4;
  if (strideAlong(loop) != Stride::Other)
    return false;
  const auto step = access.subscripts.back().slope(loop).value_or(0).constant();
  return !step || std::abs(*step) > near ||
         std::any_of(access.subscripts.begin(), access.subscripts.end() - 1,
                     [&](const Poly &each) { return each.mentions(loop); });
}

bool Operand::movesAlike(const std::string &a, const std::string &b) const {
  return dependsOn(a) && std::ranges::all_of(access.subscripts, [&](const Poly &subscript) {
           const auto first = unclamped(subscript).slope(a);
           const auto second = unclamped(subscript).slope(b);
           return first && second && (*first == *second || *first == -*second);
         });
}

Kernel::Kernel(const Draft &draft, const std::string &piece) : name(piece) {
  const Program &program = draft.program();
  const Placed placed = draft.find(piece);
  domain = placed.piece->statement.scope.domain;
  trips = tripsOf(program, placed);
  volume = productOf(trips);
  for (const Node *loop : placed.loops)
    if (loop->kind != Node::Tile)
      loops.push_back(loop->name);
  for (const Node &child : placed.loops.back()->body) {
    if (!child.isLeaf())
      continue;
    const Statement &statement = child.piece.statement;
    pieces.push_back(statement.name);
    addOperations(*this, statement);
    addGuardedTests(*this, statement);
    addBorders(*this, statement.scope.domain);
    for (const Use &use : usesOf(statement))
      addOperand(*this, program, use, child.piece);
  }
  for (const std::string &loop : loops) {
    const auto dependsOnIt = [&](const Operand &each) { return each.dependsOn(loop); };
    const auto accumulates = [&](const Operand &each) {
      return each.isRead && each.isWritten && !each.dependsOn(loop);
    };
    if (std::ranges::any_of(operands, dependsOnIt) && std::ranges::any_of(operands, accumulates))
      reductions.insert(loop);
  }
  for (const Node &child : placed.loops.back()->body)
    if (child.isLeaf())
      hasOrderedSum |= isOrderedSum(*this, child.piece.statement);
  shortenWindows(*this);
  addChains(*this, program, *placed.loops.back());
  addCarried(*this, program, *placed.loops.back());
  // In C, what is only copied could be a struct in another build, and vectors would not compile.
  for (const Operand &operand : operands)
    if (const Array *array = program.region.findArray(operand.access.array);
        array->isRetypable && !program.region.dialect.isCxx)
      hasOpaqueValues |= !hasArithmetic;
}

size_t Kernel::depthOf(const std::string &loop) const {
  return std::ranges::find(loops, loop) - loops.begin();
}

double volumeOf(const Program &program, const Placed &placed) {
  return productOf(tripsOf(program, placed));
}

} // namespace renest
