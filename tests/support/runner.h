// What compare.cpp, which writes tables of functions, and runner.cpp, which calls them, agree on.
#pragma once

#include <cstddef>
#include <cstdint>

namespace renest::test {

enum class Element : uint8_t { Double, Float, Int, Unsigned, Short, Byte };

constexpr size_t arrayCount = 4;
/// Every array has room for this many rows of this many elements.
constexpr int rowLength = 160;

/// A table of these ends with a null function.
struct Entry {
  void (*function)();
  /// The index of the original: for an original, its own.
  int original;
  int isRestrict;
  struct {
    int element;
    int hasRowPointers;
  } arrays[arrayCount];
};

constexpr const char *entryInC = "struct Entry { void (*function)(void); int original, isRestrict; "
                                 "int arrays[8]; };\n";

/// The runner ends what it prints about each rewrite with this, the number of fast calls and a
/// line end. It prints nothing else about a rewrite that is right.
constexpr const char *verdictMark = "@fast ";

} // namespace renest::test
