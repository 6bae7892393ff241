// Executes a nest once with symbols for values, and writes down what it does to memory.
#pragma once

#include "frontend/builder/constants.h"
#include "frontend/builder/counting.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/StmtCXX.h"

#include <deque>

namespace renest::builder {

/// An object that the nest makes: a variable, a parameter, a temporary, or a scalar part of one.
/// Also a scalar variable from outside, which the nest may use as one of its own.
struct Slot {
  std::string name;
  clang::QualType type;
  const clang::VarDecl *outer = nullptr;
  /// How many loops were open when it was made, and in how many of their bodies.
  size_t openLoops = 0;
  size_t depth = 0;
  /// The user gave it a name in the nest, so a reader will look for its statement.
  bool isUsers = false;
  /// It is gone once fewer frames than this are left.
  size_t frames = 0;
};

class Executor {
public:
  /// `slots` lasts from run to run, as the lessons that name them do.
  Executor(Surroundings &around, Lessons &lessons, std::map<int, Slot> &slots);

  /// Throws Restart or Refusal.
  Region run();

private:
  using Action = std::function<Value()>;
  using Arguments = llvm::ArrayRef<const clang::Expr *>;

  struct State {
    enum Flow : uint8_t {
      Running,
      Jumped,   ///< to where this state is kept until it is joined
      Excluded, ///< by an assumption or a loop's bound
    };
    Flow flow = Running;
    std::vector<Branch> path;
    std::vector<ExprPtr> passed;
    std::map<int, Value> values;
    Value result;
  };

  struct OpenLoop {
    int id = 0;
    size_t firstStatement = 0;
    size_t firstAssumption = 0;
    size_t pathLength = 0;
    bool startsWithPointer = false;
    Iteration iteration;
    /// The slots of the iteration's runners.
    std::vector<int> slots;
    std::vector<State> continued;
    /// The ways out other than the end of the condition.
    std::vector<State> leaving;
  };

  struct Frame {
    int id = 0;
    const clang::FunctionDecl *function = nullptr;
    Bindings bindings;
    size_t openLoops = 0;
    std::vector<State> returned;
  };

  struct LoopParts {
    const clang::Stmt *loop = nullptr;
    const clang::Expr *test = nullptr;
    std::vector<const clang::Stmt *> body;
    const clang::Expr *step = nullptr;
    std::string identifier;
  };

  // executor.cpp
  Context context() const { return {loops_, state_.path, state_.passed}; }
  Occasion occasion() const;
  int site(int64_t purpose = 0);
  std::string quoted() const;
  [[noreturn]] void refuseConstruct() const;
  /// Does the work with `node` as the place that messages and statements name.
  Value visiting(const clang::Stmt &node, const Action &work);
  Refusal placed(const Refusal &refusal) const;
  void emit(const Access &target, const ExprPtr &value);
  Access newTemporary(const std::string &name, const Type &type, size_t depth);
  ExprPtr saved(const std::string &name, const ExprPtr &value);

  // branches.cpp
  Value branch(ExprPtr test, const Action &then, const Action &otherwise);
  /// A test such as `if (DEBUG)` is assumed to go the way that it does in this build.
  ExprPtr decidedByBuild(const ExprPtr &test);
  /// Without the arms of `?:` that the tests on counters so far rule out.
  ExprPtr underPath(const ExprPtr &value) const;
  ExprPtr settled(const ExprPtr &test);
  void mergeAssignments(const ExprPtr &test, size_t first, size_t middle);
  State join(State a, State b);
  /// Continues with all the states that jumped here, and the current one.
  void land(std::vector<State> &jumped);
  void excludePath();

  // statements.cpp
  void execute(const clang::Stmt *statement);
  void dispatch(const clang::Stmt &statement);
  void executeIf(const clang::IfStmt &statement);
  void executeReturn(const clang::ReturnStmt &statement);
  void executeBreak();
  OpenLoop &innermostLoop();
  void declare(const clang::VarDecl &variable);
  void fillWithZeros(const Place &place);

  // allocations.cpp
  /// False unless the variable is a vector or a variable-length array between two nests.
  bool allocate(const clang::VarDecl &variable);

  // loops.cpp
  /// A loop that the source does not spell. The work may only assign to elements of arrays.
  void forEachElement(const std::string &identifier, const ExprPtr &count,
                      const std::function<void(const ExprPtr &)> &work);
  void executeRangeLoop(const clang::CXXForRangeStmt &loop);
  void executeLoop(const LoopParts &parts);
  void evaluateLoopTest(const clang::Expr *test, OpenLoop &loop);
  void foreseeRunners(const clang::Stmt *statement, std::set<int> &carried);
  void startRunners(OpenLoop &loop);
  void finishRunners(OpenLoop &loop, const State &entry, const State &tested);
  void findSwaps(OpenLoop &loop, const State &entry);
  void swapArrays(const Place &a, const Place &b);
  void handOverAfter(const OpenLoop &loop, int slot);

  // variables.cpp
  Place placeOf(const clang::VarDecl &variable);
  Place newObject(int id, const std::string &name, clang::QualType type, bool isUsers);
  Place materialize(const Value &value, clang::QualType type);
  std::vector<Place> partsOf(const Place &place);
  Place memberOf(const Place &object, const clang::FieldDecl &field);
  /// The slot that the place is, or 0.
  int slotAt(const Place &place);
  Value valueIn(const State &state, int slot);
  Value unknownValue(int slot);
  std::string newPlaceholder(int slot);
  void assignSlot(int slot, Value value);
  void handOver(int slot);
  Access accessTo(const Place &place, bool isWrite);
  Value load(const Place &place);
  void store(const Place &place, const Value &value);

  // expressions.cpp
  /// For an lvalue, gives a pointer to it.
  Value evaluate(const clang::Expr *expr);
  Value dispatch(const clang::Expr &expr);
  Value rvalue(const clang::Expr *expr);
  Place locate(const clang::Expr *expr);
  ExprPtr scalar(const clang::Expr *expr) { return scalarOf(rvalue(expr)); }
  ExprPtr scalarOf(const Value &value) const;
  Place targetOf(const Value &pointer) const;
  ExprPtr truthOf(const Value &value);
  ExprPtr truth(const clang::Expr *expr);
  void discard(const clang::Expr *expr);
  Value evaluateCast(const clang::CastExpr &cast);
  Value castPointer(const Value &pointer, clang::QualType type);
  Value evaluateMember(const clang::MemberExpr &member);
  Value evaluateList(clang::QualType type, Arguments elements);
  Value zeroOf(clang::QualType type);

  // operators.cpp
  Value evaluateUnary(const clang::UnaryOperator &unary);
  Value evaluateBinary(const clang::BinaryOperator &binary);
  Value increment(const Place &place, bool isUp, bool isPostfix, bool givesPlace);
  Value applyOperator(const std::string &op, const Value &a, const Value &b, clang::QualType type);
  ExprPtr arithmetic(const std::string &op, const ExprPtr &a, const ExprPtr &b, const Type &type);
  ExprPtr comparePointers(const std::string &op, const Value &a, const Value &b);

  // calls.cpp
  Value evaluateCall(const clang::CallExpr &call);
  Value evaluateConstruction(const clang::CXXConstructExpr &construction);
  Value evaluateLambda(const clang::LambdaExpr &lambda);
  Bindings capturesOf(const Place &closure);
  Value inlineCall(const clang::FunctionDecl &callee, Bindings bindings, Arguments arguments);
  /// Whether a parameter may be the caller's own struct, because neither ever changes.
  bool standsForCopy(const Place &source, const clang::FunctionDecl &callee,
                     const clang::VarDecl &parameter);
  void initializeMembers(const clang::CXXConstructorDecl &constructor);

  // library.cpp
  std::optional<Value> callLibrary(const clang::CallExpr &call, const clang::FunctionDecl &callee,
                                   const clang::Expr *object, Arguments arguments);
  std::optional<Value> callBuiltin(const clang::CallExpr &call, const clang::FunctionDecl &callee);
  std::optional<Value> callContainer(const std::string &name, const Place &container,
                                     Arguments arguments);
  Value callSmartPointer(const std::string &name, const Place &owner, Arguments arguments,
                         clang::QualType result);
  std::optional<Value> callOperator(const clang::CXXOperatorCallExpr &call);
  Value extremeOf(const Value &list, bool isLeast);
  std::optional<Value> callComplex(const clang::CallExpr &call, const std::string &name,
                                   const clang::Expr *operand);

  // copies.cpp
  std::optional<Value> callCopy(const std::string &name, Arguments arguments);
  Value copyElements(const Value &to, const ExprPtr &count, const Value &from);
  ExprPtr elementsIn(const ExprPtr &bytes, const Value &pointer);

  Surroundings &around_;
  Lessons &lessons_;
  std::map<int, Slot> &slots_;
  Draft draft_;
  Types types_;
  Memory memory_;
  Constants constants_;

  State state_;
  std::deque<Frame> frames_;
  /// A loop is open from its condition on, and in `loops_` from its body on.
  std::deque<OpenLoop> open_;
  std::vector<std::string> loops_;
  /// The arrays of local objects, and the values that outer variables start with.
  std::map<int, std::string> temporaries_;
  std::map<int, Value> initialValues_;
  std::set<int> assigned_;
  std::set<int> movedPointers_;
  /// When the last swap was made. Nothing may follow one.
  std::optional<int> swapTime_;
  bool isInLoopTest_ = false;
  /// How many statements stand for `memcpy` and its kin.
  size_t copies_ = 0;

  /// The node being executed, and the innermost that stands in the nest itself.
  const clang::Stmt *current_ = nullptr;
  const clang::Stmt *currentInNest_ = nullptr;
  /// How many nodes are being executed.
  int depth_ = 0;
};

} // namespace renest::builder
