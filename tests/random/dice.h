#pragma once

#include <cstdint>
#include <random>
#include <string>
#include <vector>

namespace renest::test {

/// The same seed gives the same choices everywhere, which the standard's distributions do not.
/// Roll once in each expression: compilers evaluate operands in different orders.
class Dice {
public:
  explicit Dice(uint64_t seed) : engine_(seed) {}

  /// Both ends are included.
  int between(int low, int high) { return low + static_cast<int>(engine_() % (high - low + 1)); }
  bool chance(int percent) { return between(1, 100) <= percent; }
  template <typename T = std::string>
  T pick(const std::vector<T> &choices) {
    return choices.at(engine_() % choices.size());
  }

  /// Replaces each `{one|two|three}` by one of its choices, from left to right.
  std::string spin(std::string text) {
    for (size_t open = 0; (open = text.find('{')) != std::string::npos;) {
      const size_t close = text.find('}', open);
      std::vector<std::string> choices(1);
      for (const char letter : text.substr(open + 1, close - open - 1))
        if (letter == '|')
          choices.emplace_back();
        else
          choices.back() += letter;
      text.replace(open, close - open + 1, pick(choices));
    }
    return text;
  }

private:
  std::mt19937_64 engine_;
};

/// Joins its parts. In braces, they are evaluated from left to right, so each may roll the dice.
inline std::string cat(const std::vector<std::string> &parts) {
  std::string text;
  for (const std::string &part : parts)
    text += part;
  return text;
}

} // namespace renest::test
