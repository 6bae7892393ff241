// C computes with bytes in `int`. Where the values fit in less, a vector holds more of them.
#pragma once

#include "schedule/loop_tree.h"

namespace renest {

/// Gives each integer operation and buffer the narrowest type that holds every value it can have.
Node narrowed(Node tree);

} // namespace renest
