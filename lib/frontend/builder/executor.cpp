#include "frontend/builder/executor.h"

#include "clang/AST/ASTLambda.h"
#include "llvm/Support/SaveAndRestore.h"

namespace renest {
namespace builder {
using namespace clang;
namespace {

constexpr size_t mostStatements = 200;
constexpr int mostEffort = 200000;
constexpr int deepestExpression = 2000;

} // namespace

Executor::Executor(Surroundings &around, Lessons &lessons, std::map<int, Slot> &slots)
    : around_(around), lessons_(lessons), slots_(slots), types_(around),
      memory_(around, types_, draft_, lessons), constants_(around, types_, memory_) {
  Frame frame{.function = &around.function};
  const DeclContext *context = &around.function;
  while (isLambdaCallOperator(context))
    context = context->getParent()->getParent();
  if (const auto *method = dyn_cast<CXXMethodDecl>(context);
      method && method->isImplicitObjectMemberFunction())
    frame.bindings.self = Place{.rootType = method->getFunctionObjectParameterType()};
  frames_.push_back(frame);
}

Region Executor::run() {
  try {
    for (const Stmt *statement : around_.nest)
      execute(statement);
  } catch (const Refusal &refusal) {
    throw placed(refusal);
  }

  if (llvm::count_if(draft_.statements,
                     [](const DraftStatement &each) { return each.handsOver == 0; }) ==
          static_cast<ptrdiff_t>(copies_) &&
      copies_ > 0)
    throw Refusal("the nest only copies or fills whole rows, which the library already does fast");
  if (swapTime_ && llvm::any_of(draft_.statements,
                                [&](const DraftStatement &each) { return each.time > *swapTime_; }))
    throw Refusal("more work follows a swap of buffers; swap them last in the outermost loop");
  for (const int id : movedPointers_)
    if (const Slot &slot = slots_.at(id); around_.usage.isLiveAfter(*slot.outer))
      throw Refusal("the pointer `" + slot.name +
                    "` is changed in the nest and may be read after it; let the nest move a copy");
  checkEvaluationOrder(draft_, lessons_);
  Region region = finish(draft_, lessons_);
  region.staticTests = types_.tests();
  region.outerVariables = around_.outerVariables();
  return region;
}

Occasion Executor::occasion() const {
  return {context(), around_.placeOf(currentInNest_->getBeginLoc())};
}

int Executor::site(int64_t purpose) { return lessons_.id(frames_.back().id, current_, purpose); }

std::string Executor::quoted() const { return around_.quote(current_->getSourceRange()); }

void Executor::refuseConstruct() const { throw Refusal("renest does not understand " + quoted()); }

Value Executor::visiting(const Stmt &node, const Action &work) {
  if (++lessons_.effort > mostEffort)
    throw Refusal("the nest is too large, with the functions that it calls");
  const llvm::SaveAndRestore deeper(depth_, depth_ + 1);
  if (depth_ > deepestExpression)
    throw Refusal("an expression is more than " + std::to_string(deepestExpression) +
                  " operations deep; split it up");
  // An exception leaves both as they are, for `placed`.
  const Stmt *outer = std::exchange(current_, &node);
  const Stmt *outerInNest = currentInNest_;
  if (!currentInNest_ || around_.isInNest(node.getBeginLoc()))
    currentInNest_ = &node;
  Value value = work();
  current_ = outer;
  currentInNest_ = outerInNest;
  return value;
}

Refusal Executor::placed(const Refusal &refusal) const {
  const Location inNest = around_.placeOf(currentInNest_->getBeginLoc());
  if (current_ == currentInNest_)
    return Refusal(refusal.what(), refusal.where.line != 0 ? refusal.where : inNest);
  const FunctionDecl &function = *frames_.back().function;
  if (around_.isInSystemHeader(function))
    return Refusal("renest cannot see what " + around_.quote(currentInNest_->getSourceRange()) +
                       " does, so these iterations cannot be reordered",
                   inNest);
  return Refusal(refusal.what(), inNest,
                 {{around_.placeOf(current_->getBeginLoc()),
                   "here, in `" + function.getNameAsString() + "()`"}});
}

void Executor::emit(const Access &target, const ExprPtr &value) {
  if (state_.flow != State::Running)
    return;
  if (draft_.statements.size() == mostStatements)
    throw Refusal("the nest has more than " + std::to_string(mostStatements) +
                  " assignments; split it up");
  draft_.statements.push_back(
      {context(), target, convert(target.type, underPath(value)), target.where, ++draft_.clock});
}

Access Executor::newTemporary(const std::string &name, const Type &type, size_t depth) {
  draft_.arrays.push_back({.name = draft_.newName(Draft::Fixed, name),
                           .origin = Array::Temporary,
                           .isLiveAfter = false,
                           .depth = static_cast<int>(depth)});
  return {.array = draft_.arrays.back().name, .type = type, .where = occasion().where};
}

ExprPtr Executor::saved(const std::string &name, const ExprPtr &value) {
  const Access temporary = newTemporary(name, value->type, loops_.size());
  emit(temporary, value);
  return makeLoad(temporary);
}

} // namespace builder

Region buildRegion(clang::Sema &sema, builder::FunctionUsage &function,
                   const std::vector<const clang::Stmt *> &statements, Provenance &provenance) {
  builder::Surroundings around(sema, function, statements, provenance);
  builder::Lessons lessons;
  std::map<int, builder::Slot> slots;
  const size_t alreadyKept = provenance.keptAsText.size();
  while (true) {
    try {
      return builder::Executor(around, lessons, slots).run();
    } catch (const builder::Restart &) {
      provenance.keptAsText.resize(alreadyKept);
    }
  }
}

} // namespace renest
