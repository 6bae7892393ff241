// The one allocation that holds a block's large buffers, with --scratch.
#pragma once

#include "codegen/scalar_printer.h"
#include "poly/set.h"
#include "schedule/loop_tree.h"

namespace renest {

class Heap {
public:
  Heap(const Node &tree, ScalarPrinter &printer);

  bool isUsed() const { return !buffers_.empty(); }
  /// Tests the size and allocates. The loops are printed after this, and passed to `release`.
  Lines allocate(const Set &known, const std::string &bail);
  /// Lets each thread of the loops take a part of its own, and frees the memory after them.
  Lines release(Lines loops);

private:
  Lines sizeTest(const Set &known, const std::string &bail);
  /// Declares where each buffer with that home starts, and returns the name of their total size.
  std::string layOut(Buffer::Home home, const std::string &total, Lines &lines);
  Lines countThreads(const std::string &shared, const std::string &bail);
  void claimParts(Lines &lines);

  ScalarPrinter &printer_;
  Vocabulary &names_;
  std::vector<Buffer> buffers_;
};

/// Declares a buffer as a pointer into that memory.
Line heapDeclaration(const Buffer &buffer, ScalarPrinter &printer);

} // namespace renest
