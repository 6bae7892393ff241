// A region in normal form, with its dependences.
#pragma once

#include "analysis/strides.h"
#include "analysis/uses.h"

namespace renest {

/// Pairs of iterations that touch one element, one of them writing, in the source's order.
struct Dependence {
  size_t source = 0;
  size_t target = 0;
  Use first;
  Use second;
  /// Over the source's counters and the target's, primed, wherever both statements run.
  Condition relation;
  /// The loop that carries it in the source, if any.
  std::string carrier;
};

/// In a dependence between two calls, the array that stands for errno.
inline const std::string errnoName = "errno";

struct Program {
  /// Its domains are affine, its accesses have cells, and every Temporary has a copy for each
  /// iteration of the loops in `privateLoops`.
  Region region;
  std::map<std::string, std::vector<std::string>> privateLoops;
  /// The last assignments to counters that are read after the nest. They run after it.
  std::vector<Statement> finals;
  std::vector<Dependence> dependences;
};

/// `expanded` names the variables to privatize although they are read after the nest.
/// Throws Refusal, or UserError if one of those cannot be privatized.
Program analyse(Region region, const Names &expanded = {});

/// The conjuncts that a Set can hold.
Condition affinePart(const Condition &condition);
/// Visits every subscript, bound and assumption.
void forEachPoly(const Program &program, const std::function<void(const Poly &)> &visit);
/// The variables that those use.
Names integersOf(const Program &program);
/// All uses of one array.
std::vector<Use> usesOfArray(const Program &program, const std::string &array);
/// One subscript of each use.
std::vector<Evaluated> subscriptsOf(const std::vector<Use> &uses, size_t dimension);
/// "S1 writes `a[i]` before S2 reads `a[i - 1]`, across iterations of `i`"
std::string describe(const Dependence &dependence, const Program &program);

} // namespace renest
