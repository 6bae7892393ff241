// What one run over the nest writes down, and what it teaches the next run.
//
// A run is optimistic: it takes every variable for a symbol that can be substituted, and every
// value for one that can be computed where it is used. Where that proves wrong, it notes a lesson
// and starts again. Lessons only accumulate, so the runs end.
#pragma once

#include "frontend/builder/indices.h"
#include "model/region.h"

#include <tuple>

namespace renest::builder {

struct Restart {};

struct Lessons {
  /// Variables that need statements of their own.
  std::set<int> stored;
  /// Loads and tests that must be saved in a temporary where they stand.
  std::set<int> saved;
  /// For each loop, the variables from outside it that it changes.
  std::map<int, std::set<int>> carried;
  /// Loops whose counter must be the number of the iteration.
  std::set<int> countedFromZero;
  /// Pointers that the nest casts to another type.
  Names reinterpreted;
  /// The arrays that the nest writes, and the variables that hold or point to one.
  Names written;

  /// How many nodes all runs together have executed.
  int effort = 0;

  /// A number for a part of something that has one. It is positive, and the same in every run.
  int id(int parent, const void *part, int64_t index = 0);

private:
  std::map<std::tuple<int, const void *, int64_t>, int> ids_;
};

/// Throws Restart unless the lesson is known.
template <typename Lesson>
void learn(std::set<Lesson> &known, const Lesson &lesson) {
  if (known.insert(lesson).second)
    throw Restart{};
}

struct Branch {
  ExprPtr test;
  /// The number of loops around the test.
  size_t depth = 0;
  /// The same for the two arms of one evaluation of a test. 0 for other tests.
  int fork = 0;
};

/// Where in the nest something happens.
struct Context {
  std::vector<std::string> loops;
  std::vector<Branch> path;
  /// Tests that are assumed to hold, and without which the original would not get here.
  std::vector<ExprPtr> passed;
};

struct DraftLoop {
  Loop loop;
  Condition bounds;

  int id = 0;
};

struct DraftStatement {
  Context context;
  Access target;
  ExprPtr value;
  Location where;
  int time = 0;
  /// The substituted variable whose value this only hands to the code after the nest, or 0.
  int handsOver = 0;
};

struct DraftAssumption {
  Context context;
  Condition holds;
  std::string meaning;
  Location where;
};

struct DraftInvariant {
  Invariant invariant;
  /// The objects behind pointers that reading it touches, as keys of `Draft::proofs`.
  std::vector<std::string> needs;
  std::vector<Requirement> requirements;
  /// Keep it even if no statement names it.
  bool isNeeded = false;
};

/// The original touches the object there, so it exists if that context is reached.
struct Proof {
  Context context;
  /// The first invariant that is read from the object.
  std::string invariant;
};

/// When the original makes a load. The model makes it where its value is used.
struct Read {
  int site = 0;
  int time = 0;
  size_t depth = 0;
};

struct Use {
  ExprPtr expr;
  Context context;
  int time = 0;
};

/// A variable's value that has no formula, or none yet.
struct Unknown {
  int slot = 0;
  /// Set if the variable cannot be stored instead.
  std::optional<Refusal> refusal;
};

/// Names in a draft are a mark and a number. The user's names come last, for what is still used.
struct Draft {
  enum Mark : char { Fixed = '@', Counter = '%', Placeholder = '?' };

  std::vector<DraftLoop> loops;
  std::vector<DraftStatement> statements;
  std::vector<DraftAssumption> assumptions;
  std::vector<DraftInvariant> invariants;
  std::vector<Array> arrays;
  std::map<std::string, std::string> identifiers;
  std::map<std::string, Proof> proofs;

  std::map<std::string, Unknown> unknowns;
  /// Formulas for placeholders. Each names only placeholders whose formulas come later.
  std::vector<std::pair<std::string, Poly>> formulas;

  int clock = 0;
  std::map<ExprPtr, Read> reads;
  /// The sites of the tests that read memory.
  std::map<ExprPtr, int> tests;
  /// Besides those in statements.
  std::vector<Use> uses;

  std::string newName(Mark mark, const std::string &identifier);
  void assume(const Context &context, const Condition &holds, const std::string &meaning,
              const Location &where);
  DraftLoop &loop(const std::string &name);
  DraftInvariant &invariant(const std::string &name);
  Array &array(const std::string &name);
};

/// Whether any of the names is a counter or a placeholder.
bool varies(const Names &names);

/// Throws Restart if a load would see a later write, or a test would be repeated.
void checkEvaluationOrder(const Draft &draft, Lessons &lessons);

/// Throws Restart or Refusal if the draft uses a value that has no formula.
Region finish(const Draft &draft, Lessons &lessons);

/// Drops what nothing uses, and gives the rest the user's names.
void tidy(Region &region, const Draft &draft,
          const std::function<Scope(const Context &)> &scopeOfProof);

} // namespace renest::builder
