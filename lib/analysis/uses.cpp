#include "analysis/uses.h"

#include <algorithm>

namespace renest {
namespace {

class UseCollector {
public:
  std::vector<Use> uses;

  void read(const ExprPtr &expr, const Condition &domain, bool isCertain) {
    const auto &operands = expr->operands;
    if (expr->kind == Expr::Select) {
      read(operands[0], domain, isCertain);
      readIf(operands[0], true, operands[1], domain, isCertain);
      readIf(operands[0], false, operands[2], domain, isCertain);
    } else if (expr->kind == Expr::Binary && (expr->text == "&&" || expr->text == "||")) {
      read(operands[0], domain, isCertain);
      readIf(operands[0], expr->text == "&&", operands[1], domain, isCertain);
    } else if (expr->kind == Expr::Load) {
      add({expr->access, false, isCertain, domain});
    } else {
      forEachValue(expr->index, [&](const ExprPtr &value) { read(value, domain, false); });
      for (const ExprPtr &operand : operands)
        read(operand, domain, isCertain);
    }
  }

  void add(Use use) {
    for (const Poly &subscript : use.access.subscripts) {
      const bool isChosen = subscript.str().find("select(") != std::string::npos;
      forEachValue(subscript, [&](const ExprPtr &value) {
        read(value, use.domain, use.isCertain && !isChosen);
      });
    }
    const std::string key = (use.isWrite ? "=" : "") + use.access.str() + use.domain.str();
    const auto [entry, isNew] = positions_.emplace(key, uses.size());
    if (isNew)
      uses.push_back(std::move(use));
    else
      uses[entry->second].isCertain |= use.isCertain;
  }

private:
  void readIf(const ExprPtr &test, bool holds, const ExprPtr &expr, const Condition &domain,
              bool isCertain) {
    if (test->kind == Expr::Test && isAffine(test->test))
      read(expr, domain && (holds ? test->test : !test->test), isCertain);
    else
      read(expr, domain, false);
  }

  std::map<std::string, size_t> positions_;
};

Substitution primes(const Names &names) {
  Substitution values;
  for (const std::string &name : names)
    if (!isInvariant({name}))
      values[name] = Poly::variable(primed(name));
  return values;
}

} // namespace

std::vector<Use> usesOf(const Statement &statement) {
  UseCollector collector;
  const Condition &domain = statement.scope.domain;
  if (statement.predicate)
    collector.read(statement.predicate, domain, true);
  collector.read(statement.value, domain, !statement.predicate);
  collector.add({statement.target, true, !statement.predicate, domain});
  return std::move(collector.uses);
}

Statement mapAccesses(const Statement &statement,
                      const std::function<Access(const Access &)> &replace) {
  const auto mapLoad = [&](const ExprPtr &node) {
    return node->kind == Expr::Load ? makeLoad(replace(node->access)) : node;
  };
  Statement result = statement;
  result.predicate = mapNodes(statement.predicate, mapLoad);
  result.value = mapNodes(statement.value, mapLoad);
  result.target = mapNodes(makeLoad(statement.target), mapLoad)->access;
  return result;
}

void forEachNode(const Statement &statement, const std::function<void(const ExprPtr &)> &visit) {
  forEachNode(statement.predicate, visit);
  forEachNode(statement.value, visit);
  for (const Poly &subscript : statement.target.subscripts)
    forEachValue(subscript, [&](const ExprPtr &value) { forEachNode(value, visit); });
}

unsigned errnoValuesOf(const Statement &statement) {
  unsigned values = Expr::NoErrno;
  forEachNode(statement, [&](const ExprPtr &node) { values |= node->errnoValues; });
  return values;
}

int operationsIn(const Statement &statement) {
  int count = 0;
  forEachNode(statement, [&](const ExprPtr &node) {
    count += node->operands.empty() || node->kind == Expr::Cast ? 0 : 1;
  });
  return count;
}

std::vector<ExprPtr> conjunctsOf(const ExprPtr &predicate) {
  if (!predicate)
    return {};
  if (predicate->kind != Expr::Binary || predicate->text != "&&")
    return {predicate};
  std::vector<ExprPtr> tests = conjunctsOf(predicate->operands[0]);
  std::ranges::copy(conjunctsOf(predicate->operands[1]), std::back_inserter(tests));
  return tests;
}

ExprPtr conjunction(const std::vector<ExprPtr> &tests) {
  ExprPtr all;
  for (const ExprPtr &test : tests)
    all = all ? makeBinary("&&", all, test) : test;
  return all;
}

std::string primed(const std::string &name) { return name + "'"; }
Poly primed(const Poly &poly) { return poly.substitute(primes(poly.variables())); }
Condition primed(const Condition &condition) {
  return condition.substitute(primes(condition.variables()));
}

Condition sameElement(const Access &first, const Access &second) {
  if (first.array != second.array || first.field != second.field)
    return Condition::never();
  Condition same;
  if (first.cell && second.cell)
    for (size_t at = 0; at < first.cell->size(); ++at)
      same = same && equal((*first.cell)[at], primed((*second.cell)[at]));
  return same;
}

std::string cellName(size_t dimension) { return "$cell" + std::to_string(dimension); }

Set footprintOf(const std::vector<Poly> &cell, const Condition &domain, Names outer) {
  Condition reached = domain;
  for (size_t at = 0; at < cell.size(); ++at) {
    reached = reached && equal(Poly::variable(cellName(at)), cell[at]);
    outer.insert(cellName(at));
  }
  return Set(reached).keeping(outer);
}

std::vector<Condition> sourceOrder(const Region &region, size_t first, size_t second) {
  const std::vector<std::string> &a = region.statements[first].scope.loops;
  const std::vector<std::string> &b = region.statements[second].scope.loops;
  std::vector<Condition> ways;
  Condition same;
  for (size_t depth = 0; depth < std::min(a.size(), b.size()) && a[depth] == b[depth]; ++depth) {
    const Poly now = Poly::variable(a[depth]);
    const Poly later = primed(now);
    ways.push_back(same &&
                   (region.findLoop(a[depth])->descending ? below(later, now) : below(now, later)));
    same = same && equal(now, later);
  }
  ways.push_back(first < second ? same : Condition::never());
  return ways;
}

} // namespace renest
