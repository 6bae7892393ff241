#include "tests/random/nests.h"

#include "tests/random/nest_writer.h"

namespace renest::test {
namespace {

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

} // namespace

// The periods have no common factor, so all combinations come up.
Build buildFor(uint64_t seed) {
  const std::array<Command, 3> targets = {Command{}, Command{"-march=native", "-mno-avx512f"},
                                          Command{"-march=native"}};
  return {.extension = seed % 5 >= 3 ? ".cpp" : ".c",
          .compiler = seed % 2 == 0 ? Compiler::Clang : Compiler::Gcc,
          .flags = targets.at(seed % 3) + Command{seed % 7 == 4 ? "-O1" : "-O0"}};
}

Function randomFunction(Dice &dice, bool isCxx) {
  Function function = randomSignature(dice, isCxx);
  const Setting setting{.counterType = dice.chance(15) ? "long" : "int"};
  function.body = NestWriter(dice, function, setting).body();
  return function;
}

Function randomProgram(Dice &dice, bool isCxx, const std::string &suffix) {
  Function function = randomSignature(dice, isCxx);
  const Setting setting = randomSetting(dice, function, isCxx, suffix);
  function.body = NestWriter(dice, function, setting).body();
  moveIntoHost(dice, setting, function);
  return function;
}

} // namespace renest::test
