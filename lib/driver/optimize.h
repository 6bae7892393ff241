// From a modelled nest to code: normalise, plan or parse a recipe, apply it, check it, print it.
#pragma once

#include "frontend/nest.h"
#include "plan/options.h"
#include "structure/operation.h"
#include "support/code.h"

namespace renest {

struct OptimizeRequest {
  PlanOptions options;
  Permissions allowed;
  /// The user's steps. Without them, the planner decides.
  std::optional<std::string> recipe;
  /// Write for `--replace`: leave out the fallback if nothing has to be tested.
  bool replace = false;
  /// Fill in `Outcome::dependences`.
  bool explain = false;
  /// A label for the original nest that is unique in its file.
  std::string label = "original_loop";
};

struct Outcome {
  /// Nothing if the nest is left alone.
  std::optional<Code> code;
  std::string recipe;
  /// Those of the permissions that the code needs. With `reassociate`, it changes rounding.
  Permissions uses;
  /// Why it is left alone.
  std::optional<Refusal> refusal;
  /// Whether the loops inside, or the nests of a sequence, may do better alone.
  Next next = Next::SkipInner;
  /// For reports: the names that recipes use, and one line for each dependence.
  std::vector<Note> loops;
  std::vector<Note> statements;
  std::vector<std::string> dependences;
};

/// Throws UserError if the request's recipe is malformed, does not fit the nest or is illegal.
/// Safe to call from several threads.
Outcome optimize(const Nest &nest, const OptimizeRequest &request);

/// For reports. Safe to call from several threads.
Operation operationOf(const Region &region);

} // namespace renest
