#include "rules/edit.h"

#include <algorithm>

namespace renest {
namespace {

using Matrix = std::vector<std::vector<int64_t>>;

Matrix minorOf(Matrix matrix, size_t row, size_t column) {
  matrix.erase(matrix.begin() + static_cast<ptrdiff_t>(row));
  for (std::vector<int64_t> &each : matrix)
    each.erase(each.begin() + static_cast<ptrdiff_t>(column));
  return matrix;
}

/// A Poly, because its arithmetic checks for overflow.
Poly determinant(const Matrix &matrix) {
  Poly sum = matrix.empty() ? 1 : 0;
  for (size_t column = 0; column < matrix.size(); ++column)
    if (matrix[0][column] != 0)
      sum +=
          (column % 2 == 0 ? 1 : -1) * matrix[0][column] * determinant(minorOf(matrix, 0, column));
  return sum;
}

std::vector<std::string> tupleOf(const Edit &edit, const std::string &text) {
  const std::vector<std::string> whole = splitList(text);
  edit.expect(whole.size() == 1 && whole[0].starts_with('(') && whole[0].ends_with(')'));
  return splitList(whole[0].substr(1, whole[0].size() - 2));
}

/// The old loops in terms of the new, and where that is a whole number.
struct Inverse {
  Substitution values;
  Condition isWhole;
};

Inverse invert(const Edit &edit, const std::vector<std::string> &loops,
               const std::vector<Poly> &results) {
  Matrix matrix;
  std::vector<Poly> shifted;
  for (size_t row = 0; row < loops.size(); ++row) {
    Poly offset = results[row];
    matrix.emplace_back();
    for (const std::string &loop : loops) {
      matrix.back().push_back(results[row].slope(loop).value_or(0).constantTerm());
      offset = offset.substitute({{loop, 0}});
    }
    shifted.push_back(Poly::variable(loops[row]) - offset);
  }
  const int64_t scale = determinant(matrix).constantTerm();
  if (scale == 0)
    edit.fail("the map is not invertible");
  Inverse inverse;
  for (size_t column = 0; column < loops.size(); ++column) {
    Poly scaled;
    for (size_t row = 0; row < loops.size(); ++row)
      scaled += (((row + column) % 2 == 0) == (scale > 0) ? 1 : -1) *
                determinant(minorOf(matrix, row, column)) * shifted[row];
    const Poly value = Poly::floorQuotient(scaled, std::abs(scale));
    inverse.values[loops[column]] = value;
    inverse.isWhole = inverse.isWhole && equal(std::abs(scale) * value, scaled);
  }
  return inverse;
}

void apply(Edit &edit) {
  constexpr size_t mostLoops = 8;
  edit.expect(edit.arguments.size() == 1 && edit.arguments[0].isQuoted);
  const std::string &text = edit.arguments[0].name;
  const size_t arrow = text.find("->");
  edit.expect(arrow != std::string::npos);
  const std::vector<std::string> loops = tupleOf(edit, text.substr(0, arrow));
  const std::vector<std::string> texts = tupleOf(edit, text.substr(arrow + 2));
  const Names named(loops.begin(), loops.end());
  if (loops.empty() || loops.size() > mostLoops || named.size() != loops.size() ||
      texts.size() != loops.size())
    edit.fail("the map must take up to 8 different loops, and give as many values");
  for (const std::string &name : loops)
    edit.change(name, [&](Node &loop, const Path &) {
      edit.requirePlain(loop);
      loop.tile.clear();
    });

  std::map<const Piece *, Inverse> inverses;
  for (Placed &placed : piecesIn(edit.tree)) {
    std::erase_if(placed.loops, [](const Node *loop) { return loop->kind == Node::Tile; });
    const auto isNamed = [&](const Node *loop) { return named.contains(loop->name); };
    if (!edit.selects(*placed.piece) ||
        std::ranges::count_if(placed.loops, isNamed) != std::ssize(loops))
      continue;
    std::erase_if(placed.loops, [&, seen = size_t{0}](const Node *loop) mutable {
      const bool isInside = seen == loops.size();
      seen += isNamed(loop) ? 1 : 0;
      return isInside;
    });
    std::vector<Poly> results;
    results.reserve(texts.size());
    for (const std::string &each : texts)
      results.push_back(edit.expression(each, placed.loops));
    inverses[placed.piece] = invert(edit, loops, results);
  }
  if (inverses.empty())
    edit.fail("no statement is inside all of these loops");
  forEachPiece(edit.tree, [&](Piece &piece) {
    if (const auto found = inverses.find(&piece); found != inverses.end()) {
      substitute(piece, found->second.values);
      piece.statement.scope.domain = piece.statement.scope.domain && found->second.isWhole;
    }
  });
}

} // namespace

extern const Rule affineRule = {
    .name = "affine",
    .forms = "`affine(\"(i, j) -> (i + j, j)\")` or `affine(S2, \"...\")`",
    .meaning = "Gives the named loops new values, by any invertible affine map. With a statement, "
               "only for that one.",
    .example = "affine(\"(i, j) -> (i + j, j)\")",
    .before = "for (i...)\n"
              "  for (j...) S(i, j);",
    .after = "for (i...)\n"
             "  for (j...) S(i - j, j);",
    .editTree = apply,
};

} // namespace renest
