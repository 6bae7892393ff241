#include "codegen/vector_width.h"

#include "support/text.h"

#include <algorithm>
#include <array>
#include <bit>

namespace renest {
namespace {

constexpr std::array macros = {"RENEST_REVERSE", "RENEST_LOW",       "RENEST_HIGH", "RENEST_SQRT",
                               "RENEST_ANY",     "RENEST_TRANSPOSE", "RENEST_WIDEN"};
/// x86 shuffles are cheap within 16 bytes, and between whole groups of 16.
constexpr int groupBytes = 16;

std::string shuffle(const std::string &operands, int64_t lanes,
                    const std::function<int64_t(int64_t)> &source) {
  std::string text = "__builtin_shufflevector(" + operands;
  for (int64_t lane = 0; lane < lanes; ++lane)
    text += ", " + std::to_string(source(lane));
  return text + ")";
}

/// The first rounds interleave whole groups, and the rest interleave within each group.
std::string interleaving(int64_t lanes, int64_t group, int64_t half) {
  std::string within = shuffle("a, b", lanes, [&](int64_t lane) {
    return lane / group * group + lane % group / 2 + half * group / 2 + lane % 2 * lanes;
  });
  if (lanes == group)
    return within;
  const std::string between = shuffle("a, b", lanes, [&](int64_t lane) {
    return lane / group / 2 * group + lane % group + half * lanes / 2 + lane / group % 2 * lanes;
  });
  return "((round) < " + std::to_string(std::countr_zero(static_cast<uint64_t>(lanes / group))) +
         " ? " + between + " : " + within + ")";
}

} // namespace

VectorWidth::VectorWidth(const CheckedSchedule &schedule, Vocabulary &names)
    : names_(names), laneBytes_(schedule.laneBytes() == 0 ? 4 : schedule.laneBytes()),
      widest_(schedule.widestVector()), mostLanes_(widest_ / laneBytes_) {
  narrowToFit(schedule.tree());
}

void VectorWidth::narrowToFit(const Node &tree) {
  constexpr int64_t largestSquare = 16;
  forEachLoop(tree, [&](const Node &loop) {
    const int64_t size = loop.size.constant().value_or(0);
    if (loop.kind == Node::Vector && loop.isRegisterTile() && size != 0)
      mostLanes_ = std::min(mostLanes_, size & -size);
    if (loop.kind == Node::Transposed)
      mostLanes_ = std::min(mostLanes_, largestSquare);
  });
}

bool VectorWidth::fillsRegister(const Type &element) const {
  return element.bytes == laneBytes_ && laneBytes_ >= 4 && mostLanes_ * laneBytes_ >= groupBytes;
}

bool VectorWidth::usesTargetBuiltins() const {
  return names_.hasWord("RENEST_SQRT") || names_.hasWord("RENEST_ANY");
}

Lines VectorWidth::definitions(int vectorBytes) {
  const int64_t lanes = std::min<int64_t>(vectorBytes / laneBytes_, mostLanes_);
  const std::string name = names_.word("lanes");
  const std::string value = name + " = " + std::to_string(lanes);
  Lines lines = {declaration("", names_.region().dialect.isCxx ? "const int " + value
                                                               : "enum { " + value + " }")};
  const auto define = [&](const char *macro, const std::string &rest) {
    if (names_.hasWord(macro))
      lines.push_back(directive("#define " + names_.word(macro) + rest));
  };
  const int64_t group = std::min<int64_t>(groupBytes / laneBytes_, lanes);
  // Without the plus, Clang gives the result its operand's `const`, and `?:` rejects that.
  define("RENEST_REVERSE",
         "(a) " + shuffle("+a, a", lanes, [&](int64_t lane) { return lanes - 1 - lane; }));
  define("RENEST_WIDEN", "(a, b) " + shuffle("a, b", 2 * lanes, [&](int64_t lane) {
                           return lane / 2 + lane % 2 * lanes;
                         }));
  define("RENEST_LOW", "(round, a, b) " + interleaving(lanes, group, 0));
  define("RENEST_HIGH", "(round, a, b) " + interleaving(lanes, group, 1));
  const std::string suffix =
      std::string(laneBytes_ == 4 ? "ps" : "pd") + (vectorBytes == 32 ? "256" : "");
  define("RENEST_SQRT", " __builtin_ia32_sqrt" + suffix);
  if (names_.hasWord("RENEST_ANY"))
    define("RENEST_ANY",
           "(mask) __builtin_ia32_movmsk" + suffix + "(" +
               names_.reinterpret(names_.vectorType(Type::floating(laneBytes_)), {"mask"}).text +
               ")");
  return lines;
}

std::string VectorWidth::transpose() {
  names_.word("RENEST_LOW");
  names_.word("RENEST_HIGH");
  return names_.word("RENEST_TRANSPOSE");
}

/// In each round, rows r and r + lanes/2 interleave into rows 2r and 2r + 1.
Line VectorWidth::transposeDefinition() {
  std::string text = R"text(#define $RENEST_TRANSPOSE(type, r, to, from) do { \
type $square[$lanes], $mixed[$lanes]; $offset r, $pass; \
_Pragma("GCC unroll 16") for (r = 0; r < $lanes; r++) $square[r] = from; \
_Pragma("GCC unroll 4") for ($pass = 0; $pass < __builtin_ctz($lanes); $pass++) { \
    _Pragma("GCC unroll 8") for (r = 0; r < $lanes / 2; r++) { \
        $mixed[2 * r] = $RENEST_LOW($pass, $square[r], $square[r + $lanes / 2]); \
        $mixed[2 * r + 1] = $RENEST_HIGH($pass, $square[r], $square[r + $lanes / 2]); } \
    _Pragma("GCC unroll 16") for (r = 0; r < $lanes; r++) $square[r] = $mixed[r]; } \
_Pragma("GCC unroll 16") for (r = 0; r < $lanes; r++) to = $square[r]; } while (0))text";
  for (size_t at = text.find('$'); at != std::string::npos; at = text.find('$', at)) {
    const size_t length = text.find_first_of("([]),; +", at) - at;
    text.replace(at, length, names_.word(text.substr(at + 1, length - 1)));
  }
  return directive(text);
}

std::string VectorWidth::typedefOf(const std::string &name, const Type &element) {
  const std::string bytes = std::to_string(element.bytes);
  return "typedef " + element.str() + " " + name + " __attribute__((" +
         names_.attribute("vector_size") + "(" + names_.word("lanes") + " * " + bytes + "), " +
         names_.attribute("aligned") + "(" + bytes + "), " + names_.attribute("may_alias") + "))";
}

Lines VectorWidth::prologue() {
  if (!names_.hasWord("lanes") && names_.vectorTypes().empty())
    return {};
  const bool hasIntegers = std::ranges::any_of(
      names_.vectorTypes(), [](const auto &entry) { return entry.second.isInteger(); });
  const int widest = static_cast<int>(
      std::min<int64_t>(usesTargetBuiltins() ? 32 : widest_, mostLanes_ * laneBytes_));
  Lines lines;
  for (int bytes = widest; bytes > groupBytes; bytes /= 2) {
    const char *wide = laneBytes_ < 4 ? "__AVX512BW__" : "__AVX512F__";
    const char *narrow = hasIntegers ? "__AVX2__" : "__AVX__";
    lines.push_back(directive(std::string(lines.empty() ? "#if" : "#elif") + " defined " +
                              (bytes == 64 ? wide : narrow)));
    append(lines, definitions(bytes));
  }
  if (widest > groupBytes)
    lines.push_back(directive("#else"));
  append(lines, definitions(groupBytes));
  if (widest > groupBytes)
    lines.push_back(directive("#endif"));
  if (names_.hasWord("RENEST_SQRT"))
    append(lines, {directive("#if __has_builtin(__builtin_elementwise_sqrt)"),
                   directive("#undef " + squareRoot()),
                   directive("#define " + squareRoot() + " __builtin_elementwise_sqrt"),
                   directive("#endif")});
  if (names_.hasWord("RENEST_TRANSPOSE"))
    lines.push_back(transposeDefinition());
  const std::map<std::string, Type> types = names_.vectorTypes();
  for (const auto &[name, type] : types) {
    lines.push_back(declaration(type.kind == Type::Float && usesTargetBuiltins() ? "" : name,
                                typedefOf(name, type)));
    const std::string zeros = names_.zeros(type);
    lines.push_back(
        declaration(zeros, joined(std::array<std::string, 4>{"const", name, zeros, "= {0}"}, " ")));
  }
  return lines;
}

Lines VectorWidth::epilogue() {
  Lines lines;
  for (const char *macro : macros)
    if (names_.hasWord(macro))
      lines.push_back(directive("#undef " + names_.word(macro)));
  return lines;
}

std::vector<std::string> VectorWidth::buildConditions() const {
  std::vector<std::string> conditions;
  if (!names_.vectorTypes().empty())
    conditions.emplace_back("__GNUC__ >= 12 || defined __clang__");
  if (names_.hasWord("RENEST_WIDEN"))
    conditions.emplace_back("__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__");
  if (usesTargetBuiltins())
    conditions.emplace_back("defined __SSE2__");
  return conditions;
}

} // namespace renest
