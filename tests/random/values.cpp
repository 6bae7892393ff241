#include "tests/random/values.h"

namespace renest::test {

Element anyElement(Dice &dice) {
  using enum Element;
  return dice.pick<Element>({Double, Double, Float, Float, Float, Int, Unsigned, Short, Byte});
}

bool isFloating(Element element) { return element == Element::Double || element == Element::Float; }

Values::Values(Dice &dice, const Function &function, const Setting &setting)
    : dice_(dice), function_(function), setting_(setting),
      percentOfWrittenReads_(dice.pick<int>({0, 15, 30, 50})),
      percentOfOddSubscripts_(dice.pick<int>({0, 10, 35})) {
  for (size_t k = 0; k < arrayCount; ++k)
    ranks_[k] = !setting.isFlat(k, function.arrays[k]) || dice.chance(65) ? 2 : 1;
  isContiguous = setting.isFlat(0, function.arrays[0]) && dice.chance(12);
}

std::string Values::subscript(const Counter &counter, bool isPlain) {
  if (isPlain || !dice_.chance(percentOfOddSubscripts_))
    return counter.name + dice_.spin(percentOfWrittenReads_
                                         ? "{|| + 1| + " + setting_.one + "| + 2}"
                                         : "{|||| + " + setting_.one + "}");
  const std::string &name = counter.name;
  const auto [other, otherLimit] = dice_.pick(counters);
  return dice_.pick(
      {name + " + " + other, "2 * " + name, "2 * " + name + " + 1", counter.limit + " - " + name,
       name + " / 2", "1", name + " + " + otherLimit + " - " + other,
       "MIN(" + name + " + 1, " + counter.limit + ")", "(unsigned char)(" + name + " - 2) % 16"});
}

Operand Values::at(size_t array, const std::string &row, const std::string &column) {
  const Parameter &parameter = function_.arrays.at(array);
  const bool isCallers = setting_.storage[array] <= Setting::InlineAccessor;
  const std::string fullRow = isVector(array) ? "" : (isCallers ? firstRow : "") + row;
  return {setting_.element(dice_, array, parameter, fullRow, column), parameter.element};
}

Operand Values::access(size_t array, bool isWritten) {
  // Mostly two different counters in the order of their loops, as people write.
  const int last = static_cast<int>(counters.size()) - 1;
  int column = dice_.chance(60) ? last : dice_.between(0, last);
  int row = column > 0 ? dice_.between(0, column - 1) : dice_.between(0, last);
  if (dice_.chance(array < 2 ? 8 : 25))
    std::swap(row, column);
  const bool isPlain = isWritten && dice_.chance(70);
  const std::string inner = subscript(counters[column], isPlain);
  const std::string outer = subscript(counters[row], isPlain);

  if (isContiguous && last > 0 && setting_.isFlat(array, function_.arrays[array]))
    return {setting_.element(dice_, array, function_.arrays[array], "",
                             counters[last - 1].name + " * " + counters[last].limit + " + " +
                                 subscript(counters[last], true)),
            function_.arrays[array].element};
  const bool isStrided = isVector(array) && !isWritten && dice_.chance(8);
  return at(array, outer, isStrided ? counters[column].name + " * p" : inner);
}

Operand Values::target() { return access(dice_.between(0, 1), true); }

Operand Values::read() {
  const int first = dice_.chance(percentOfWrittenReads_) ? 0 : 2;
  return access(first + dice_.between(0, 1), false);
}

std::string converted(const Operand &operand, Element element) {
  if (isFloating(operand.element) && !isFloating(element))
    return "(int)(8 * " + operand.text + ")";
  return operand.text;
}

std::string Values::leaf(Element element) {
  if (!scalars.empty() && dice_.chance(30))
    return converted(dice_.pick(scalars), element);
  if (dice_.chance(6))
    return dice_.pick(counters).name;
  if (ranks_[2] == 1 && !isFloating(function_.arrays[3].element) && dice_.chance(8))
    return converted(at(2, "", access(3, false).text + " & 31"), element);
  return converted(read(), element);
}

std::optional<Operand> Values::comparableRead(Element element) {
  Operand operand = read();
  if ((operand.element == Element::Unsigned) != (element == Element::Unsigned) ||
      isFloating(operand.element) != isFloating(element))
    return std::nullopt;
  return operand;
}

std::string Values::value(Element element, int depth) {
  if (depth == 0 || dice_.chance(15))
    return leaf(element);
  const auto inner = [&] { return value(element, depth - 1); };
  const std::string suffix = element == Element::Float && dice_.chance(85) ? "f" : "";
  const int kind = dice_.between(1, 20);
  if (kind <= 9)
    return cat({"(", inner(), dice_.spin(" {+|-} "), inner(), ")"});
  if (kind <= 13)
    return cat({leaf(element), " * ", leaf(element)});
  if (kind == 14) {
    const std::string cast = "(" + typeName(element) + ")(";
    return cat({"(", condition(), " ? ", cast, inner(), ") : ", cast, inner(), "))"});
  }
  if (kind == 15) {
    const auto x = comparableRead(element);
    const auto y = comparableRead(element);
    if (x && y && x->text != y->text)
      return cat({dice_.spin("{MIN|MAX}("), x->text, ", ", y->text, ")"});
  }
  if (!isFloating(element))
    return cat({"((", inner(), dice_.spin(") {>> 1|/ 3|% 7|& 63|^ 5|* 3})")});
  if (kind == 16)
    return cat({dice_.pick({"(", "sqrt" + suffix + "("}), "fabs", suffix, "((", typeName(element),
                ")(", inner(), ")))"});
  return cat({inner(), dice_.spin(" {* 0.3|* -0.7|/ 3.0}"), suffix});
}

std::string Values::valueWith(const Operand &operand, Element element) {
  return cat({converted(operand, element), dice_.spin(" {+|-|*} "), value(element, 1)});
}

std::string Values::condition() {
  std::string first = dice_.chance(50) ? affineCondition() : dataCondition();
  if (dice_.chance(80))
    return first;
  // Compilers warn of two tests on one value that overlap.
  const std::string second = dataCondition();
  return first[0] == second[0]
             ? first
             : cat({"(", first, dice_.chance(50) ? ") && (" : ") || (", second, ")"});
}

std::string Values::affineCondition() {
  const std::string inner = counters.back().name;
  const std::string outer = counters.front().name;
  if (inner == outer || dice_.chance(45))
    return cat({dice_.pick(counters).name, dice_.spin(" {> 0|>= 3|< p|+ 2 < m|% 2 == 0|!= 4}")});
  return inner + dice_.pick({" != " + outer, " <= " + outer, " > " + outer, " == " + outer,
                             " + " + outer + " < n", " < 2 * " + outer});
}

std::string Values::dataCondition() {
  const Operand operand = read();
  const bool isSigned = operand.element != Element::Unsigned && operand.element != Element::Byte;
  return operand.text + dice_.spin(isSigned ? " {>|<|>=} 0" : " {>|<} 120");
}

} // namespace renest::test
