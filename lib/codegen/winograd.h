// Prints a convolution as Winograd's transforms round a batch of small matrix products.
#pragma once

#include "codegen/scalar_printer.h"
#include "codegen/vector_width.h"

namespace renest {

/// For a loop that `winograd` has marked, once its buffers are declared.
Lines printWinograd(const Node &loop, const Set &known, ScalarPrinter &scalars, VectorWidth &width);

} // namespace renest
