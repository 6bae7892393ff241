#include "tests/random/setting.h"

#include <algorithm>
#include <regex>

namespace renest::test {

const char *const settingDeclarations = R"(
#define ONE 1
#define WIDTH 28
enum { One = 1, Width = 33 };
#define UNUSED __attribute__((unused))
static const int UNUSED constantOne = 1, UNUSED constantWidth = 25;
#ifdef __cplusplus
#include <vector>
extern "C" {
#endif
void fillElements(void *data, size_t count, int element, int seed);
void digestBytes(const void *data, size_t bytes, double *into);
#ifdef __cplusplus
}
namespace {
template <typename T> class View {
public:
  View(T *data, int stride) : data_(data), stride_(stride) {}
  T &operator()(size_t row, size_t column) const { return data_[row * stride_ + column]; }
  T *operator[](int row) const { return data_ + row * stride_; }
  T &at(int row, int column) const { return (*this)[row][column]; }
  T *data() const { return data_; }
  int stride() const { return stride_; }
private:
  T *data_;
  int stride_;
};
template <typename T> std::vector<T> filled(size_t count, int element, int seed) {
  std::vector<T> all(count);
  fillElements(all.data(), count, element, seed);
  return all;
}
template <typename T> std::vector<std::vector<T>> filledRows(int side, int element, int seed) {
  std::vector<std::vector<T>> rows(side);
  for (std::vector<T> &row : rows)
    row = filled<T>(side, element, seed += 4);
  return rows;
}
template <typename T> void digest(const std::vector<T> &all, double *into) {
  digestBytes(all.data(), all.size() * sizeof(T), into);
}
template <typename T> void digest(const std::vector<std::vector<T>> &rows, double *into) {
  for (const std::vector<T> &row : rows)
    digest(row, into);
}
}
#endif
)";

namespace {

bool isUnsigned(const std::string &type) {
  return type == "size_t" || type.starts_with("unsigned");
}

std::string nameOf(size_t array) { return {static_cast<char>('a' + array)}; }

std::string replaceWords(const std::string &text, const std::string &words,
                         const std::string &replacement) {
  return std::regex_replace(text, std::regex("\\b(" + words + ")\\b"), replacement);
}

/// What the host gets from the compared function.
struct Member {
  std::string name;
  std::string declaration;
  std::string argument;
};

class HostWriter {
public:
  HostWriter(Dice &dice, const Setting &setting, const Function &function)
      : dice_(dice), setting_(setting), function_(function), nest_(function.body) {
    for (const std::string size : {"n", "m", "p", "ld"})
      members_.push_back(
          {size, setting.sizeType + " " + size, "(" + setting.sizeType + ")" + size});
    for (size_t array = 0; array < arrayCount; ++array)
      addArray(array);
    members_.push_back({"out", "double *out", "out"});
    addHost();
  }

  std::string above() const {
    // Only a comparison that the original does not warn of is the rewrite's fault.
    if (setting_.hasUnsignedCounters() == setting_.hasUnsignedSizes() &&
        setting_.counterType != "unsigned char" && setting_.width != "constantWidth")
      return declarations_ + host_;
    return "#pragma GCC diagnostic push\n#pragma GCC diagnostic ignored \"-Wsign-compare\"\n" +
           declarations_ + host_ + "#pragma GCC diagnostic pop\n";
  }

  std::string caller() const {
    return (setting_.skipsEmpty ? "  if (!n || !m || !p) return;\n" : "") +
           ("  const int UNUSED side = 2 * MAX(MAX(n, m), MAX(p, 33)) + 6;\n" + before_) + call_ +
           after_;
  }

private:
  void addArray(size_t array) {
    const Parameter &parameter = function_.arrays[array];
    const std::string name = nameOf(array);
    const std::string type = typeName(parameter.element);
    const std::string own = name + setting_.suffix;
    const std::string contents = std::to_string(static_cast<int>(parameter.element)) + ", " +
                                 std::to_string(array + 1) + ");\n";
    const std::string pointer =
        declaration(parameter, (function_.isRestrict ? "__restrict " : "") + name);
    switch (setting_.storage[array]) {
    case Setting::Macro:
      macros_ += cat({"#define AT_", own, "(row, column) ",
                      Setting().element(dice_, array, parameter, "(row)", "(column)"), "\n"});
      break;
    case Setting::InlineAccessor:
      declarations_ += cat({"static inline UNUSED ", type, " *at_", own, "(", type,
                            " *base, long stride, long row, long column) {\n",
                            "  return base + row * stride + column;\n}\n"});
      break;
    case Setting::Fields:
      declarations_ += "struct Pair_" + own + " { " + type + " x, y; };\n";
      return members_.push_back(
          {name, "struct Pair_" + own + " *" + name, "(struct Pair_" + own + " *)" + name});
    case Setting::View:
      return members_.push_back(
          {name, "View<" + type + "> " + name, "View<" + type + ">(" + name + ", ld)"});
    case Setting::GlobalArray:
      declarations_ += "static " + type + " " + own + "[146][146];\n";
      before_ += "  fillElements(" + own + ", side * 146, " + contents;
      after_ += "  digestBytes(" + own + ", side * sizeof " + own + "[0], out + 7);\n";
      nest_ = replaceWords(nest_, name, own);
      return;
    case Setting::Vector:
    case Setting::NestedVector: {
      const bool isFlat = setting_.storage[array] == Setting::Vector;
      before_ += cat({"  auto ", own, " = ", isFlat ? "filled<" : "filledRows<", type,
                      isFlat ? ">(side * side, " : ">(side, ", contents});
      after_ += "  digest(" + own + ", out + 7);\n";
      const std::string row = "std::vector<" + type + ">";
      return members_.push_back(
          {name, (isFlat ? row : "std::vector<" + row + ">") + " &" + name, own});
    }
    case Setting::Direct:
      break;
    }
    members_.push_back({name, pointer, name});
  }

  std::string listOf(std::string Member::*part, const std::string &separator) const {
    std::string text;
    for (const Member &member : members_)
      text += (text.empty() ? "" : separator) + member.*part;
    return text;
  }

  /// Respells the members in the nest and its macros.
  void reachThrough(const std::string &spelling) {
    const std::string names = listOf(&Member::name, "|");
    nest_ = replaceWords(nest_, names, spelling);
    macros_ = replaceWords(macros_, names, spelling);
  }

  void addHost() {
    const std::string kernel = "kernel" + setting_.suffix;
    const std::string job = "struct Job" + setting_.suffix;
    const std::string arguments = listOf(&Member::argument, ", ");
    const std::string fields = " {\n  " + listOf(&Member::declaration, ";\n  ") + ";\n";
    std::string head = "static void " + kernel + "(" + listOf(&Member::declaration, ", ") + ") {\n";
    std::string tail = "}\n";
    call_ = "  " + kernel + "@(" + arguments + ");\n";
    switch (setting_.host) {
    case Setting::StructPointer:
    case Setting::StructValue: {
      const bool isPointer = setting_.host == Setting::StructPointer;
      head = cat({job, fields, "};\nstatic void ", kernel, "(", job, isPointer ? " *job" : " job",
                  ") {\n"});
      call_ = cat({"  ", job, " job = {", arguments, "};\n  ", kernel,
                   isPointer ? "(&job);\n" : "(job);\n"});
      reachThrough(isPointer ? "job->$1" : "job.$1");
      break;
    }
    case Setting::Globals:
      head = "static void " + kernel + "(void) {\n";
      call_ = "  " + kernel + "();\n";
      for (const Member &member : members_) {
        const std::string global = member.name + setting_.suffix;
        head.insert(0, "static " + replaceWords(member.declaration, member.name, global) + ";\n");
        before_ += "  " + global + " = " + member.argument + ";\n";
      }
      reachThrough("$1" + setting_.suffix);
      break;
    case Setting::Method:
    case Setting::ClassTemplate:
      head = job + fields + "void run() {\n";
      tail += "};\n";
      call_ = "  Job" + setting_.suffix + "@{" + arguments + "}.run();\n";
      if (dice_.chance(30))
        reachThrough("this->$1");
      break;
    case Setting::Lambda:
      head += "[&] {\n";
      tail += "();\n}\n";
      break;
    default:
      break;
    }
    host_ = head + nest_ + tail;
    nameTheElementType();
    host_ = macros_ + (setting_.host >= Setting::Method ||
                               std::ranges::count(setting_.storage, Setting::View) > 0
                           ? "namespace {\n" + host_ + "}\n"
                           : host_);
  }

  /// As a template's parameter or a typedef. `@` stands where a call has the template's arguments.
  void nameTheElementType() {
    const bool isTemplate = setting_.host >= Setting::FunctionTemplate;
    const std::string type = function_.arrays[0].element == Element::Float ? "float" : "double";
    const std::string alias = "Real" + setting_.suffix;
    if (isTemplate || dice_.chance(25))
      host_ = (isTemplate ? "template <typename " + alias + ", int Offset>\n"
                          : "typedef " + type + " " + alias + ";\n") +
              replaceWords(host_, type, alias);
    const auto callWith = [&](const std::string &arguments) {
      return std::regex_replace(call_, std::regex("@"), arguments);
    };
    call_ = !isTemplate ? callWith("")
                        : callWith("<" + type + ", 1>") +
                              (dice_.chance(25) ? callWith("<" + type + ", 2>") : "");
  }

  Dice &dice_;
  const Setting &setting_;
  const Function &function_;
  std::vector<Member> members_;
  std::string declarations_;
  std::string macros_;
  std::string nest_;
  std::string host_;
  std::string before_;
  std::string call_;
  std::string after_;
};

Setting::Storage anyStorage(Dice &dice, bool hasClasses) {
  using enum Setting::Storage;
  if (hasClasses && dice.chance(55))
    return dice.pick<Setting::Storage>({View, View, Vector, NestedVector});
  return dice.pick<Setting::Storage>(
      {Direct, Direct, Direct, Direct, Macro, Macro, InlineAccessor, Fields, GlobalArray});
}

} // namespace

bool Setting::hasUnsignedCounters() const { return isUnsigned(counterType); }
bool Setting::hasUnsignedSizes() const { return isUnsigned(sizeType); }

bool Setting::isFlat(size_t array, const Parameter &parameter) const {
  return (storage[array] == Direct && parameter.layout == Parameter::Pointer) ||
         storage[array] == Fields || storage[array] == Vector;
}

std::string Setting::element(Dice &dice, size_t array, const Parameter &parameter,
                             const std::string &row, const std::string &column) const {
  const std::string name = nameOf(array);
  const std::string pair = row + ", " + column + ")";
  const std::string brackets = name + "[" + row + "][" + column + "]";
  const std::string stride = storage[array] == Direct ? " * ld + " : " * m + ";
  const std::string index =
      row.empty() ? column : (row.size() == 1 ? row : "(" + row + ")") + stride + column;
  switch (storage[array]) {
  case Macro:
    return "AT_" + name + suffix + "(" + pair;
  case InlineAccessor:
    return "(*at_" + name + suffix + "(" + name + ", ld, " + pair + ")";
  case Fields:
    return name + "[" + index + dice.spin("].{x|y}");
  case View:
    return dice.pick({name + "(" + pair, name + ".at(" + pair, brackets});
  case Vector:
    return dice.chance(15) ? name + ".at(" + index + ")" : name + "[" + index + "]";
  default:
    return isFlat(array, parameter) ? name + "[" + index + "]" : brackets;
  }
}

Setting randomSetting(Dice &dice, Function &function, bool isCxx, const std::string &suffix) {
  Setting setting{.suffix = suffix};
  if (dice.chance(isCxx ? 85 : 55))
    setting.host = static_cast<Setting::Host>(
        dice.between(Setting::StructPointer, isCxx ? Setting::ClassTemplate : Setting::Globals));
  const bool hasClasses = isCxx && setting.host != Setting::Globals;
  const Setting::Storage usual = anyStorage(dice, hasClasses);
  for (size_t array = 0; array < arrayCount; ++array) {
    const Setting::Storage storage = dice.chance(80) ? usual : anyStorage(dice, hasClasses);
    Parameter::Layout &layout = function.arrays[array].layout;
    if (storage > Setting::Macro ||
        (layout == Parameter::VariableRows && setting.host != Setting::Parameters))
      layout = Parameter::Pointer;
    setting.storage[array] = storage;
  }
  setting.sizeType = dice.spin("{int|int|int|int|long|size_t|size_t|unsigned|short}");
  setting.counterType = dice.chance(70)
                            ? setting.sizeType
                            : dice.spin("{int|long|size_t|unsigned|short|unsigned char}");
  setting.skipsEmpty = dice.chance(40);
  setting.one = setting.host >= Setting::FunctionTemplate
                    ? "Offset"
                    : dice.spin("{1|1|1|1|ONE|One|constantOne}");
  setting.width = dice.spin("{9|26|32|WIDTH|(int)Width|constantWidth}");
  return setting;
}

void moveIntoHost(Dice &dice, const Setting &setting, Function &function) {
  const HostWriter writer(dice, setting, function);
  function.above = writer.above();
  function.body = writer.caller();
}

} // namespace renest::test
