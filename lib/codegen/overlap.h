// The tests that what a nest writes overlaps nothing else that it touches.
#pragma once

#include "analysis/program.h"
#include "codegen/scalar_printer.h"

namespace renest {

class Footprints {
public:
  /// Throws Refusal if an array that may overlap another has no known extent.
  Footprints(const Program &program, const Set &known);

  /// What must hold for the extents to be right, and for rows not to run into each other.
  const Condition &assumptions() const { return assumptions_; }
  /// What the tests evaluate.
  std::vector<Poly> extents() const;
  Lines overlapTests(const std::string &bail, ScalarPrinter &printer) const;

  struct Entry {
    const Array *array = nullptr;
    bool isWritten = false;
    bool isScalar = false;
    /// Of the first subscript; nothing for the whole length.
    std::optional<Bounds> rows;
    /// Of the second, where rows are separate.
    Bounds columns;
  };

private:
  bool mayOverlapAnother(const Entry &entry) const;
  void measure(Entry &entry, const std::vector<Use> &uses, const Set &known);

  const Region &region_;
  std::vector<Entry> entries_;
  std::vector<Cell> cells_;
  Condition assumptions_;
};

} // namespace renest
