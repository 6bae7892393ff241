// Writes the body of one random function.
#pragma once

#include "tests/random/values.h"

#include <functional>
#include <set>

namespace renest::test {

class NestWriter {
public:
  NestWriter(Dice &dice, const Function &function, const Setting &setting);

  std::string body();

private:
  using Content = std::function<void()>;

  // nest_writer.cpp: loops and statements
  void line(const std::string &text);
  void braced(const std::string &head, const Content &content);
  /// Declares a variable above the nest, once, and passes its last value out.
  void declareOutside(const std::string &type, const std::string &name, bool isReadAfter);
  std::string loopHead(Counter &counter);
  void loop(const Content &content);
  /// Opens loops until the nest has its depth.
  void innermost(const Content &content);
  void assign(const Operand &target, const std::string &value);
  void store();
  void storeFrom(const Operand &operand);
  void reduceInto(const Operand &sum);
  Operand newScalar(const std::string &stem);
  /// Gives the scalar its first value, in a declaration here or above the nest.
  void define(const Operand &scalar, const std::string &value);
  void temporary();
  /// A sum over the whole nest, or a value that each iteration hands to the next.
  void carriedScalar();
  void conditional();
  void statement();
  void accumulator();
  /// A row that each iteration fills and then uses.
  void scratchRow();
  /// A loop that reads or writes through a row pointer, a running pointer or a running index.
  void runner();
  void nest();

  // shapes.cpp: whole bodies, like those that the planner has strategies for
  void timeLoop(const std::string &swap);
  void stencil();
  void product();
  /// Consecutive nests, each of which reads what the last left in a temporary array.
  void pipeline();
  /// Declares one, and returns its element, with `$1` for the row and `$2` for the column.
  Operand temporaryArray();
  /// Most calls have one plane, and strides whose product overflows any integer.
  void planes();

  Dice &dice_;
  const Function &function_;
  const Setting &setting_;
  Values values_;
  size_t depth_;
  int statementsLeft_;
  bool countsOutside_;
  bool hasPlainLoops_;
  size_t indent_ = 1;
  int scalarCount_ = 0;
  std::set<std::string> outside_;
  std::string before_;
  std::string text_;
  std::string after_;
};

} // namespace renest::test
