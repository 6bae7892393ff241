// Which reads find a value that the region itself stored.
#pragma once

#include "analysis/uses.h"

namespace renest {

/// Positions in a region's statements.
using Group = std::vector<size_t>;

std::vector<Use> usesOf(const Statement &statement, const std::string &array);
/// The statements that read or write the array.
Group usersOf(const Region &region, const std::string &array);

/// The iterations of `reader`, primed, in which `read` finds an element that none of the `writers`
/// has certainly stored during the same iteration of the first `depth` loops.
Set exposedIterations(const Region &region, const Group &writers, size_t reader, const Use &read,
                      size_t depth);
/// The sizes for which the group has such a read of the array.
Set sizesThatExpose(const Region &region, const Group &group, const std::string &array,
                    size_t depth);

} // namespace renest
