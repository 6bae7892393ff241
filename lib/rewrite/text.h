// Lines in a file's bytes. As for a compiler, a line ends with LF, CRLF or a lone CR.
#pragma once

#include <string>
#include <vector>

namespace renest {

/// Bytes `begin` to just before `end`.
struct ByteRange {
  size_t begin = 0;
  size_t end = 0;

  bool contains(size_t offset) const { return begin <= offset && offset < end; }
  bool contains(ByteRange other) const { return begin <= other.begin && other.end <= end; }
  bool overlaps(ByteRange other) const { return begin < other.end && other.begin < end; }
  std::string_view of(std::string_view text) const { return text.substr(begin, end - begin); }
  auto operator<=>(const ByteRange &) const = default;
};

/// Where the line that holds `offset` starts. A byte order mark is not part of the first line.
size_t lineStart(std::string_view text, size_t offset);
/// Where its text ends, and where the next line starts.
size_t lineEnd(std::string_view text, size_t offset);
size_t nextLineStart(std::string_view text, size_t offset);
/// The blanks with which it starts.
std::string_view indentationAt(std::string_view text, size_t offset);
/// The line break to use near `offset`.
std::string_view lineBreakAt(std::string_view text, size_t offset);

/// With spaces for the no-break spaces that text pasted from a web page brings.
std::string withPlainSpaces(std::string_view text);

/// Turns offsets into line numbers, which count from 1, and back.
class LineTable {
public:
  explicit LineTable(std::string_view text);

  unsigned lineOf(size_t offset) const;
  /// The end of the text, for a line past it.
  size_t startOf(unsigned line) const;

private:
  std::vector<size_t> starts;
  size_t size;
};

} // namespace renest
