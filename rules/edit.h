// What rules are made of: their arguments, and a few ways to rebuild a loop tree.
#pragma once

#include "analysis/legality.h"
#include "rules/rule.h"
#include "support/text.h"

namespace renest {

class Edit {
public:
  /// Leading arguments that name statements limit the step to the loops around them.
  Edit(const Step &step, const Program &program, Node &tree);

  const Program &program;
  Node &tree;
  std::vector<Argument> arguments;
  std::vector<std::string> statements;

  [[noreturn]] void fail(const std::string &why) const;
  /// Fails, showing how the step is written, unless the condition holds.
  void expect(bool isWellFormed) const;
  /// The only argument, which must name a loop and have no value.
  std::string soleLoop() const;
  /// Fails, with the nearest name, unless there is such a loop.
  std::string loop(const std::string &name) const;
  void requireStatement(const std::string &name) const;
  int64_t integer(const Argument &argument) const;
  /// A positive number of iterations or of vectors.
  Poly size(const Argument &argument) const;
  /// An affine expression in the sizes and the `outer` loops.
  Poly expression(const std::string &text, const Path &outer) const;

  bool selects(const Piece &piece) const;
  bool selects(const Node &loop) const;

  /// Replaces each selected copy of a loop. It is also given the loops around it.
  void replace(const std::string &name,
               const std::function<std::vector<Node>(Node, const Path &)> &with);
  void change(const std::string &name, const std::function<void(Node &, const Path &)> &edit);
  /// Reorders the loops around each statement. Neighbours then share the loops that they still
  /// have in common, and the others are distributed.
  void reorder(const std::function<void(const Piece &, Path &)> &edit);

  /// Adds a tile loop just outside each selected copy, and returns its name.
  std::string stripMine(const std::string &name, const Poly &size);
  /// Makes each selected copy a loop of lanes, below all sequential loops.
  void sinkAsLanes(const std::string &name, Node::Kind kind);
  /// Two loops, in the order in which they run: below `at`, and from there on.
  std::vector<Node> cut(const Node &loop, const Poly &at, const Path &outer) const;
  /// Fails for a tile loop or a loop of lanes, whose variable a step may not redefine.
  void requirePlain(const Node &loop) const;
  Bounds boundsOfLoop(const Node &loop, const Path &outer) const;

private:
  const Step &step_;
};

/// Whether a statement's name, such as `S2`, covers a piece's, such as `S2a`.
bool covers(const std::string &statement, const std::string &piece);
const Rule &ruleNamed(const std::string &name);

} // namespace renest
