// A loop nest, free of Clang's types: what the front end builds and all later stages read.
//
// Names. Loops, invariants and arrays each have a name that is unique among all three. It is the
// user's identifier, with `#2`, `#3` added where that repeats. Code generation picks the C name.
// Texts. A member called `text` or the like is source code that is valid just above the nest.
#pragma once

#include "model/expr.h"
#include "support/permissions.h"

namespace renest {

/// A set of iterations: the enclosing loops, outermost first, and the values of their counters.
struct Scope {
  std::vector<std::string> loops;
  /// The bounds of all those loops, and any further tests on counters. The bounds must be affine;
  /// the further tests need not be.
  Condition domain;
};

/// Its counter moves by one. For any other step, the counter is the iteration's number, and the
/// user's variable is `start + step * counter`.
struct Loop {
  std::string name;
  bool descending = false;
  /// Pairs of arrays that trade places at the very end of each iteration. Only an outermost loop
  /// has them, and the arrays' `swappedText` is set.
  std::vector<std::pair<std::string, std::string>> swaps;
  /// With swaps, the counter's first and last values.
  Poly first;
  Poly last;
  /// Set by `unswap`: the statements no longer see the swaps, and this many are owed at the end.
  std::optional<Poly> swapsOwed;
  Location where;
};

/// Bytes that an invariant was read from, and that the nest must be shown not to overwrite.
struct Cell {
  std::string addressText; ///< a pointer: `layer`, `&total`, `this`
  std::string sizeText;    ///< `sizeof *layer`
};

/// A value that stays the same throughout the nest: a size, a factor, a base pointer.
struct Invariant {
  std::string name;
  /// A primary or postfix expression. It is in the user's terms, and names no other invariant.
  std::string text;
  Type type;
  /// For a base pointer, the type to declare its copy with (`const float *`); `type` is unused.
  std::string pointerTypeText;
  /// Whether the block reads it once, into a local. Plain local variables and constants are not.
  bool isLoaded = false;
  /// Another build may give it another type. A static test then keeps the block from running,
  /// but it must still compile.
  bool isRetypable = false;
  /// If set, `text` may be evaluated only if this scope has an iteration. Its domain names only
  /// invariants that come earlier.
  std::optional<Scope> reached;
  std::vector<Cell> cells;
  /// Its value in this build, where that is a constant. Only the planner may rely on it.
  std::optional<int64_t> hint;
};

struct Array {
  enum Layout : uint8_t {
    Dense,         ///< contiguous; all subscripts but the first stay inside their dimension
    RowPointers,   ///< `T **`, two subscripts: rows may overlap or repeat
    NestedVectors, ///< `vector<vector<T>>`, two subscripts: rows are distinct
  };
  enum Origin : uint8_t {
    Unknown,   ///< may overlap any array or cell that is not Private
    Restrict,  ///< an unchanged `restrict` parameter, and no other base is derived from it
    Object,    ///< a whole variable of its own: overlaps no other Object
    Private,   ///< a local variable that no pointer reaches
    Temporary, ///< declared in the nest, or made by the front end: the block declares its own
  };

  std::string name;
  Layout layout = Dense;
  Origin origin = Unknown;
  /// What the subscripts follow (for a scalar, the lvalue), as a postfix expression. If the region
  /// has an invariant with the array's own name, that is the base, and this is unused.
  std::string text;
  /// The number of elements in the first dimension, where the type or container tells.
  std::string lengthText;
  /// As for Invariant.
  bool isRetypable = false;
  /// False if nothing can read what the nest leaves here.
  bool isLiveAfter = true;
  /// Temporary only: how many loops enclose the declaration, and the size of each dimension.
  int depth = 0;
  std::vector<int64_t> extents;
  /// The pointer variable or container to exchange, if a loop swaps this array.
  std::string swappedText;
};

/// `if (predicate) target = value;`, once for each iteration of the scope.
struct Statement {
  /// `S1`, `S2`, ... in the order of the source.
  std::string name;
  Scope scope;
  /// Bool, or null. A test that involves no counter, or depends on data, belongs here.
  ExprPtr predicate;
  Access target;
  /// Has the target's type. `x += y` is `x = x + y`, with its conversions.
  ExprPtr value;
  Location where;
};

/// The model is right only if this holds in every iteration of the scope. The guard tests it.
struct Assumption {
  Scope scope;
  Condition holds;
  /// For a refusal: "`i + down` does not wrap around".
  std::string meaning;
  Location where;
};

/// A run-time test that is not about integers. It is made once all invariants are loaded.
struct Requirement {
  /// Empty, or the head of a loop to repeat the test in: `for (const auto &row : rows)`.
  std::string loopText;
  /// True if the original must run.
  std::string failsText;
};

struct Dialect {
  bool isCxx = false;
  /// The year of the language standard: 1989, 1999, 2011, 2017, ...
  int year = 2011;
  /// C89, or `-Wdeclaration-after-statement`.
  bool declaresFirst = false;
  bool isConstexpr = false;
  /// In a template, where `staticTests` must discard the block with `if constexpr`.
  bool isDependent = false;
};

struct Region {
  std::vector<Loop> loops;
  /// In the order of the source. Statements that share a loop are adjacent.
  std::vector<Statement> statements;
  std::vector<Invariant> invariants;
  std::vector<Array> arrays;
  std::vector<Assumption> assumptions;
  std::vector<Requirement> requirements;
  /// Constant expressions that hold for the types and template arguments that were modelled.
  std::vector<std::string> staticTests;
  /// The local variables and parameters from outside the nest that its source names.
  std::vector<std::string> outerVariables;
  /// The nest is under `omp parallel for`, so a block must keep its threads.
  bool isThreaded = false;
  /// A variable that it uses and that each thread may have its own of, or empty.
  std::string threadLocal;
  Dialect dialect;
  /// Set by the driver, not the front end.
  Permissions allowed;
  /// Set by a step that may round differently from the source.
  bool changesRounding = false;
  /// Whether a declaration above the nest would hide or clash with something, macros included.
  std::function<bool(const std::string &)> isNameTaken = [](const std::string &) { return false; };

  /// Null if there is none of that name.
  const Loop *findLoop(const std::string &name) const;
  const Invariant *findInvariant(const std::string &name) const;
  const Array *findArray(const std::string &name) const;
  /// `name#2`, or the first such name that is free.
  std::string freshName(const std::string &name) const;
  /// Readable text, one line for each part, for tests and reports of bugs.
  std::string str() const;
};

/// The name without its `#2`.
std::string identifierOf(const std::string &name);

} // namespace renest
