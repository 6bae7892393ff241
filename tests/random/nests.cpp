#include "tests/random/nests.h"

#include "tests/random/values.h"

#include <algorithm>
#include <functional>
#include <set>

namespace renest::test {
namespace {

Element anyElement(Dice &dice) {
  using enum Element;
  return dice.pick<Element>({Double, Double, Float, Float, Float, Int, Unsigned, Short, Byte});
}

Function randomSignature(Dice &dice, bool isCxx) {
  Function function;
  function.isRestrict = dice.chance(20);
  const Element usual = anyElement(dice);
  const bool isMixed = dice.chance(35);
  const auto anyLayout = [&] {
    using enum Parameter::Layout;
    return dice.pick<Parameter::Layout>({Pointer, Pointer, Pointer, Pointer, FixedRows, FixedRows,
                                         isCxx ? FixedRows : VariableRows, RowPointers});
  };
  const Parameter::Layout layout = function.isRestrict ? Parameter::FixedRows : anyLayout();
  for (Parameter &array : function.arrays) {
    array.element = isMixed && dice.chance(50) ? anyElement(dice) : usual;
    array.layout = !function.isRestrict && dice.chance(25) ? Parameter::Pointer : layout;
  }
  return function;
}

class NestWriter {
public:
  NestWriter(Dice &dice, const Function &function)
      : dice_(dice), function_(function), values_(dice, function),
        depth_(dice.pick<size_t>({1, 2, 2, 2, 2, 3, 3})),
        statementsLeft_(dice.pick<int>({1, 1, 2, 2, 3, 4})), countsOutside_(dice.chance(12)),
        counterType_(dice.chance(15) ? "long" : "int") {}

  std::string body() {
    const auto [a, b] = std::pair(function_.arrays[0], function_.arrays[1]);
    if (a.layout == Parameter::Pointer && b.layout == a.layout && b.element == a.element &&
        dice_.chance(12)) {
      timeLoop();
    } else {
      nest();
      if (statementsLeft_ > 0 && dice_.chance(40))
        nest();
    }
    return before_ + text_ + after_;
  }

private:
  void line(const std::string &text) { text_ += std::string(2 * indent_, ' ') + text + "\n"; }

  void braced(const std::string &head, const std::function<void()> &content) {
    const size_t scalars = values_.scalars.size();
    line(head + " {");
    ++indent_;
    content();
    --indent_;
    line("}");
    values_.scalars.resize(scalars);
  }

  /// Declares a variable above the nest, once, and passes its last value out.
  void declareOutside(const std::string &type, const std::string &name, bool isReadAfter) {
    if (!outside_.insert(name).second)
      return;
    before_ += "  " + type + " " + name + " = 1;\n";
    if (isReadAfter)
      after_ += "  out[" + std::to_string(outside_.size() % 8) + "] = " + name + ";\n";
  }

  std::string loopHead(Counter &counter) {
    const std::string &name = counter.name;
    if (values_.isContiguous)
      return cat({"for (int ", name, " = 0; ", name, " < ", counter.limit, "; ", name, "++)"});
    std::string low = dice_.spin("{0|0|0|1|2}");
    std::string high = counter.limit + dice_.spin("{||| - 1}");
    if (dice_.chance(8)) {
      high = counter.limit = dice_.spin("{3|4|5|9}");
    } else if (!values_.counters.empty() && dice_.chance(25)) {
      const Counter outer = dice_.pick(values_.counters);
      const std::string near = outer.name + " + 3";
      if (dice_.chance(40)) {
        low = outer.name + dice_.spin("{| + 1}");
      } else if (dice_.chance(75)) {
        high = outer.name;
        counter.limit = outer.limit;
      } else {
        high = "(" + near + " < " + counter.limit + " ? " + near + " : " + counter.limit + ")";
      }
    }
    if (countsOutside_)
      declareOutside(counterType_, name, dice_.chance(50));
    const std::string start = "for (" + (countsOutside_ ? "" : counterType_ + " ") + name + " = ";
    const bool isStrided = dice_.chance(12);
    if (dice_.chance(14))
      return cat(
          {start, high, " - 1; ", name, " >= ", low, "; ", name, isStrided ? " -= 2)" : "--)"});
    return cat({start, low, "; ", name, dice_.chance(15) ? " <= " : " < ", high, "; ", name,
                isStrided ? dice_.spin(" += {2|3})") : "++)"});
  }

  void loop(const std::function<void()> &content) {
    const size_t level = values_.counters.size();
    Counter counter{std::string(1, "ijk"[level]), std::string(1, "nmp"[level])};
    if (dice_.chance(12))
      counter.limit = dice_.spin("{n|m|p}");
    const std::string head = loopHead(counter);
    values_.counters.push_back(counter);
    braced(head, content);
    values_.counters.pop_back();
  }

  void assign(const Operand &target, const std::string &value) {
    --statementsLeft_;
    // Halving keeps recurrences finite, so that every iteration shows in the result.
    const std::string damped = isFloating(target.element) ? "0.5f * (" + value + ")" : value;
    line(target.text + dice_.spin(" {=|=|=|+=|+=|-=} ") + damped + ";");
  }

  void store() {
    const Operand target = values_.target();
    assign(target, values_.value(target.element, 2));
  }

  void storeFrom(const Operand &operand) {
    const Operand target = values_.target();
    assign(target, values_.valueWith(operand, target.element));
  }

  void reduceInto(const Operand &sum) {
    const auto operand = dice_.chance(25) ? values_.comparableRead(sum.element) : std::nullopt;
    if (!operand) {
      line(sum.text + " += " + values_.value(sum.element, 1) + ";");
      return;
    }
    const std::string test = operand->text + dice_.spin(" {<|>} ") + sum.text;
    line(dice_.chance(50)
             ? "if (" + test + ") " + sum.text + " = " + operand->text + ";"
             : cat({sum.text, " = ", test, " ? ", operand->text, " : ", sum.text, ";"}));
  }

  Operand newScalar(const std::string &stem) {
    return {stem + std::to_string(++scalarCount_),
            dice_.chance(75) ? function_.arrays[0].element : anyElement(dice_)};
  }

  /// Gives the scalar its first value, in a declaration here or above the nest.
  void define(const Operand &scalar, const std::string &value) {
    const bool isOutside = dice_.chance(30);
    if (isOutside)
      declareOutside(typeName(scalar.element), scalar.text, dice_.chance(60));
    line((isOutside ? "" : typeName(scalar.element) + " ") + scalar.text + " = " + value + ";");
  }

  void temporary() {
    const Operand scalar = newScalar("x");
    define(scalar, values_.value(scalar.element, 1));
    values_.scalars.push_back(scalar);
    storeFrom(scalar);
  }

  /// A sum over the whole nest, or a value that each iteration hands to the next.
  void carriedScalar() {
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

  void conditional() {
    const std::string test = dice_.chance(50) ? values_.affineCondition() : values_.dataCondition();
    if (dice_.chance(20)) {
      line("if (" + test + ") continue;");
      store();
      return;
    }
    braced("if (" + test + ")", [&] { store(); });
    if (dice_.chance(35))
      braced("else", [&] { store(); });
  }

  void statement() {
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

  void accumulator() {
    const Operand sum = newScalar("sum");
    define(sum, dice_.chance(70) ? "0" : values_.value(sum.element, 0));
    loop([&] {
      if (values_.counters.size() < depth_)
        loop([&] { reduceInto(sum); });
      else
        reduceInto(sum);
    });
    storeFrom(sum);
  }

  /// A row that each iteration fills and then uses.
  void scratchRow() {
    const Operand row = newScalar("row");
    const Counter counter{std::string(2, "ijk"[values_.counters.size()]), "m"};
    const Operand element{row.text + "[" + counter.name + "]", row.element};
    const std::string head =
        cat({"for (int ", counter.name, " = 0; ", counter.name, " < m; ", counter.name, "++)"});
    before_ += "  " + typeName(row.element) + " " + row.text + "[72] = {0};\n";
    values_.counters.push_back(counter);
    braced(head, [&] { line(element.text + " = " + values_.value(row.element, 1) + ";"); });
    braced(head, [&] { storeFrom(element); });
    values_.counters.pop_back();
  }

  void nest() {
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
      else
        nest();
      if (statementsLeft_ > 0 && dice_.chance(40))
        nest();
      if (statementsLeft_ > 0 && dice_.chance(40))
        statement();
    });
  }

  void timeLoop() {
    depth_ = std::min<size_t>(depth_, 2);
    braced("for (int t = 0; t < p; t++)", [&] {
      nest();
      line(typeName(function_.arrays[0].element) + " *swap = a;");
      line("a = b;");
      line("b = swap;");
    });
    after_ += "  a[0] = 7;\n";
  }

  Dice &dice_;
  const Function &function_;
  Values values_;
  size_t depth_;
  int statementsLeft_;
  bool countsOutside_;
  std::string counterType_;
  size_t indent_ = 1;
  int scalarCount_ = 0;
  std::set<std::string> outside_;
  std::string before_;
  std::string text_;
  std::string after_;
};

} // namespace

Function randomFunction(Dice &dice, bool isCxx) {
  Function function = randomSignature(dice, isCxx);
  function.body = NestWriter(dice, function).body();
  return function;
}

} // namespace renest::test
