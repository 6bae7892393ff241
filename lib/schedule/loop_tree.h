// A schedule: loops with names, and statements at the leaves.
//
// A loop has no bounds of its own. It runs over whatever values its statements' domains allow, so
// a transformation only moves nodes and substitutes variables. A tile loop's variable is the first
// point of the tile. Nothing is assumed of where tiles start, so their size can stay symbolic.
#pragma once

#include "model/region.h"

namespace renest {

/// The number of elements in a vector: an invariant that the block picks with `#if`.
inline const std::string lanesName = "$lanes";
inline constexpr int64_t mostLanes = 64;

/// Some of the iterations of one statement, in terms of the loops around it.
struct Piece {
  /// Its name is the piece's (`S2a`), and its scope has only the domain.
  Statement statement;
  /// Which of the region's statements it is, unless it is a pack's copy.
  static constexpr size_t copied = SIZE_MAX;
  size_t origin = 0;
  /// The source's counters.
  Substitution counters;
  /// For each tile loop around it, the value that is tiled.
  Substitution tiled;
  /// The tile loops that its domain was cut along. The other pieces must see the same tiles.
  Names cutAlong;
};

/// Copies an array's accesses to a buffer at the top of a loop's body.
struct Pack {
  std::string array;
  /// If given, only the accesses that these inner loops index, in this layout.
  std::vector<std::string> loops;
};

/// A local array or scalar that a loop's body declares.
struct Buffer {
  /// With ThreadHeap, each thread has its own part of the heap.
  enum Home : uint8_t { Stack, Heap, ThreadHeap };

  std::string name;
  Type type;
  std::vector<Poly> extents;
  /// If the extents are only known at run time, the elements to reserve. It then has one subscript.
  int64_t capacity = 0;
  /// Some path may read it before any store.
  bool needsZeroing = false;
  /// Its elements are whole vectors.
  bool holdsVectors = false;
  Home home = Stack;
};

struct Node {
  enum Kind : uint8_t {
    Leaf,
    Plain,
    Tile,       ///< steps by `size`
    Jam,        ///< a whole tile, unrolled below all sequential loops
    Vector,     ///< innermost; its statements each run for several iterations at once
    Transposed, ///< with the Jam loop around it, copies a square through registers
  };
  /// With Wavefront, it and the tile loop that is its body run by diagonals, each on threads.
  enum Share : uint8_t { Serial, Threads, Wavefront, Cyclic };
  static constexpr int64_t fully = -1;

  Kind kind = Plain;
  /// A loop's variable. The copies of a loop share it. The root has none.
  std::string name;
  std::vector<Node> body;
  Piece piece;

  bool descending = false;
  /// A tile loop's step, or the size of the tile that a point loop runs through.
  Poly size;
  /// A point loop's innermost tile loop. Lanes with a size but no tile loop run from 0.
  std::string tile;
  int64_t unroll = 0;
  /// Runs as one loop with the loop that is its body.
  bool isCoalesced = false;
  Share share = Serial;
  std::string processorText;
  std::string processorsText;
  std::vector<Pack> packs;
  std::vector<Buffer> buffers;
  /// On the first of a convolution's six loops: the outputs along one side of a Winograd tile.
  int winograd = 0;
  /// One library call does the work of this loop and all inside it.
  bool callsLibrary = false;

  bool isLeaf() const { return kind == Leaf; }
  bool isLanes() const { return kind == Jam || kind == Vector || kind == Transposed; }
  bool isThreaded() const { return share == Threads || share == Wavefront; }
  /// A loop of lanes whose whole tile fits in registers.
  bool isRegisterTile() const;
  /// The same loop around another body.
  Node around(std::vector<Node> other) const;
};

using Path = std::vector<const Node *>;
/// A piece, and the loops around it below the node that was searched.
struct Placed {
  const Piece *piece;
  Path loops;
};

Node leafOf(Piece piece);
Node leafOf(Statement statement);
/// The order of the source. The root is a Plain node with no name.
Node treeOf(const std::vector<Statement> &statements, const Region &region);
std::vector<Placed> piecesIn(const Node &node);
void forEachPiece(Node &node, const std::function<void(Piece &)> &visit);
/// Visits the loops below `node`, outer ones first.
void forEachLoop(const Node &node, const std::function<void(const Node &)> &visit);
Names loopNamesIn(const Node &node);
/// Drops the pieces that fail the test, and the loops that become empty.
Node filtered(const Node &node, const std::function<bool(const Piece &)> &keep);

Statement substituted(const Statement &statement, const Substitution &values);
/// Writes the old variables of every piece below `node` in terms of new ones.
void substitute(Node &node, const Substitution &values);
void substitute(Piece &piece, const Substitution &values);
/// Where a point lies in its tile.
Condition insideTile(const Poly &point, const Node &tileLoop);

/// One line for each loop and piece.
std::string describe(const Node &root);

} // namespace renest
