#include "frontend/builder/counting.h"

#include <algorithm>
#include <utility>

namespace renest::builder {
namespace {

/// A runner whose value is `start + step * turn`, where the first turn is 0.
struct Progression {
  Runner *runner = nullptr;
  Poly start;
  Poly step;
  bool mayWrap = false;
  /// An unsigned counter whose loop ends when it wraps below zero.
  bool endsByWrapping = false;

  Poly at(const Poly &turn) const { return start + step * turn; }
};

class LoopCounter {
public:
  LoopCounter(Draft &draft, Iteration &iteration)
      : draft_(draft), iteration_(iteration), loop_(draft.loop(iteration.loop)),
        inside_(iteration.outside), subject_("the loop's condition " + iteration.quoted) {
    inside_.loops.push_back(iteration.loop);
    for (const Runner &runner : iteration.runners)
      placeholders_.insert(runner.placeholder);
  }

  void run() {
    for (Runner &runner : iteration_.runners)
      findProgression(runner);
    for (const ExprPtr &test : iteration_.tests)
      for (const ExprPtr &part : conjunctsOf(test))
        addTest(part);
    const std::string condition = std::exchange(subject_, "the test for a `break`");
    for (const ExprPtr &test : iteration_.breaks)
      for (const ExprPtr &part : conjunctsOf(negation(test)))
        addTest(part);
    subject_ = condition;
    if (!trips_)
      refuse("does not move towards its end");
    const Poly turn = chooseCounter();
    loop_.bounds =
        (atLeast(turnVariable(), 0) && limits_ && entryTests_).substitute({{turnName, turn}});
    assumeNoWrap(turn);
    const Poly trips = selectOn(entryTests_, *trips_, 0);
    const Poly direction = loop_.loop.descending ? -1 : 1;
    loop_.loop.first = Poly::variable(iteration_.loop) - turn * direction;
    loop_.loop.last = loop_.loop.first + (trips - 1) * direction;
    for (const Progression &each : progressions_) {
      draft_.formulas.emplace_back(each.runner->placeholder, each.at(turn));
      each.runner->exit = exitValue(each, trips);
    }
  }

private:
  static constexpr const char *turnName = "%turn";
  static Poly turnVariable() { return Poly::variable(turnName); }

  [[noreturn]] void refuse(const std::string &why) const {
    throw Refusal(subject_ + " " + why, loop_.loop.where);
  }

  void assume(const Context &context, const Condition &holds, const std::string &meaning) {
    draft_.assume(context, holds, meaning, loop_.loop.where);
  }

  std::string staysInRange(const Runner &runner) const {
    return "`" + draft_.identifiers.at(runner.placeholder) + "` does not wrap around";
  }

  void findProgression(Runner &runner) {
    if (!runner.entry || !runner.end)
      return;
    const IndexForm end = modularForm(runner.end);
    IndexForm entry = end.mayWrap ? modularForm(runner.entry) : exactForm(runner.entry);
    const Poly step = end.poly - Poly::variable(runner.placeholder);
    constexpr int64_t largestStep = 1 << 20;
    if (hasData(step) || step.mentionsAny(placeholders_) ||
        std::abs(step.constantTerm()) > largestStep)
      return;
    assume(iteration_.outside, entry.provided, staysInRange(runner));
    assume(inside_, end.provided, staysInRange(runner));
    if (const auto likely = runner.likelyEntry) {
      assume(iteration_.outside, equal(entry.poly, *likely),
             "`" + draft_.identifiers.at(runner.placeholder) + "` starts at " +
                 std::to_string(*likely));
      entry.poly = *likely;
    }
    draft_.uses.push_back({runner.entry, inside_, ++draft_.clock});
    progressions_.push_back({&runner, entry.poly, step, end.mayWrap});
    values_[runner.placeholder] = progressions_.back().at(turnVariable());
  }

  /// `for (size_t i = n - 1; i < n; i--)` and `i != (size_t)-1` both mean `i >= 0`.
  bool addWrappingTest(const Expr &test) {
    if (test.kind != Expr::Binary || test.operands[0]->type.kind != Type::Unsigned)
      return false;
    const auto each =
        std::ranges::find(progressions_, test.operands[0],
                          [](const Progression &other) { return other.runner->symbol; });
    if (each == progressions_.end() || each->step != Poly(-1))
      return false;
    const ExprPtr &end = test.operands[1];
    const IndexForm limit = exactForm(end);
    Condition startsInside;
    if (test.text == "<" && !hasData(limit.poly) && !limit.poly.mentionsAny(placeholders_))
      startsInside = limit.provided && below(each->start, limit.poly);
    else if (test.text != "!=" || literalValue(end) != wrapped(-1, end->type))
      return false;
    assume(iteration_.outside,
           startsInside && atLeast(each->start, -1) && fits(each->start + 1, end->type),
           "the loop counts down to zero");
    each->endsByWrapping = true;
    tested_.insert(each->runner->placeholder);
    addLimit(each->at(turnVariable()));
    return true;
  }

  void addTest(const ExprPtr &test) {
    if (addWrappingTest(*test))
      return;
    const auto form = testForm(test);
    if (!form)
      refuse("is more than integer sums, products and quotients; compute the bound above the nest");
    tested_.merge(form->test.variables());
    provided_ = provided_ && form->provided.substitute(values_);
    for (const Condition &part : form->test.substitute(values_).conjuncts()) {
      for (const std::string &name : part.variables())
        if (placeholders_.contains(name))
          refuse("tests `" + draft_.identifiers.at(name) +
                 "`, which does not change by the same amount in each iteration");
      if (!part.mentionsAny({turnName}))
        entryTests_ = entryTests_ && part;
      else if (part.kind == Condition::AtLeastZero)
        addLimit(part.poly);
      else if (part.kind == Condition::NonZero)
        addTarget(part.poly);
      else
        refuse("is not a bound");
    }
  }

  /// By how much the gap shrinks in each turn.
  Poly paceOf(const Poly &gap) const {
    const auto slope = gap.slope(turnName);
    if (!slope || varies(slope->variables()))
      refuse("is not a bound on a counter with a fixed step");
    return -*slope;
  }

  /// The loop runs while `gap >= 0`.
  void addLimit(const Poly &gap) {
    const Poly pace = paceOf(gap);
    const Poly first = gap.substitute({{turnName, 0}});
    if (const auto known = pace.constant()) {
      if (*known <= 0)
        refuse("is not a bound that the counter moves towards");
      limitTrips(Poly::floorQuotient(first, *known) + 1, atLeast(gap, 0));
      return;
    }
    assume(iteration_.outside, atLeast(pace, 1), "the loop's step leads towards its end");
    Poly trips = Poly::quotient(first + pace, pace);
    if (varies(first.variables())) {
      // A walk down a column, `for (at = c; at < size; at += cols)`, is as long for every `c`.
      const Poly size = (first + 1).mapAtoms(
          [](const AtomPtr &atom) { return varies(atom->variables) ? Poly() : Poly({atom}, 1); });
      const Poly column = size - first - 1;
      assume(iteration_.outside,
             atLeast(column, 0) && below(column, pace) && equal(Poly::remainder(size, pace), 0),
             "the loop starts within its first step, and its end is a multiple of the step");
      trips = Poly::quotient(size, pace);
    }
    limitTrips(trips, below(turnVariable(), trips));
  }

  /// The loop runs until `gap == 0`.
  void addTarget(const Poly &gap) {
    for (const Condition &limit : limits_.conjuncts())
      if (gap == limit.poly + 1 || -gap == limit.poly + 1)
        return;
    const Poly pace = paceOf(gap);
    const Poly first = gap.substitute({{turnName, 0}});
    const int sign = pace.terms().begin()->second < 0 ? -1 : 1;
    const Poly trips = Poly::quotient(first * sign, pace * sign);
    assume(iteration_.outside,
           !equal(pace, 0) && equal(Poly::remainder(first * sign, pace * sign), 0) &&
               atLeast(trips, 0),
           "the counter meets the end that " + iteration_.quoted + " tests for");
    limitTrips(trips, below(turnVariable(), trips));
  }

  void limitTrips(const Poly &trips, const Condition &limit) {
    trips_ = trips_ ? Poly::min(*trips_, trips) : trips;
    limits_ = limits_ && limit;
  }

  /// Returns the turn in terms of the loop's counter.
  Poly chooseCounter() {
    Poly counter = Poly::variable(iteration_.loop);

    const auto each = std::ranges::find_if(progressions_, [&](const Progression &other) {
      return tested_.contains(other.runner->placeholder) && other.step != Poly(0);
    });
    Runner &runner = *each->runner;
    runner.isCounter = true;
    std::string &identifier = draft_.identifiers.at(iteration_.loop);
    if (identifier.empty())
      identifier = draft_.identifiers.at(runner.placeholder);
    const int64_t step = each->step.constant().value_or(0);
    if (runner.isPointer || std::abs(step) != 1 || iteration_.countsFromZero)
      return counter;
    // With `while (n-- > 0)`, the counter is what the body sees.
    const Poly shift = modularForm(runner.tested).poly - Poly::variable(runner.placeholder);
    const Poly first = each->start + shift.constant().value_or(0);
    loop_.loop.descending = step < 0;

    return (counter - first) * step;
  }

  void assumeNoWrap(const Poly &turn) {
    // The condition is evaluated before the first turn and after each.
    const auto assumeAtEachTest = [&](const Condition &holds, const std::string &meaning) {
      assume(iteration_.outside, holds.substitute({{turnName, 0}}), meaning);
      if (holds.mentionsAny({turnName}))
        assume(inside_, holds.substitute({{turnName, turn + 1}}), meaning);
    };
    assumeAtEachTest(provided_, "nothing in " + iteration_.quoted + " wraps around");
    for (const Progression &each : progressions_) {
      const Type &type = each.runner->end->type;
      // Whatever needs the exact value of a wider one makes its own assumption.
      if (!each.mayWrap || each.endsByWrapping || each.runner->symbol->kind == Expr::Cast)
        continue;
      if (tested_.contains(each.runner->placeholder))
        assumeAtEachTest(fits(each.at(turnVariable()), type), staysInRange(*each.runner));
      else
        assume(inside_, fits(each.at(turn), type), staysInRange(*each.runner));
    }
  }

  ExprPtr exitValue(const Progression &each, const Poly &trips) {
    const Runner &runner = *each.runner;
    if (!runner.tested || hasData(each.start))
      return nullptr;
    const IndexForm tested = modularForm(runner.tested);
    const auto shift = (tested.poly - Poly::variable(runner.placeholder)).constant();
    if (!shift || !tested.provided.isTrue())
      return nullptr;
    Poly last = each.at(Poly::max(0, trips));
    if (runner.isCounter && each.step == Poly(1)) {
      last = Poly::max(each.start, each.at(trips));
    } else if (!runner.isCounter && each.step != Poly(0) && !varies(trips.variables()) &&
               !iteration_.outside.loops.empty()) {
      // Without the maximum, the outer loops see a plain stride.
      assume(iteration_.outside, atLeast(trips, 0), "the loop's end is not before its start");
      last = each.at(trips);
    }
    const Type &type = runner.end->type;
    const bool mayWrap = each.mayWrap || tested.mayWrap;
    return makeCast(type, makeIndex(last + *shift, mayWrap ? offsetType() : type));
  }

  Draft &draft_;
  Iteration &iteration_;
  DraftLoop &loop_;
  Context inside_;
  /// What a refusal is about.
  std::string subject_;
  Names placeholders_;
  std::vector<Progression> progressions_;
  /// The runners, in terms of the turn.
  Substitution values_;
  /// What the condition names, and what reading it as bounds takes for granted.
  Names tested_;
  Condition provided_;
  Condition limits_;
  /// The parts of the condition that no turn changes.
  Condition entryTests_;
  std::optional<Poly> trips_;
};

} // namespace

void countLoop(Draft &draft, Iteration &iteration) { LoopCounter(draft, iteration).run(); }

} // namespace renest::builder
