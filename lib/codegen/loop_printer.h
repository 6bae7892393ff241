// Prints a checked loop tree: bounds from the statements' domains, full tiles apart from the rest.
#pragma once

#include "codegen/full_tiles.h"
#include "codegen/registers.h"
#include "codegen/vector_printer.h"

namespace renest {

class LoopPrinter {
public:
  LoopPrinter(ScalarPrinter &scalars, VectorWidth &width)
      : scalars_(scalars), names_(scalars.names), indices_(scalars.indices), width_(width) {}

  Lines print(const Node &root, const Set &known);

private:
  enum class Tiles : uint8_t { Undecided, Full, Partial };

  struct Context {
    Set known;
    Names outer;
    Tiles tiles = Tiles::Undecided;
    bool isPhase = false;
    /// The size of each tile around here.
    Substitution tileSizes;
    /// Inside a vector: the variable that its lanes differ in, and its value in the first.
    std::string lane;
    Poly firstLane;

    Context inside(const std::string &variable, const Set &facts) const;
  };

  /// What stands between the parentheses of a `for`.
  struct Header {
    std::string variable;
    /// Nothing if the variable is already declared and set.
    std::optional<Poly> first;
    Poly last;
    Poly step = 1;
    Condition also;
    /// How far short of `last` the loop stops.
    Poly margin;
  };

  /// The top of a loop's body, where the bounds that depend on nothing further in are declared.
  struct Shelf {
    size_t depth;
    Names outer;
    Lines declarations;
  };

  /// A local for a minimum or maximum, so that it is written and computed once.
  Poly named(const Poly &poly, const std::string &wanted);
  /// The first iteration that whole groups of `group` leave over.
  Poly remainderStart(const std::string &variable, const Bounds &bounds, const Poly &group,
                      const Set &known);
  Lines body(const Node &node, const Context &context);
  Lines leaf(const Statement &statement, const Context &context);
  Line declare(const Buffer &buffer, bool isVector, const Node &scope);
  Lines loop(const Node &node, Context context);
  std::optional<Lines> withTestHoisted(const Node &node, const Context &context);
  Lines bounded(const Node &node, const Bounds &bounds, const Context &context);
  Lines withRegisters(Node node, const Condition &runs, const Context &outside,
                      const Context &inside, const std::function<Lines(const Node &)> &print);
  Line forLine(const Header &header);
  Lines plain(const Node &node, const Bounds &bounds, const std::function<Lines()> &body);

  // In threads.cpp.
  Lines wavefront(const Node &node, const Bounds &bounds, const Context &outside,
                  const Context &inside);
  /// With `--parallel`, the test that a loop on threads has enough work.
  std::string worthThreads(const Node &node);

  // In separation.cpp: loops whose full tiles have code of their own.
  Lines separated(const Node &node, const Bounds &bounds, const FullTiles &full,
                  const Context &outside, const Context &inside);
  Lines singleVector(const Node &node, const Bounds &bounds, const Context &outside,
                     const Context &inside);
  Lines fullLanes(const Node &node, const Context &context);
  Lines transposed(const Node &node, const Context &context);

  // In unrolling.cpp: loops that are repeated or merged as text.
  Lines copyAt(const Node &node, const Poly &value, const Context &context);
  std::optional<Lines> withSteadyState(const Node &node, Context context);
  Lines unrolled(const Node &node, const Bounds &bounds, const Context &outside);
  Lines coalesced(const Node &node, const Bounds &bounds, const Context &inside);

  ScalarPrinter &scalars_;
  Vocabulary &names_;
  IndexPrinter &indices_;
  VectorWidth &width_;
  std::vector<Shelf> shelves_;
  int candidates_ = 0;
};

Poly stepOf(const Node &loop);

} // namespace renest
