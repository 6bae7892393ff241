// Turns a draft's contexts into domains and predicates, now that every loop is counted.
#include "frontend/builder/draft.h"

#include <algorithm>
#include <ranges>

namespace renest::builder {
namespace {

bool dividesByCounter(const Poly &poly) {
  for (const auto &[monomial, coefficient] : poly.terms())
    for (const AtomPtr &atom : monomial) {
      const bool divides = atom->kind == Atom::Quotient || atom->kind == Atom::Remainder;
      if ((divides && varies(atom->operands[1].variables())) ||
          std::ranges::any_of(atom->operands, dividesByCounter))
        return true;
    }
  return false;
}

/// Whether the test may be evaluated earlier than the original does, or turned into bounds.
bool isHarmless(const Condition &test) {
  return allPolys(
      test, [](const Poly &poly) { return !hasLargeCoefficient(poly) && !dividesByCounter(poly); });
}

class Finisher {
public:
  Finisher(const Draft &draft, Lessons &lessons) : draft_(draft), lessons_(lessons) {
    for (const auto &[placeholder, formula] : std::views::reverse(draft.formulas))
      formulas_[placeholder] = formula.substitute(formulas_);
    for (const DraftInvariant &each : draft.invariants) {
      invariants_.insert(each.invariant.name);
      if (each.invariant.type.kind == Type::Unsigned)
        nonNegative_.insert(each.invariant.name);
    }
    for (const DraftLoop &each : draft.loops) {
      bounds_[each.loop.name] = each.bounds.substitute(formulas_);
      for (const Condition &bound : bounds_[each.loop.name].conjuncts())
        if (bound.kind == Condition::AtLeastZero &&
            isNonNegative(Poly::variable(each.loop.name) - bound.poly))
          nonNegative_.insert(each.loop.name);
    }
  }

  Region run() {
    for (const DraftStatement &each : draft_.statements)
      addStatement(each);
    for (const DraftAssumption &each : draft_.assumptions)
      addAssumption(each);
    for (const DraftLoop &each : draft_.loops)
      checkBounds(each.loop, each.id);
    tidy(region_, draft_, [&](const Context &context) { return scopeOf(context, Exact); });
    return region_;
  }

private:
  /// Which tests go in the domain: those on counters, all that cost nothing, or all.
  enum Tests : uint8_t { OnCounters, Free, Exact };

  bool isNonNegative(const Poly &poly) const {
    const auto atomIs = [&](const AtomPtr &atom) {
      const auto operandIs = [&](const Poly &operand) { return isNonNegative(operand); };
      if (atom->operands.empty())
        return nonNegative_.contains(atom->key);
      return atom->kind == Atom::Max ? std::ranges::any_of(atom->operands, operandIs)
                                     : std::ranges::all_of(atom->operands, operandIs);
    };
    return std::ranges::all_of(poly.terms(), [&](const auto &term) {
      return term.second > 0 && std::ranges::all_of(term.first, atomIs);
    });
  }

  /// Without the parts that follow from the ranges of counters and invariants.
  Condition simplified(const Condition &condition) const {
    if (condition.kind == Condition::And || condition.kind == Condition::Or) {
      Condition result{.kind = condition.kind};
      for (const Condition &operand : condition.operands)
        result = condition.kind == Condition::And ? result && simplified(operand)
                                                  : result || simplified(operand);
      return result;
    }
    if (condition.kind != Condition::AtLeastZero)
      return condition;
    const int64_t constant = condition.poly.constantTerm();
    const auto limited = (constant - condition.poly).asVariable();
    const auto raised = (condition.poly - constant).asVariable();
    if (isNonNegative(condition.poly) ||
        (limited && invariants_.contains(*limited) && constant >= INT32_MAX) ||
        (raised && invariants_.contains(*raised) && constant > INT32_MAX))
      return {};
    return condition;
  }

  void checkKnown(const Names &names, const std::vector<std::string> &loops,
                  const Location &where) const {
    for (const std::string &name : names)
      if (name[0] == Draft::Placeholder) {
        const Unknown &unknown = draft_.unknowns.at(name);
        if (unknown.refusal)
          throw Refusal(*unknown.refusal);
        learn(lessons_.stored, unknown.slot);
      }
    for (const std::string &name : names)
      if (name[0] != Draft::Fixed && std::ranges::find(loops, name) == loops.end())
        throw Refusal("the loop's condition does more than compare `" +
                          draft_.identifiers.at(name) + "` with a bound",
                      where);
  }

  void checkBounds(const Loop &loop, int id) const {
    const Condition &bounds = bounds_.at(loop.name);
    const std::string subject = "the bounds of `" + draft_.identifiers.at(loop.name) + "` ";
    if (!allPolys(bounds, [](const Poly &poly) { return !hasData(poly); }))
      throw Refusal(subject + "depend on data", loop.where);
    if (!allPolys(bounds, [](const Poly &poly) { return isAffine(poly, varies); })) {
      learn(lessons_.countedFromZero, id);
      throw Refusal(subject +
                        "multiply or divide an outer counter by something that is not a constant",
                    loop.where);
    }
    if (!isHarmless(bounds))
      throw Refusal(subject + "have a constant that is too large", loop.where);
  }

  Scope scopeOf(const Context &context, Tests wanted, const Location &where = {},
                ExprPtr *predicate = nullptr) {
    Scope scope;
    const auto enter = [&](size_t depth) {
      while (scope.loops.size() < depth) {
        scope.loops.push_back(context.loops[scope.loops.size()]);
        scope.domain = scope.domain && bounds_.at(scope.loops.back());
      }
    };
    for (const Branch &branch : context.path) {
      enter(branch.depth);
      for (const ExprPtr &part : conjunctsOf(branch.test)) {
        const ExprPtr test = substitute(part, formulas_);
        const auto form = testForm(test);
        const bool isWanted =
            form &&
            (wanted == Exact ||
             (isHarmless(form->test) && (varies(form->test.variables()) ||
                                         (wanted == Free && simplified(form->provided).isTrue()))));
        if (isWanted) {
          assume(scope, form->provided, "a value in a test does not wrap around", where);
          scope.domain = scope.domain && form->test;
        } else if (wanted == Exact) {
          throw Refusal("a pointer is followed only under a test on data");
        } else if (predicate) {
          *predicate = *predicate ? both(*predicate, test) : test;
        }
      }
    }
    enter(context.loops.size());
    checkKnown(scope.domain.variables(), scope.loops, where);
    return scope;
  }

  void assume(const Scope &scope, const Condition &condition, const std::string &meaning,
              const Location &where) {
    const std::string domain = scope.domain.str();
    for (const Condition &part : simplified(condition).conjuncts()) {
      checkKnown(scope.domain.variables(), scope.loops, where);
      checkKnown(part.variables(), scope.loops, where);
      if (!allPolys(part, [](const Poly &poly) { return !hasData(poly); }))
        throw Refusal("it depends on data whether " + meaning, where);
      const std::string text = part.str();
      const bool isImplied =
          std::ranges::any_of(scope.domain.conjuncts(), [&](const Condition &known) {
            const bool areBounds = known.kind == Condition::AtLeastZero && part.kind == known.kind;
            return areBounds ? simplified(atLeast(part.poly, known.poly)).isTrue()
                             : known.str() == text;
          });
      if (!isImplied && assumed_.insert(domain + ":" + text).second)
        region_.assumptions.push_back({scope, part, meaning, where});
    }
  }

  void addAssumption(const DraftAssumption &each) {
    const Condition holds = simplified(each.holds.substitute(formulas_));
    if (!holds.isTrue())
      assume(scopeOf(each.context, Free, each.where), holds, each.meaning, each.where);
  }

  /// Shows the back end which comparisons are about counters, and which counters cannot wrap.
  ExprPtr withTests(const ExprPtr &expr) const {
    return mapNodes(expr, [&](const ExprPtr &node) {
      if (node->kind == Expr::Cast && node->type == Type::integer(8, false) &&
          node->operands[0]->kind == Expr::Index && isNonNegative(node->operands[0]->index))
        return makeIndex(node->operands[0]->index, node->type);
      if (node->type.kind != Type::Bool || node->operands.empty())
        return node;
      if (node->kind == Expr::Unary && node->operands[0]->kind == Expr::Test)
        return makeTest(!node->operands[0]->test);
      const auto form = testForm(node);
      const bool isPlain = form && varies(form->test.variables()) && isHarmless(form->test) &&
                           simplified(form->provided).isTrue();
      return isPlain ? makeTest(form->test) : node;
    });
  }

  void addStatement(const DraftStatement &each) {
    Statement statement{.target = each.target.substitute(formulas_),
                        .value = withTests(substitute(each.value, formulas_)),
                        .where = each.where};
    statement.scope = scopeOf(each.context, OnCounters, each.where, &statement.predicate);
    statement.predicate = withTests(statement.predicate);
    for (const Names &names : {statement.target.variables(), variablesOf(statement.value),
                               variablesOf(statement.predicate)})
      checkKnown(names, statement.scope.loops, each.where);
    region_.statements.push_back(std::move(statement));
  }

  const Draft &draft_;
  Lessons &lessons_;
  Region region_;
  Substitution formulas_;
  std::map<std::string, Condition> bounds_;
  Names invariants_;
  Names nonNegative_;
  Names assumed_;
};

} // namespace

Region finish(const Draft &draft, Lessons &lessons) { return Finisher(draft, lessons).run(); }

} // namespace renest::builder
