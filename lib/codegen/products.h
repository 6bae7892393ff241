// The guard keeps each size below 2^31, but a product of three, or a sum of products, can overflow.
#pragma once

#include "codegen/scalar_printer.h"
#include "poly/set.h"

namespace renest {

/// C tests, all false only if no step in evaluating the polynomials overflows for its invariants'
/// sake. They are in floating point, so that they cannot overflow themselves.
std::vector<std::string> productsTooLarge(const std::vector<Poly> &polys, const Set &known,
                                          ScalarPrinter &printer);

} // namespace renest
