#include "rewrite/permission_flags.h"

#include "llvm/ADT/StringExtras.h"

namespace renest {
namespace {

/// Each is 1024 times the one before it.
constexpr llvm::StringLiteral units = "KMG";
constexpr int64_t mostBytes = int64_t{1} << 40;

constexpr llvm::StringLiteral scratchFlag = "--scratch=";
const std::vector<std::pair<std::string, bool Permissions::*>> switches = {
    {"--parallel", &Permissions::parallel},
    {"--reassociate", &Permissions::reassociate},
    {"--library=blas", &Permissions::blas}};

} // namespace

std::optional<int64_t> parseBytes(const std::string &text) {
  llvm::StringRef digits = text;
  size_t shift = 0;
  if (const size_t unit = units.find_insensitive(digits.take_back());
      !digits.empty() && unit != llvm::StringRef::npos) {
    shift = 10 * (unit + 1);
    digits = digits.drop_back();
  }
  int64_t count = 0;
  if (!llvm::to_integer(digits, count, 10) || count < 0 || count > mostBytes >> shift)
    return std::nullopt;
  return count << shift;
}

std::string bytesText(int64_t bytes) {
  std::string suffix;
  for (const char unit : units)
    if (bytes != 0 && bytes % 1024 == 0) {
      bytes /= 1024;
      suffix = unit;
    }
  return std::to_string(bytes) + suffix;
}

std::vector<std::string> flagsOf(const Permissions &permissions) {
  std::vector<std::string> flags;
  for (const auto &[flag, member] : switches)
    if (permissions.*member)
      flags.push_back(flag);
  if (permissions.scratchBytes > 0)
    flags.push_back(scratchFlag.str() + bytesText(permissions.scratchBytes));
  return flags;
}

std::string consequencesOf(const Permissions &permissions) {
  if (!permissions.reassociate)
    return "";
  return "changes rounding" + (permissions.blas ? std::string("; link ") + blasLibrary : "");
}

Permissions beyond(Permissions all, const Permissions &given) {
  for (const auto &[flag, member] : switches)
    all.*member &= !(given.*member);
  if (all.scratchBytes <= given.scratchBytes)
    all.scratchBytes = 0;
  return all;
}

Permissions permissionsIn(const std::string &text) {
  Permissions permissions;
  for (llvm::StringRef word : llvm::split(text, ' ')) {
    for (const auto &[flag, member] : switches)
      permissions.*member |= word == flag;
    if (word.consume_front(scratchFlag))
      permissions.scratchBytes = parseBytes(word.str()).value_or(0);
  }
  return permissions;
}

} // namespace renest
