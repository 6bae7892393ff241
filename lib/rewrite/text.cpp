#include "rewrite/text.h"

#include "llvm/ADT/StringExtras.h"

#include <algorithm>

namespace renest {

size_t lineStart(std::string_view text, size_t offset) {
  constexpr std::string_view byteOrderMark = "\xEF\xBB\xBF";
  const size_t lastBreak = text.substr(0, offset).find_last_of("\r\n");
  if (lastBreak != std::string_view::npos)
    return lastBreak + 1;
  return text.starts_with(byteOrderMark) ? byteOrderMark.size() : 0;
}

size_t lineEnd(std::string_view text, size_t offset) {
  return std::min(text.find_first_of("\r\n", offset), text.size());
}

size_t nextLineStart(std::string_view text, size_t offset) {
  const size_t end = lineEnd(text, offset);
  return std::min(end + (text.substr(end).starts_with("\r\n") ? 2 : 1), text.size());
}

std::string_view indentationAt(std::string_view text, size_t offset) {
  const std::string_view rest = text.substr(lineStart(text, offset));
  return rest.substr(0, rest.find_first_not_of(" \t"));
}

std::string_view lineBreakAt(std::string_view text, size_t offset) {
  if (lineEnd(text, offset) == text.size())
    offset = 0;
  const ByteRange found{lineEnd(text, offset), nextLineStart(text, offset)};
  return found.begin == found.end ? "\n" : found.of(text);
}

std::string withPlainSpaces(std::string_view text) {
  return llvm::join(llvm::split(text, "\xC2\xA0"), " ");
}

LineTable::LineTable(std::string_view text) : starts{0}, size(text.size()) {
  while (lineEnd(text, starts.back()) != size)
    starts.push_back(nextLineStart(text, starts.back()));
}

unsigned LineTable::lineOf(size_t offset) const {
  return std::ranges::upper_bound(starts, offset) - starts.begin();
}

size_t LineTable::startOf(unsigned line) const {
  return line > starts.size() ? size : starts[std::max(line, 1U) - 1];
}

} // namespace renest
