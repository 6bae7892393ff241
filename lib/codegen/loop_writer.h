// Writes loops whose bounds are given, over vectors of one type, for code that has no loop tree.
#pragma once

#include "codegen/scalar_printer.h"
#include "codegen/vector_width.h"

namespace renest {

class LoopWriter {
public:
  using Body = std::function<Lines(const Poly &)>;
  /// The text of an lvalue for each value of an index.
  using Place = std::function<std::string(const Poly &)>;
  struct Range {
    Poly first;
    Poly end;
  };

  LoopWriter(ScalarPrinter &scalars, VectorWidth &width, const Type &type)
      : scalars_(scalars), names_(scalars.names), width_(width), vector_(names_.vectorType(type)),
        zeros_(names_.zeros(type)) {}

protected:
  /// A loop that plainly runs once is only its body.
  Lines loop(const std::string &wanted, const Range &range, const Poly &step, const Body &body);
  Lines unrolled(const std::string &wanted, const Poly &count, const Body &body);
  /// Declares a constant, at the end of `lines`.
  Poly local(const std::string &wanted, const Poly &value, Lines &lines);
  /// Declares an array of vectors there, and returns its name.
  std::string vectors(const std::string &wanted, const std::vector<Poly> &extents, Lines &lines);
  std::string at(std::string array, const std::vector<Poly> &subscripts) const;
  /// The vector that starts at an element.
  std::string vectorAt(const Access &first, const std::string &qualifiers = "");
  /// Copies a square of vectors, and turns it.
  Line transpose(const Place &to, const Place &from);
  static Lines assign(const std::string &to, const std::string &value, const std::string &op = "=");
  static Lines commented(const std::string &text, Lines lines);

  ScalarPrinter &scalars_;
  Vocabulary &names_;
  VectorWidth &width_;
  std::string vector_;
  std::string zeros_;
  Poly lanes_ = Poly::variable(lanesName);

private:
  Poly variable(const std::string &wanted);
  std::string text(const Poly &poly) const { return scalars_.indices.print(poly).text; }
};

} // namespace renest
