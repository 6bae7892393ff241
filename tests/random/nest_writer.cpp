#include "tests/random/nest_writer.h"

namespace renest::test {

NestWriter::NestWriter(Dice &dice, const Function &function, const Setting &setting)
    : dice_(dice), function_(function), setting_(setting), values_(dice, function, setting),
      depth_(dice.pick<size_t>({1, 2, 2, 2, 2, 3, 3})),
      statementsLeft_(dice.pick<int>({1, 1, 2, 2, 3, 4})), countsOutside_(dice.chance(15)),
      hasPlainLoops_(values_.isContiguous || dice.chance(20)) {}

void NestWriter::line(const std::string &text) {
  text_ += std::string(2 * indent_, ' ') + text + "\n";
}

void NestWriter::braced(const std::string &head, const Content &content) {
  const size_t scalars = values_.scalars.size();
  line(head + " {");
  ++indent_;
  content();
  --indent_;
  line("}");
  values_.scalars.resize(scalars);
}

void NestWriter::declareOutside(const std::string &type, const std::string &name,
                                bool isReadAfter) {
  if (!outside_.insert(name).second)
    return;
  before_ += "  " + type + " " + name + " = 1;\n";
  if (isReadAfter)
    after_ += "  out[" + std::to_string(outside_.size() % 7) + "] = " + name + ";\n";
}

std::string NestWriter::loopHead(Counter &counter) {
  const std::string &name = counter.name;
  if (countsOutside_)
    declareOutside(setting_.counterType, name, dice_.chance(50));
  const std::string start =
      "for (" + (countsOutside_ ? "" : setting_.counterType + " ") + name + " = ";
  if (hasPlainLoops_)
    return cat(
        {start, "0; ", name, dice_.chance(10) ? " != " : " < ", counter.limit, "; ", name, "++)"});
  const bool maySubtract =
      setting_.skipsEmpty || !(setting_.hasUnsignedCounters() || setting_.hasUnsignedSizes());
  std::string low = dice_.spin("{0|0|0|1|2}");
  std::string high = counter.limit + (maySubtract && dice_.chance(25) ? " - 1" : "");
  if (dice_.chance(10)) {
    high = counter.limit = dice_.spin("{3|4|5|" + setting_.width + "|" + setting_.width + "}");
  } else if (!values_.counters.empty() && dice_.chance(25)) {
    const Counter outer = dice_.pick(values_.counters);
    if (dice_.chance(40)) {
      low = outer.name + dice_.spin("{| + 1}");
    } else if (dice_.chance(75)) {
      high = outer.name;
      counter.limit = outer.limit;
    } else {
      high = "MIN(" + outer.name + " + 3, " + counter.limit + ")";
    }
  }
  const bool isStrided = dice_.chance(12);
  if (dice_.chance(14)) {
    if (setting_.hasUnsignedCounters() || !maySubtract || dice_.chance(20))
      return cat({start, high, "; ", name, "-- > ", low, ";)"});
    return cat(
        {start, high, " - 1; ", name, " >= ", low, "; ", name, isStrided ? " -= 2)" : "--)"});
  }
  return cat({start, low, "; ", name, dice_.chance(15) ? " <= " : " < ", high,
              dice_.chance(4) ? " && " + name + " < ld; " : "; ", name,
              isStrided ? dice_.spin(" += {2|2|3|p + 1})") : "++)"});
}

void NestWriter::loop(const Content &content) {
  const size_t level = values_.counters.size();
  Counter counter{std::string(1, "ijk"[level]), std::string(1, "nmp"[level])};
  if (!hasPlainLoops_ && dice_.chance(12))
    counter.limit = dice_.spin("{n|m|p}");
  const std::string head = loopHead(counter);
  values_.counters.push_back(counter);
  braced(head, [&] {
    if (!hasPlainLoops_ && dice_.chance(2))
      line("if (" + counter.name + " > ld) break;");
    content();
  });
  values_.counters.pop_back();
}

void NestWriter::innermost(const Content &content) {
  if (values_.counters.size() == depth_)
    return content();
  loop([&] { innermost(content); });
}

void NestWriter::assign(const Operand &target, const std::string &value) {
  --statementsLeft_;
  // Halving keeps recurrences finite, so that every iteration shows in the result.
  const std::string damped = isFloating(target.element) ? "0.5f * (" + value + ")" : value;
  line(target.text + dice_.spin(" {=|=|=|+=|+=|-=} ") + damped + ";");
}

void NestWriter::store() {
  const Operand target = values_.target();
  assign(target, values_.value(target.element, 2));
}

void NestWriter::storeFrom(const Operand &operand) {
  const Operand target = values_.target();
  assign(target, values_.valueWith(operand, target.element));
}

void NestWriter::reduceInto(const Operand &sum) {
  const auto operand = dice_.chance(25) ? values_.comparableRead(sum.element) : std::nullopt;
  if (!operand) {
    line(sum.text + " += " + values_.value(sum.element, 1) + ";");
    return;
  }
  const std::string test = operand->text + dice_.spin(" {<|>} ") + sum.text;
  line(dice_.chance(50) ? "if (" + test + ") " + sum.text + " = " + operand->text + ";"
                        : cat({sum.text, " = ", test, " ? ", operand->text, " : ", sum.text, ";"}));
}

Operand NestWriter::newScalar(const std::string &stem) {
  return {stem + std::to_string(++scalarCount_),
          dice_.chance(75) ? function_.arrays[0].element : anyElement(dice_)};
}

void NestWriter::define(const Operand &scalar, const std::string &value) {
  const bool isOutside = dice_.chance(30);
  if (isOutside)
    declareOutside(typeName(scalar.element), scalar.text, dice_.chance(60));
  line((isOutside ? "" : typeName(scalar.element) + " ") + scalar.text + " = " + value + ";");
}

void NestWriter::temporary() {
  const Operand scalar = newScalar("x");
  define(scalar, values_.value(scalar.element, 1));
  values_.scalars.push_back(scalar);
  storeFrom(scalar);
}

void NestWriter::carriedScalar() {
  const Operand scalar = newScalar("total");
  declareOutside(typeName(scalar.element), scalar.text, true);
  if (dice_.chance(65)) {
    --statementsLeft_;
    reduceInto(scalar);
    return;
  }
  storeFrom(scalar);
  line(scalar.text + " = " + values_.value(scalar.element, 1) + ";");
}

void NestWriter::conditional() {
  const std::string test = values_.condition();
  if (dice_.chance(20)) {
    line("if (" + test + ") continue;");
    store();
    return;
  }
  braced("if (" + test + ")", [&] { store(); });
  if (dice_.chance(35))
    braced("else", [&] { store(); });
}

void NestWriter::statement() {
  const int kind = dice_.between(1, 20);
  if (kind <= 3)
    temporary();
  else if (kind <= 7)
    conditional();
  else if (kind <= 9)
    carriedScalar();
  else
    store();
}

void NestWriter::accumulator() {
  const Operand sum = newScalar("sum");
  define(sum, dice_.chance(70) ? "0" : values_.value(sum.element, 0));
  innermost([&] { reduceInto(sum); });
  storeFrom(sum);
}

void NestWriter::scratchRow() {
  const Operand row = newScalar("row");
  const Counter counter{std::string(2, "ijk"[values_.counters.size()]), "m"};
  const Operand element{row.text + "[" + counter.name + "]", row.element};
  const std::string head = cat({"for (", setting_.counterType, " ", counter.name, " = 0; ",
                                counter.name, " < m; ", counter.name, "++)"});
  before_ += "  " + typeName(row.element) + " " + row.text + "[72] = {0};\n";
  values_.counters.push_back(counter);
  braced(head, [&] { line(element.text + " = " + values_.value(row.element, 1) + ";"); });
  braced(head, [&] { storeFrom(element); });
  values_.counters.pop_back();
}

void NestWriter::runner() {
  const size_t array = dice_.between(0, 2);
  const Operand start = values_.at(array, values_.counters.back().name, "0");
  const std::string name = "at" + std::to_string(++scalarCount_);
  const bool isIndex = depth_ == 2 && values_.isVector(array) &&
                       setting_.storage[array] == Setting::Direct && dice_.chance(70);
  if (isIndex)
    declareOutside(setting_.counterType.ends_with("char") ? "int" : setting_.counterType, name,
                   dice_.chance(50));
  else if (setting_.storage[array] == Setting::Fields)
    return nest();
  else
    line(typeName(start.element) + " *" + name + " = &" + start.text + ";");
  loop([&] {
    const bool isBumped = dice_.chance(40);
    const std::string next = isBumped ? name : name + "++";
    Operand element{"*" + next, start.element};
    if (isIndex)
      element = values_.at(array, "", next);
    else if (dice_.chance(40))
      element.text = name + "[" + values_.counters.back().name + "]";
    if (array < 2)
      assign(element, values_.value(element.element, 1));
    else
      storeFrom(element);
    if (isBumped && !element.text.starts_with(name))
      line(name + " += 1;");
  });
}

void NestWriter::nest() {
  loop([&] {
    if (values_.counters.size() == depth_) {
      do
        statement();
      while (statementsLeft_ > 0 && dice_.chance(60));
      return;
    }
    if (statementsLeft_ > 1 && dice_.chance(30))
      statement();
    if (dice_.chance(18))
      accumulator();
    else if (values_.counters.size() + 1 == depth_ && dice_.chance(6))
      scratchRow();
    else if (values_.counters.size() + 1 == depth_ && dice_.chance(12))
      runner();
    else
      nest();
    if (statementsLeft_ > 0 && dice_.chance(40))
      nest();
    if (statementsLeft_ > 0 && dice_.chance(40))
      statement();
  });
}

} // namespace renest::test
