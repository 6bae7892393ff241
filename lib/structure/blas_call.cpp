#include "structure/blas_call.h"

#include "analysis/reductions.h"
#include "structure/factors.h"

#include <algorithm>
#include <bit>

namespace renest {
namespace {

/// Whether the guard can compute it ahead of the loops: it cannot trap, or set errno.
bool isHarmless(const ExprPtr &scale) {
  bool holds = true;
  forEachNode(scale, [&](const ExprPtr &node) {
    holds &= node->kind == Expr::Literal || node->kind == Expr::Invariant ||
             (node->kind == Expr::Index && (node->index.asVariable() || node->index.constant())) ||
             (node->type.kind == Type::Float && node->errnoValues == Expr::NoErrno);
  });
  return holds;
}

class Matcher {
public:
  Matcher(const Statement &statement, const Names &loops, const Region &region)
      : loops_(loops), region_(region), domain_(statement.scope.domain), c_(statement.target) {}

  std::optional<BlasCall> match(const Reduction &sum) {
    if (!readFactors(sum) || !assignRoles() || !readBounds())
      return {};
    const auto a = operandOf(a_, m_, k_);
    const auto b = operandOf(b_, k_, n_);
    const auto c = operandOf(c_, m_, n_);
    if (!a || !b || !c)
      return {};
    call_.a = *a;
    call_.b = *b;
    call_.c = *c;
    return call_;
  }

private:
  bool readFactors(const Reduction &sum) {
    const Factors factors = factorsOf(sum.term);
    const auto isOperand = [&](const ExprPtr &factor) {
      return factor->kind == Expr::Load && factor->type == c_.type;
    };
    if ((sum.op != "+" && sum.op != "-") || factors.varying.size() != 2 ||
        !std::ranges::all_of(factors.varying, isOperand) || !isHarmless(factors.scale))
      return false;
    call_.alpha = sum.op == "-" ? negated(factors.scale, c_.type) : factors.scale;
    a_ = factors.varying[0]->access;
    b_ = factors.varying[1]->access;
    return true;
  }

  /// Each loop must index two of the three operands.
  bool assignRoles() {
    for (const std::string &loop : loops_) {
      const bool inA = a_.variables().contains(loop);
      const bool inB = b_.variables().contains(loop);
      std::string &role = inA && inB ? k_ : inA ? m_ : n_;
      if (!role.empty() || (!inA && !inB) || c_.variables().contains(loop) == (inA && inB))
        return false;
      role = loop;
    }
    // The matrix of a matrix-vector product is a, and the rows of c are contiguous.
    if (!n_.empty() && (m_.empty() || !isContiguous(c_, n_))) {
      std::swap(a_, b_);
      std::swap(m_, n_);
    }
    call_.routine = m_.empty()   ? BlasCall::Dot
                    : n_.empty() ? BlasCall::Gemv
                    : k_.empty() ? BlasCall::Ger
                                 : BlasCall::Gemm;
    return !k_.empty() || !n_.empty();
  }

  /// The loops must run through a box of a fixed size or, for syrk, through half of one.
  bool readBounds() {
    const Set all(domain_);
    const Set outer = all.without(loops_);
    Set box = outer;
    for (const std::string &loop : loops_) {
      Names others = loops_;
      others.erase(loop);
      const auto bounds = boundsOf(all.without(others), loop, outer);
      if (!bounds)
        return false;
      Poly &size = loop == m_ ? call_.m : loop == n_ ? call_.n : call_.k;
      size = bounds->upper - bounds->lower + 1;
      if (!isInvariant(size.variables()))
        return false;
      firsts_[loop] = bounds->lower;
      box = box & bounds->contain(Poly::variable(loop));
    }
    if (box.implies(all))
      return true;
    if (call_.routine != BlasCall::Gemm || call_.m != call_.n || firsts_[m_] != firsts_[n_] ||
        a_.substitute({{m_, Poly::variable(n_)}}).str() != b_.str())
      return false;
    call_.routine = BlasCall::Syrk;
    const Poly below = Poly::variable(m_) - Poly::variable(n_);
    call_.isLower = all.implies(atLeast(below, 0));
    const Set triangle = box & atLeast(call_.isLower ? below : -below, 0);
    return triangle.implies(all) && all.implies(triangle);
  }

  std::optional<Pitch> pitchOf(const Access &access, const std::string &loop) const {
    std::optional<Pitch> pitch;
    for (size_t dimension = 0; dimension < access.subscripts.size(); ++dimension) {
      const Poly &subscript = access.subscripts[dimension];
      if (!subscript.mentions(loop))
        continue;
      const auto slope = subscript.slope(loop);
      if (pitch || !slope || !isInvariant(slope->variables()) ||
          std::ranges::all_of(slope->terms(), [](const auto &term) { return term.second < 0; }))
        return {};
      pitch = {dimension, *slope};
    }
    const Array *array = region_.findArray(access.array);
    const bool isStrided = pitch && array != nullptr && array->origin != Array::Temporary &&
                           access.field.empty() &&
                           (array->layout == Array::Dense || pitch->dimension > 0);
    return isStrided ? pitch : std::nullopt;
  }

  bool isContiguous(const Access &access, const std::string &loop) const {
    const auto pitch = pitchOf(access, loop);
    return pitch && pitch->dimension + 1 == access.subscripts.size() && pitch->rows == 1;
  }

  const Poly &sizeOf(const std::string &loop) const {
    return loop == m_ ? call_.m : loop == n_ ? call_.n : call_.k;
  }

  std::optional<BlasOperand> operandOf(const Access &access, std::string row,
                                       std::string column) const {
    BlasOperand operand{access.substitute(firsts_)};
    if (row.empty() && column.empty())
      return operand;
    if (!row.empty() && !column.empty()) {
      operand.isTransposed = !isContiguous(access, column);
      if (operand.isTransposed)
        std::swap(row, column);
      if (!isContiguous(access, column))
        return {};
      operand.rowLength = sizeOf(column);
    }
    const auto pitch = pitchOf(access, row.empty() ? column : row);
    if (!pitch || (pitch->dimension + 1 == access.subscripts.size() &&
                   (pitch->rows - operand.rowLength).constant().value_or(0) < 0))
      return {};
    operand.pitch = *pitch;
    return operand;
  }

  const Names &loops_;
  const Region &region_;
  const Condition &domain_;
  Access a_;
  Access b_;
  Access c_;
  /// The loop in each role, if there is one.
  std::string m_;
  std::string n_;
  std::string k_;
  Substitution firsts_;
  BlasCall call_;
};

} // namespace

int64_t BlasCall::leastProducts() const {
  constexpr int64_t forDot = 48;
  // Compilers vectorize an outer product themselves.
  constexpr int64_t forGer = 8192;
  constexpr int64_t forOthers = 512;
  return routine == Dot ? forDot : routine == Ger ? forGer : forOthers;
}

std::optional<BlasCall> blasCallFor(const Statement &statement, const Names &loops,
                                    const Region &region) {
  const auto sum = reductionOf(statement);
  if (!sum || statement.predicate || statement.target.type.kind != Type::Float ||
      !isAffine(statement.scope.domain))
    return {};
  const auto call = Matcher(statement, loops, region).match(*sum);
  return call && !call->c.isTransposed ? call : std::nullopt;
}

Names blasLoopsOf(const Statement &statement, const Region &region) {
  const std::vector<std::string> &loops = statement.scope.loops;
  // The loops that stay go outside the call, which keeps the order of a sum only for its last loop.
  unsigned summed = 0;
  for (size_t at = 0; at < loops.size(); ++at)
    summed |= statement.target.variables().contains(loops[at]) ? 0 : 1U << at;
  const unsigned staying = summed - std::bit_floor(summed);
  for (int count = 3; count > 0; --count)
    for (unsigned choice = (1U << loops.size()) - 1; choice > 0; --choice) {
      if (std::popcount(choice) != count || (choice & staying) != 0)
        continue;
      Names chosen;
      for (size_t at = 0; at < loops.size(); ++at)
        if ((choice >> at & 1) != 0)
          chosen.insert(loops[at]);
      if (blasCallFor(statement, chosen, region))
        return chosen;
    }
  return {};
}

} // namespace renest
