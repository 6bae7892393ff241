#pragma once

#include <string>

namespace renest {

template <typename Range>
std::string joined(const Range &parts, const std::string &separator) {
  std::string text;
  bool isFirst = true;
  for (const auto &part : parts) {
    if (!isFirst)
      text += separator;
    text += part;
    isFirst = false;
  }
  return text;
}

/// Code in a message.
inline std::string ticked(const std::string &code) { return "`" + code + "`"; }

} // namespace renest
