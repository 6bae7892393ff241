// Turns temporaries and packs into buffers that loops declare. Part of the legality check.
#pragma once

#include "analysis/program.h"
#include "schedule/loop_tree.h"

namespace renest {

/// One subscript of a buffer runs from `first` for `size` elements.
struct Axis {
  Poly first;
  Poly size;
};

/// The axis that holds each of `values` during one iteration of the `outer` loops: within a tile
/// if `point` is tiled there, else as long as the whole nest needs. Throws UserError.
Axis axisFor(const std::vector<Evaluated> &values, const std::optional<Poly> &point,
             const Piece &piece, const Path &outer);
Buffer bufferOf(const std::string &name, const Type &type, const std::vector<Axis> &axes);
/// The access to a buffer's element.
Access elementOf(const Buffer &buffer, const std::vector<Axis> &axes,
                 const std::vector<Poly> &values);

/// The tree with all buffers declared and filled, and the finals after it. Throws UserError.
Node withStorage(const Program &program, const Node &tree);

int laneBytesOf(const Node &tree);

} // namespace renest
