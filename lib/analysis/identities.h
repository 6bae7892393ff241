// Operations that change no bit of any operand.
#pragma once

#include "model/expr.h"

namespace renest {

/// Without `x * 1`, `x - 0`, `-(-x)`, a conversion there and back, and their like. In floating
/// point, `x + 0` stays: it turns -0 into +0.
ExprPtr withoutIdentities(const ExprPtr &expr);

} // namespace renest
