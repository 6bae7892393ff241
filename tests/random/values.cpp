#include "tests/random/values.h"

namespace renest::test {

bool isFloating(Element element) { return element == Element::Double || element == Element::Float; }

Values::Values(Dice &dice, const Function &function)
    : dice_(dice), function_(function), percentOfWrittenReads_(dice.pick<int>({0, 15, 30, 50})),
      percentOfOddSubscripts_(dice.pick<int>({0, 10, 35})) {
  for (size_t k = 0; k < arrayCount; ++k)
    ranks_[k] = function.arrays[k].layout != Parameter::Pointer || dice.chance(65) ? 2 : 1;
  isContiguous = function.arrays[0].layout == Parameter::Pointer && dice.chance(12);
}

std::string Values::subscript(const Counter &counter, bool isPlain) {
  if (isPlain || !dice_.chance(percentOfOddSubscripts_))
    return counter.name + dice_.spin(percentOfWrittenReads_ ? "{|| + 1| + 1| + 2}" : "{|||| + 1}");
  const std::string &name = counter.name;
  const std::string other = dice_.pick(counters).name;
  return dice_.pick({name + " + " + other, "2 * " + name, "2 * " + name + " + 1",
                     counter.limit + " - " + name, name + " / 2", "1",
                     name + " - " + other + " + 72"});
}

Operand Values::access(size_t array, bool isWritten) {
  const Parameter &parameter = function_.arrays.at(array);
  const std::string name(1, static_cast<char>('a' + array));
  // Mostly two different counters in the order of their loops, as people write.
  const int last = static_cast<int>(counters.size()) - 1;
  int column = dice_.chance(60) ? last : dice_.between(0, last);
  int row = column > 0 ? dice_.between(0, column - 1) : dice_.between(0, last);
  if (dice_.chance(array < 2 ? 8 : 25))
    std::swap(row, column);
  const bool isPlain = isWritten && dice_.chance(70);
  const std::string inner = subscript(counters[column], isPlain);
  const std::string outer = subscript(counters[row], isPlain);

  std::string index = outer + "][" + inner;
  if (isContiguous && last > 0 && parameter.layout == Parameter::Pointer)
    index = counters[last - 1].name + " * " + counters[last].limit + " + " +
            subscript(counters[last], true);
  else if (ranks_[array] == 1)
    index = !isWritten && dice_.chance(8) ? counters[column].name + " * p" : inner;
  else if (parameter.layout == Parameter::Pointer)
    index = (outer.size() == 1 ? outer : "(" + outer + ")") + " * ld + " + inner;
  return {name + "[" + index + "]", parameter.element};
}

Operand Values::target() { return access(dice_.between(0, 1), true); }

Operand Values::read() {
  const int first = dice_.chance(percentOfWrittenReads_) ? 0 : 2;
  return access(first + dice_.between(0, 1), false);
}

std::string Values::converted(const Operand &operand, Element element) {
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
    return converted({"c[" + access(3, false).text + " & 31]", function_.arrays[2].element},
                     element);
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
    return cat({"(", dice_.chance(60) ? dataCondition() : affineCondition(), " ? ", cast, inner(),
                ") : ", cast, inner(), "))"});
  }
  if (kind == 15) {
    const auto x = comparableRead(element);
    const auto y = comparableRead(element);
    if (x && y && x->text != y->text)
      return cat(
          {"(", x->text, dice_.spin(" {<|>} "), y->text, " ? ", x->text, " : ", y->text, ")"});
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
