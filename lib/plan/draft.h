// A recipe in the making, with the tree that it gives.
#pragma once

#include "rules/rule.h"

namespace renest {

class Draft {
public:
  Draft(const Program &program, Steps steps);

  /// Applies a step to the loops around some statements. Throws UserError if it does not fit.
  void add(const std::string &rule, const std::vector<std::string> &statements,
           const std::vector<Argument> &arguments);
  /// Keeps what `build` adds only if the result is legal, and has storage for every size.
  bool attempt(const std::function<void(Draft &)> &build);

  const Program &program() const { return *program_; }
  const Node &tree() const { return tree_; }
  const Steps &steps() const { return steps_; }
  /// The piece of that name. Throws UserError if a cut has left none.
  Placed find(const std::string &name) const;
  /// The loop of that name around a piece, or null.
  const Node *loopAround(const std::string &piece, const std::string &name) const;

  /// Whether buffers may have a size that is tested at run time.
  bool allowsOpenBuffers = false;

private:
  const Program *program_;
  Node tree_;
  Steps steps_;
};

Argument sized(const std::string &loop, const Poly &size);
Poly vectors(int64_t count);

} // namespace renest
