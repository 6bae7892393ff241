#include "codegen/vocabulary.h"

#include <algorithm>

namespace renest {
namespace {

std::string shortNameOf(const Type &type) {
  if (type.kind == Type::Float)
    return type.str();
  return (type.kind == Type::Unsigned ? "uint" : "int") +
         (type.bytes == 4 ? "" : std::to_string(8 * type.bytes));
}

} // namespace

std::string readableName(const std::string &key) {
  std::string name;
  bool isInNumber = false;
  for (const char c : key.substr(0, key.find("$lane"))) {
    const auto byte = static_cast<unsigned char>(c);
    isInNumber = c == '#' || (isInNumber && std::isdigit(byte) != 0);
    if (isInNumber || c == '~')
      continue;
    if (std::isalnum(byte) != 0 || byte >= 0x80)
      name += c;
    else if (!name.empty() && name.back() != '_')
      name += '_';
  }
  if (name.ends_with('_'))
    name.pop_back();
  if (name.empty() || std::isdigit(static_cast<unsigned char>(name[0])) != 0)
    return "value" + name;
  return name;
}

std::string Vocabulary::unused(const std::string &wanted, bool isForBlock) const {
  const auto isFree = [&](const std::string &name) {
    const auto isIn = [&](const std::map<std::string, std::string> &table) {
      return std::ranges::any_of(table, [&](const auto &entry) { return entry.second == name; });
    };
    return !region_.isNameTaken(name) && std::ranges::none_of(frames_, isIn) && !isIn(words_) &&
           !(isForBlock && everUsed_.contains(name));
  };
  std::string name = wanted;
  for (int number = 2; !isFree(name); ++number)
    name = wanted + "_" + std::to_string(number);
  return name;
}

std::string Vocabulary::declare(const std::string &key) {
  const std::string name = unused(readableName(key), false);
  everUsed_.insert(name);
  return frames_.back()[key] = name;
}

std::string Vocabulary::declareAt(size_t depth, const std::string &key, const std::string &wanted) {
  // Scopes that are already printed will be inside it.
  const std::string name = unused(readableName(wanted), true);
  everUsed_.insert(name);
  return frames_.at(depth)[key] = name;
}

std::string Vocabulary::fresh(const std::string &wanted, std::string *key) {
  const std::string unique = wanted + "#0" + std::to_string(++keysMade_);
  if (key != nullptr)
    *key = unique;
  return declare(unique);
}

std::optional<std::string> Vocabulary::find(const std::string &key) const {
  for (auto frame = frames_.rbegin(); frame != frames_.rend(); ++frame)
    if (const auto found = frame->find(key); found != frame->end())
      return found->second;
  return {};
}

std::string Vocabulary::word(const std::string &wanted) {
  if (!words_.contains(wanted))
    words_.emplace(wanted, unused(wanted, true));
  return words_.at(wanted);
}

std::string Vocabulary::vectorType(const Type &element) {
  std::string name = word(shortNameOf(element) + "_vec");
  vectorTypes_.emplace(name, element);
  return name;
}

std::string Vocabulary::zeros(const Type &element) {
  vectorType(element);
  return word(shortNameOf(element) + "_zeros");
}

Text Vocabulary::convert(const std::string &type, const Text &value) const {
  if (region_.dialect.isCxx)
    return {"static_cast<" + type + ">(" + value.text + ")"};
  return {"(" + type + ")" + value.at(Text::Unary), Text::Unary};
}

Text Vocabulary::reinterpret(const std::string &type, const Text &value) const {
  if (region_.dialect.isCxx)
    return {"reinterpret_cast<" + type + ">(" + value.text + ")"};
  return convert(type, value);
}

} // namespace renest
