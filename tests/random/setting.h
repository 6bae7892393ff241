// The ways in which real code surrounds a nest, and spells its sizes and elements.
#pragma once

#include "tests/random/dice.h"
#include "tests/support/compare.h"

namespace renest::test {

/// By default, the nest stands in the compared function itself and uses its parameters.
struct Setting {
  /// What holds the sizes and arrays. Those from `Method` on need C++.
  enum Host : uint8_t {
    Parameters,
    StructPointer,
    StructValue,
    Globals,
    Method,
    Lambda,
    FunctionTemplate,
    ClassTemplate
  };
  /// Those up to `View` are the caller's memory. The rest are filled before and digested after.
  enum Storage : uint8_t {
    Direct,
    Macro,
    InlineAccessor,
    Fields,
    View,
    GlobalArray,
    Vector,
    NestedVector
  };

  Host host = Parameters;
  std::array<Storage, arrayCount> storage{};
  std::string sizeType = "int";
  std::string counterType = "int";
  /// The caller passes no size of 0, so that one can be subtracted from an unsigned size.
  bool skipsEmpty = false;
  /// A small offset: a literal, a macro, a constant or a template's argument.
  std::string one = "1";
  /// A constant bound, of at most 33.
  std::string width = "9";
  /// Ends each name that is declared outside a function.
  std::string suffix;

  bool hasUnsignedCounters() const;
  bool hasUnsignedSizes() const;
  bool isFlat(size_t array, const Parameter &parameter) const;
  /// An lvalue. Only a flat array may go without a row.
  std::string element(Dice &dice, size_t array, const Parameter &parameter, const std::string &row,
                      const std::string &column) const;
};

/// Also changes the function's layouts to suit.
Setting randomSetting(Dice &dice, Function &function, bool isCxx, const std::string &suffix);

/// Moves the function's body into its host, above the function, which then only calls it.
void moveIntoHost(Dice &dice, const Setting &setting, Function &function);

/// What a file of such functions must declare first.
extern const char *const settingDeclarations;

} // namespace renest::test
