// A loop's body is executed once, with a placeholder for each variable that the loop changes.
#include "frontend/builder/executor.h"

namespace renest::builder {
using namespace clang;
namespace {

constexpr size_t deepestNest = 12;

/// What a runner follows: an integer, or the offset of a pointer that is still in its array.
ExprPtr runningPart(const Value &value, const Value &entry) {
  if (value.kind != Value::Pointer)
    return value.scalar;
  const bool staysInArray =
      entry.kind == Value::Pointer && value.place.baseKey() == entry.place.baseKey();
  return staysInArray ? value.place.offset() : nullptr;
}

Value withRunningPart(const Value &value, const ExprPtr &part) {
  return value.kind == Value::Pointer ? Value::at(value.place.withOffset(part)) : Value::of(part);
}

} // namespace

void Executor::forEachElement(const std::string &identifier, const ExprPtr &count,
                              const std::function<void(const ExprPtr &)> &work) {
  const IndexForm trips = exactForm(count);
  draft_.assume(context(), trips.provided && atLeast(trips.poly, 0),
                "the length in " + quoted() + " is not negative", occasion().where);
  const std::string name = draft_.newName(Draft::Counter, identifier);
  const Poly counter = Poly::variable(name);
  draft_.loops.push_back({{.name = name, .where = occasion().where},
                          atLeast(counter, 0) && below(counter, trips.poly)});
  loops_.push_back(name);
  work(makeIndex(counter, offsetType()));
  loops_.pop_back();
}

void Executor::executeRangeLoop(const CXXForRangeStmt &loop) {
  if (!isPointerLike(cast<VarDecl>(loop.getBeginStmt()->getSingleDecl())->getType()))
    throw Refusal("the elements of " + around_.quote(loop.getRangeInit()->getSourceRange()) +
                  " are not stored side by side");
  execute(loop.getInit());
  execute(loop.getRangeStmt());
  execute(loop.getBeginStmt());
  execute(loop.getEndStmt());
  const auto declared = [&](const DeclStmt *statement) {
    return placeOf(*cast<VarDecl>(statement->getSingleDecl()));
  };
  // Clang has put in an array's length as a literal, which another build may change.
  if (const Place range = declared(loop.getRangeStmt()); range.type()->isArrayType())
    store(declared(loop.getEndStmt()),
          Value::at(moved(range.first(Step::Inner), "+", memory_.lengthOf(range, context()))));
  executeLoop({&loop,
               loop.getCond(),
               {loop.getLoopVarStmt(), loop.getBody()},
               loop.getInc(),
               loop.getLoopVariable()->getNameAsString() + "_index"});
}

void Executor::evaluateLoopTest(const clang::Expr *test, OpenLoop &loop) {
  if (!test)
    return;
  // The body sees what all parts of `i > 0 && i--` do, and each part is a way out.
  if (const auto *both = dyn_cast<BinaryOperator>(test->IgnoreParens());
      both && both->getOpcode() == BO_LAnd) {
    evaluateLoopTest(both->getLHS(), loop);
    loop.leaving.push_back(state_);
    const std::vector<Branch> path = state_.path;
    for (const ExprPtr &earlier : loop.iteration.tests)
      state_.path.push_back({earlier, loops_.size()});
    evaluateLoopTest(both->getRHS(), loop);
    state_.path = path;
    return;
  }
  const size_t first = draft_.statements.size();
  isInLoopTest_ = true;
  loop.iteration.tests.push_back(truth(test));
  isInLoopTest_ = false;
  if (readsMemory(loop.iteration.tests.back()))
    throw Refusal("the loop's condition " + loop.iteration.quoted +
                  " reads a value that may change during the nest, so the number of iterations "
                  "is not known");
  // A counter that the condition changes is handed over after the loop.
  for (; draft_.statements.size() > first; draft_.statements.pop_back())
    if (draft_.statements.back().handsOver == 0)
      throw Refusal("the loop's condition " + around_.quote(test->getSourceRange()) +
                    " changes memory, or depends on data");
}

void Executor::foreseeRunners(const Stmt *statement, std::set<int> &carried) {
  std::vector<const Decl *> declared;
  containsNode(statement, [&](const Stmt *node) {
    if (const auto *declarations = dyn_cast<DeclStmt>(node))
      llvm::append_range(declared, declarations->decls());
    const auto *reference = dyn_cast_or_null<DeclRefExpr>(assignedBy(*node));
    const auto *variable = reference ? dyn_cast<VarDecl>(reference->getDecl()) : nullptr;
    if (variable && variable->hasLocalStorage() &&
        !reference->refersToEnclosingVariableOrCapture() &&
        (!isa<ParmVarDecl>(variable) || variable->getDeclContext() == frames_.back().function) &&
        variable->getType()->isScalarType() && !llvm::is_contained(declared, variable)) {
      around_.noteName(*reference);
      carried.insert(slotAt(placeOf(*variable)));
    }
    return false;
  });
}

void Executor::startRunners(OpenLoop &loop) {
  bool isStale = false;
  for (const int id : lessons_.carried[loop.id]) {
    if (lessons_.stored.contains(id))
      continue;
    const Slot &slot = slots_.at(id);
    const Value entry = valueIn(state_, id);
    Runner runner{.placeholder = newPlaceholder(id),
                  .isPointer = isPointerLike(slot.type),
                  .entry = runningPart(entry, entry)};
    if (slot.outer && !state_.values.contains(id))
      runner.likelyEntry = around_.usage.likelyStart(*slot.outer);
    const Type type = runner.isPointer ? offsetType() : types_.modelOf(slot.type);
    if (!type.isInteger()) {
      lessons_.stored.insert(id);
      isStale = true;
    }
    const bool isModular = type == Type::integer(8, false);
    runner.symbol = makeCast(
        type, makeIndex(Poly::variable(runner.placeholder), isModular ? offsetType() : type));
    state_.values[id] = runner.isPointer && !runner.entry ? Value{Value::Lost}
                                                          : withRunningPart(entry, runner.symbol);
    assigned_.insert(id);
    loop.slots.push_back(id);
    loop.iteration.runners.push_back(runner);
  }
  if (isStale)
    throw Restart{};
}

void Executor::executeLoop(const LoopParts &parts) {
  if (open_.size() == deepestNest)
    throw Refusal("the nest is more than " + std::to_string(deepestNest) + " loops deep");
  if (isInLoopTest_)
    throw Refusal("a loop's condition runs another loop; compute the bound above the nest");
  const std::string name = draft_.newName(Draft::Counter, parts.identifier);
  draft_.loops.push_back({.loop = {.name = name, .where = occasion().where}, .id = site()});
  OpenLoop &loop = open_.emplace_back(OpenLoop{.id = site(), .pathLength = state_.path.size()});
  loop.iteration = {.loop = name,
                    .outside = context(),
                    .countsFromZero = lessons_.countedFromZero.contains(loop.id),
                    .quoted =
                        around_.quote((parts.test ? parts.test : parts.loop)->getSourceRange())};

  // This only saves runs: assignSlot finds whatever else the loop changes.
  foreseeRunners(parts.step, lessons_.carried[loop.id]);
  if (parts.body.size() == 1)
    foreseeRunners(parts.body[0], lessons_.carried[loop.id]);

  // The first evaluation shows which pointers in the condition are valid outside the loop.
  const State entry = state_;
  loop.startsWithPointer =
      llvm::any_of(llvm::make_second_range(entry.values),
                   [](const Value &value) { return value.kind == Value::Pointer; });
  OpenLoop trial = loop;
  evaluateLoopTest(parts.test, trial);
  state_ = entry;
  startRunners(loop);
  evaluateLoopTest(parts.test, loop);
  const State tested = state_;

  loops_.push_back(name);
  loop.firstStatement = draft_.statements.size();
  loop.firstAssumption = draft_.assumptions.size();
  for (const Stmt *statement : parts.body)
    execute(statement);
  land(loop.continued);
  if (state_.flow != State::Running)
    throw Refusal("the loop never completes an iteration");
  state_.path = entry.path;
  execute(parts.step);
  if (loops_.size() == 1 && entry.path.empty())
    findSwaps(loop, entry);
  loops_.pop_back();
  finishRunners(loop, entry, tested);
  open_.pop_back();
}

void Executor::finishRunners(OpenLoop &loop, const State &entry, const State &tested) {
  for (auto [id, runner] : llvm::zip(loop.slots, loop.iteration.runners)) {
    const Value first = valueIn(entry, id);
    runner.tested = runningPart(valueIn(tested, id), first);
    runner.end = runningPart(valueIn(state_, id), first);
  }
  countLoop(draft_, loop.iteration);
  state_ = entry;
  for (auto [id, runner] : llvm::zip(loop.slots, loop.iteration.runners)) {
    const Value first = valueIn(entry, id);
    const bool isKnown = runner.exit && llvm::all_of(loop.leaving, [&](const State &left) {
                           return runningPart(valueIn(left, id), first) == runner.tested;
                         });
    state_.values[id] = isKnown ? withRunningPart(first, runner.exit) : unknownValue(id);
    const VarDecl *outer = slots_.at(id).outer;
    if (runner.isPointer || !outer || !around_.usage.isLiveAfter(*outer))
      continue;
    // What the condition or a `break` leaves has no statement yet. Otherwise one statement after
    // the loop is tidier, but must not write what another thread may read and the loop would not.
    const bool changesOnLeaving =
        runner.tested != runner.symbol || llvm::any_of(loop.leaving, [&](const State &left) {
          return valueIn(left, id).scalar != runner.symbol;
        });
    if (changesOnLeaving || (isKnown && (runner.isCounter || !around_.usage.of(*outer).isExposed)))
      handOverAfter(loop, id);
  }
}

void Executor::handOverAfter(const OpenLoop &loop, int slot) {
  std::vector<DraftStatement> &statements = draft_.statements;
  const auto isReplaced = [&](const DraftStatement &statement) {
    const Context &context = statement.context;
    return statement.handsOver == slot &&
           (llvm::is_contained(context.loops, loop.iteration.loop) ||
            (context.loops == loops_ &&
             std::ranges::equal(context.path, state_.path, {}, &Branch::test, &Branch::test)));
  };
  // Only from the loop's own start on: the statements before it are counted by their positions.
  size_t first = loop.firstStatement;
  const size_t earliest = open_.size() > 1 ? open_[open_.size() - 2].firstStatement : 0;
  if (first > earliest && state_.path.empty())
    --first;
  statements.erase(std::remove_if(statements.begin() + static_cast<ptrdiff_t>(first),
                                  statements.end(), isReplaced),
                   statements.end());
  handOver(slot);
}

void Executor::swapArrays(const Place &a, const Place &b) {
  if (loops_.size() != 1 || !state_.path.empty() || around_.nest.size() > 1)
    throw Refusal("buffers may be swapped only at the very end of the outermost loop's body");
  if (open_.front().startsWithPointer)
    throw Refusal("a pointer that the loop starts with may lead into a buffer that is swapped");
  const auto arrays = memory_.swap(a, b, context());
  draft_.loop(loops_[0]).loop.swaps.push_back(arrays);
}

void Executor::findSwaps(OpenLoop &loop, const State &entry) {
  // Whether the first of two outer pointers now has the value that the second had.
  const auto took = [&](size_t taker, size_t giver) {
    const Slot &slot = slots_.at(loop.slots[giver]);
    const Value value = valueIn(state_, loop.slots[taker]);
    if (!slot.outer || entry.values.contains(loop.slots[giver]) || value.kind != Value::Pointer)
      return false;
    const ExprPtr &start = loop.iteration.runners[giver].symbol;
    return loop.iteration.runners[giver].isPointer &&
           value.place.key() == placeOf(*slot.outer).first(Step::Through).withOffset(start).key();
  };
  for (size_t a = 0; a < loop.slots.size(); ++a)
    for (size_t b = 0; b < a; ++b) {
      if (!took(a, b) || !took(b, a))
        continue;
      for (const size_t each : {a, b}) {
        draft_.formulas.emplace_back(loop.iteration.runners[each].placeholder, 0);
        movedPointers_.erase(loop.slots[each]);
        state_.values[loop.slots[each]] = {Value::Lost};
      }
      swapArrays(placeOf(*slots_.at(loop.slots[b]).outer),
                 placeOf(*slots_.at(loop.slots[a]).outer));
    }
}

} // namespace renest::builder
