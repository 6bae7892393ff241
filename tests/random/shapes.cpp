#include "tests/random/nest_writer.h"

#include <algorithm>
#include <regex>

namespace renest::test {

std::string NestWriter::body() {
  const auto isPointer = [&](size_t array) {
    return function_.arrays[array].layout == Parameter::Pointer &&
           setting_.storage[array] <= Setting::InlineAccessor && !function_.isRestrict;
  };
  const int kind = dice_.between(1, 100);
  const bool areVectors =
      setting_.storage[0] >= Setting::Vector && setting_.storage[0] == setting_.storage[1];
  const Element element = function_.arrays[0].element;
  if (kind <= 12 && element == function_.arrays[1].element && dice_.chance(60) &&
      (areVectors || (isPointer(0) && isPointer(1)))) {
    timeLoop(areVectors ? dice_.spin("{a.swap(b)|std::swap(a, b)};")
                        : typeName(element) + " *swap = a; a = b; b = swap;");
  } else if (kind <= 12) {
    stencil();
  } else if (kind <= 22) {
    product();
  } else if (kind <= 36) {
    pipeline();
  } else if (kind <= 42 && isPointer(0)) {
    planes();
  } else {
    nest();
    if (statementsLeft_ > 0 && dice_.chance(40))
      nest();
  }
  return before_ + text_ + after_;
}

void NestWriter::timeLoop(const std::string &swap) {
  depth_ = std::min<size_t>(depth_, 2);
  braced("for (" + setting_.sizeType + " t = 0; t < p; t++)", [&] {
    nest();
    line(swap);
  });
  after_ += "  " + values_.at(0, "0", "0").text + " = 7;\n";
}

void NestWriter::stencil() {
  depth_ = std::min<size_t>(depth_, 2);
  const auto sweep = [&](size_t to, size_t from) {
    innermost([&] {
      const std::string row = depth_ == 2 ? "i" : "0";
      const std::string column = values_.counters.back().name;
      const Operand target = values_.at(to, row + " + 1", column + " + 1");
      std::string sum;
      for (int points = dice_.between(2, 4); points > 0; --points) {
        const std::string near = row + (depth_ == 2 ? dice_.spin("{| + 1| + 1| + 2}") : " + 1");
        const Operand point = values_.at(from, near, column + dice_.spin("{| + 1| + 2}"));
        sum += (sum.empty() ? "" : dice_.spin(" {+|-} ")) + converted(point, target.element);
      }
      line(target.text + " = (" + sum + ") / 4;");
    });
  };
  braced("for (" + setting_.sizeType + " t = 0; t < p; t++)", [&] {
    if (dice_.chance(40))
      return sweep(0, 0);
    sweep(1, 0);
    sweep(0, 1);
  });
}

void NestWriter::product() {
  depth_ = 3;
  std::vector<std::string> names = {"i", "j", "k"};
  std::swap(names[2], names[dice_.chance(60) ? 2 : dice_.between(0, 1)]);
  const bool isInPlace = dice_.chance(25);
  const auto factor = [&](size_t array, std::string row, std::string column) {
    if (dice_.chance(25))
      std::swap(row, column);
    return converted(values_.at(isInPlace && dice_.chance(70) ? 0 : array, row, column),
                     function_.arrays[0].element);
  };
  const auto term = [&] {
    return cat(
        {factor(2, names[0], names[2]), dice_.spin(" {*|*|*|+} "), factor(3, names[2], names[1])});
  };
  const Operand target = values_.at(0, names[0], names[1]);
  const auto update = [&] {
    if (dice_.chance(12))
      line("if (" + values_.condition() + ") continue;");
    line(target.text + dice_.spin(" {+=|-=} ") + term() + (isInPlace ? " / 64;" : ";"));
  };
  if (names[2] != "k")
    return innermost(update);
  loop([&] {
    loop([&] {
      if (dice_.chance(50)) {
        if (dice_.chance(50))
          line(target.text + dice_.spin(" {= 0|/= 2};"));
        return loop(update);
      }
      const Operand sum{"sum", target.element};
      define(sum, "0");
      loop([&] { line("sum += " + term() + ";"); });
      assign(target, values_.valueWith(sum, target.element));
    });
  });
}

Operand NestWriter::temporaryArray() {
  const auto [name, element] = newScalar("stage");
  const std::string type = typeName(element);
  Operand any{name + "[$1][$2]", element};
  if (dice_.chance(50)) {
    before_ += "  " + type + " " + name + "[74][74] = {{0}};\n";
  } else {
    any.text = name + dice_.spin("[($1) * {m|74} + $2]");
    before_ +=
        cat({"  ", type, " *", name, " = (", type, " *)calloc(74 * 74, sizeof *", name, ");\n"});
    after_ += "  free(" + name + ");\n";
  }
  if (dice_.chance(30))
    after_.insert(0, "  out[" + std::to_string(scalarCount_ % 7) +
                         "] = " + std::regex_replace(any.text, std::regex(R"(\$.)"), "2") + ";\n");
  return any;
}

void NestWriter::pipeline() {
  depth_ = std::min<size_t>(depth_, 2);
  hasPlainLoops_ |= dice_.chance(60);
  const auto near = [&](const Operand &array, const std::string &offsets) {
    const std::string place = cat({depth_ == 2 ? "i" + dice_.spin(offsets) : "0", ",",
                                   values_.counters.back().name, dice_.spin(offsets)});
    return Operand{std::regex_replace(place, std::regex("^(.*),(.*)$"), array.text), array.element};
  };
  const std::string reach = dice_.chance(50) ? "" : "{|| + 1| + 2}";
  std::optional<Operand> last;
  for (int stages = dice_.between(1, 2); stages > 0; --stages) {
    const Operand stage = temporaryArray();
    innermost([&] {
      const Operand target = near(stage, "");
      line(cat({target.text, " = ",
                last ? values_.valueWith(near(*last, reach), stage.element)
                     : values_.value(stage.element, 1),
                ";"}));
    });
    last = stage;
  }
  innermost([&] {
    do
      storeFrom(near(*last, reach));
    while (statementsLeft_ > 0 && dice_.chance(30));
  });
}

void NestWriter::planes() {
  depth_ = std::min<size_t>(depth_, 2);
  const std::string type = setting_.sizeType == "short" ? "int" : setting_.sizeType;
  before_ += "  " + type + " planes = n == 9 ? 2 : 1;\n  " + type +
             " height = n == 9 ? 2 : m % 2 ? 2147483647 : 1 << 30;\n  " + type +
             " depth = n == 9 ? 4 : p % 2 ? 2147483647 : 1 << 30;\n  " + type +
             " rows = n == 9 ? 3 : p % 4 ? 2147483647 : 16;\n";
  values_.firstRow =
      dice_.spin("{(z * height + y) * depth * rows|z * height * depth * rows + y * depth * rows|"
                 "((z * height + y) * depth + y) * rows} + ");
  after_ += "  out[6] = height / 4 + depth / 4 + rows / 4;\n";
  braced("for (" + type + " z = 0; z < planes; z++)",
         [&] { braced("for (" + type + " y = 0; y < planes; y++)", [&] { nest(); }); });
}

} // namespace renest::test
