// Both arms of every test are executed, and their states joined.
#include "frontend/builder/executor.h"

namespace renest::builder {
namespace {

constexpr int64_t testSite = -1;
constexpr int largestTest = 500;
constexpr size_t longestPath = 250;

bool isOnCounters(const ExprPtr &test) { return isIndexLike(test) && varies(variablesOf(test)); }

ExprPtr allOf(llvm::ArrayRef<Branch> path) {
  ExprPtr all = truthLiteral(true);
  for (const Branch &branch : path)
    all = both(all, branch.test);
  return all;
}

} // namespace

ExprPtr Executor::decidedByBuild(const ExprPtr &test) {
  const auto form = testForm(test);
  if (!form || varies(form->test.variables()))
    return test;
  Substitution hints;
  for (const std::string &name : form->test.variables()) {
    const auto hint = draft_.invariant(name).invariant.hint;
    if (!hint || *hint != static_cast<int32_t>(*hint))
      return test;
    hints[name] = *hint;
  }
  const Condition here = form->test.substitute(hints);
  if (!(here.isTrue() || here.isFalse()) || !form->provided.substitute(hints).isTrue())
    return test;
  draft_.assume(context(), form->provided && (here.isTrue() ? form->test : !form->test),
                "a test on constants goes the same way in every build", occasion().where);
  return truthLiteral(here.isTrue());
}

ExprPtr Executor::underPath(const ExprPtr &value) const {
  if (state_.path.empty() || value->operands.empty())
    return value;
  if (value->kind == Expr::Select && isOnCounters(value->operands[0])) {
    const ExprPtr &test = value->operands[0];
    for (const Branch &each : state_.path) {
      const std::string known = each.test->str();
      if (known == test->str() || known == negation(test)->str())
        return underPath(value->operands[known == test->str() ? 1 : 2]);
    }
  }
  Expr copy = *value;
  for (ExprPtr &operand : copy.operands)
    operand = underPath(operand);
  return copy.operands == value->operands ? value : std::make_shared<const Expr>(std::move(copy));
}

ExprPtr Executor::settled(const ExprPtr &test) {
  if (!setsErrno(test) && !lessons_.saved.contains(site(testSite))) {
    const ExprPtr &positive = test->kind == Expr::Unary ? test->operands[0] : test;
    if (readsMemory(positive) &&
        !(positive->kind == Expr::Load && positive->access.subscripts.empty()))
      draft_.tests[positive] = site(testSite);
    return test;
  }
  // The flag is set on every path, so that no predicate reads one that is not initialized.
  const std::vector<Branch> path = state_.path;
  const auto onData =
      llvm::find_if(path, [](const Branch &each) { return !isOnCounters(each.test); });
  state_.path.assign(path.begin(), onData);
  ExprPtr result = saved("taken", both(allOf(std::vector(onData, path.end())), test));
  state_.path = path;
  // Repeated, so that they can go in the domain.
  for (const ExprPtr &part : conjunctsOf(test))
    if (isOnCounters(part))
      result = both(result, part);
  return result;
}

Value Executor::branch(ExprPtr test, const Action &then, const Action &otherwise) {
  if (nodeCount(test) > largestTest && !readsMemory(test))
    throw Refusal("a test on counters has more than " + std::to_string(largestTest) +
                  " operands and operations; split it up");
  if (state_.path.size() > longestPath)
    throw Refusal("a statement depends on more than " + std::to_string(longestPath) + " tests");
  if (const auto form = testForm(test);
      form && form->provided.isTrue() && (form->test.isTrue() || form->test.isFalse()))
    return form->test.isTrue() ? then() : otherwise();
  test = settled(test);
  const State before = state_;
  const int fork = ++draft_.clock;
  const auto runArm = [&](const ExprPtr &holds, const Action &arm) {
    state_ = before;
    state_.path.push_back({holds, loops_.size(), fork});
    Value value = arm();
    // Only part of the arm is excluded if the rest has jumped.
    if (state_.flow == State::Excluded && state_.path.size() > before.path.size() + 1)
      state_.flow = State::Jumped;
    return std::pair(std::move(value), std::move(state_));
  };
  const size_t first = draft_.statements.size();
  auto [thenValue, thenState] = runArm(test, then);
  const size_t middle = draft_.statements.size();
  auto [elseValue, elseState] = runArm(negation(test), otherwise);

  if (thenState.flow == State::Excluded || elseState.flow == State::Excluded) {
    const bool takesThen = elseState.flow == State::Excluded;
    state_ = takesThen ? thenState : elseState;
    for (const ExprPtr &part : conjunctsOf(takesThen ? test : negation(test)))
      if (const auto form = testForm(part);
          form && allPolys(form->test, [](const Poly &poly) { return isAffine(poly, varies); }))
        state_.passed.push_back(part);
    state_.path.erase(state_.path.begin() + static_cast<ptrdiff_t>(before.path.size()));
    return takesThen ? thenValue : elseValue;
  }
  state_ = before;
  mergeAssignments(test, first, middle);
  state_ = join(std::move(thenState), std::move(elseState));
  return merge(test, thenValue, elseValue);
}

void Executor::mergeAssignments(const ExprPtr &test, size_t first, size_t middle) {
  std::vector<DraftStatement> &statements = draft_.statements;
  if (middle != first + 1 || statements.size() != middle + 1 || isOnCounters(test))
    return;
  const auto isDirect = [&](const DraftStatement &statement) {
    return statement.context.loops == loops_ &&
           statement.context.path.size() == state_.path.size() + 1 && statement.handsOver == 0 &&
           llvm::none_of(statement.target.subscripts, hasData);
  };
  DraftStatement &then = statements[first];
  const DraftStatement &otherwise = statements[middle];
  if (!isDirect(then) || !isDirect(otherwise) || then.target.str() != otherwise.target.str() ||
      !areOpposite(then.context.path.back().test, otherwise.context.path.back().test))
    return;
  // If the first arm reads back what it assigned, checkEvaluationOrder has that load saved.
  then.value = choice(test, then.value, otherwise.value);
  then.context.path.pop_back();
  then.time = otherwise.time;
  statements.pop_back();
}

Executor::State Executor::join(State a, State b) {
  if (a.flow != State::Running || b.flow != State::Running)
    return a.flow == State::Running ? std::move(a) : std::move(b);
  const auto [restOfA, restOfB] =
      std::ranges::mismatch(a.path, b.path, {}, &Branch::test, &Branch::test);
  const ExprPtr test = allOf(std::vector(restOfA, a.path.end()));
  const ExprPtr reached = either(test, allOf(std::vector(restOfB, b.path.end())));
  State result{.path = {a.path.begin(), restOfA},
               .passed = {a.passed.begin(), std::ranges::mismatch(a.passed, b.passed).in1},
               .result = merge(test, a.result, b.result)};
  if (!literalValue(reached))
    result.path.push_back({reached, loops_.size()});

  std::set<int> ids;
  for (const State *state : {&a, &b})
    for (const auto &[id, value] : state->values)
      ids.insert(id);
  constexpr int largestMerge = 200;
  for (const int id : ids) {
    const Value inA = valueIn(a, id);
    const Value inB = valueIn(b, id);
    Value &value = result.values[id] = merge(test, inA, inB);
    const bool isNew = value.scalar && value.scalar != inA.scalar && value.scalar != inB.scalar;
    if (isNew && (!isIndexLike(value.scalar) || nodeCount(value.scalar) > largestMerge))
      value = unknownValue(id);
  }
  return result;
}

void Executor::land(std::vector<State> &jumped) {
  for (State &state : llvm::reverse(jumped))
    state_ = join(std::move(state), std::move(state_));
  jumped.clear();
}

void Executor::excludePath() {
  const std::string what = quoted();
  if (state_.path.empty())
    throw Refusal(what + " leaves the nest midway");
  Occasion before = occasion();
  before.context.path.pop_back();
  for (const ExprPtr &part : conjunctsOf(negation(state_.path.back().test))) {
    const auto form = testForm(part);
    if (!form)
      throw Refusal(what + " may leave the nest midway, depending on data");
    draft_.assume(before.context, form->provided && form->test, what + " does not fail",
                  before.where);
  }
  state_.flow = State::Excluded;
}

} // namespace renest::builder
