// Finds room for buffers: on the stack, or with --scratch on the heap. Part of the legality check.
#pragma once

#include "schedule/loop_tree.h"

namespace renest {

/// A little under the 64 KB that are promised, for the compiler's own spills.
inline constexpr int64_t stackBytes = int64_t{60} * 1024;
/// What aligning costs at most: once for each buffer on the heap, and once for the allocation.
inline constexpr int64_t heapPadding = 64;
inline constexpr int widestVectorBytes = 64;

/// At least the size of one element.
int64_t bytesOf(const Type &type);

/// Gives each buffer its home, and sizes those on the stack whose extents are known only at run
/// time. Returns the widest vector, in bytes, with which all fit. Throws UserError if none does.
int fitInMemory(Node &tree, int laneBytes, int64_t scratchBytes);

} // namespace renest
