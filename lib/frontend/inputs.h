// All that a nest needs to run without the function around it. It shows none of Clang's types.
#pragma once

#include "frontend/nest.h"

namespace renest::inputs {

/// Elements of one type: a variable, or whatever the pointers of one slot point to.
struct Area {
  std::string name;
  int64_t elementBytes = 1;
  /// Each pointer that leads here has a row of its own. `fanOut` of them are in one row of theirs.
  int64_t fanOut = 1;
  int64_t rows = 1;
  bool isVariable = false;
  bool isArray = false;
  /// Areas with the same number, unless it is 0, may overlap.
  int kinship = 0;
  /// Whether what leads here could as well lead elsewhere.
  bool mayMove = false;
  /// If a vector owns it; else -1.
  int lengthKnob = -1;
  /// The variable that it is, or that it is reached from.
  std::string root;
};

/// Values at the same places in each element of an area: `count` of them, `stride` bytes apart.
struct Slot {
  enum Kind : uint8_t { Signed, Unsigned, Bool, Float, Pointer, Vector };
  /// With `[]` for each index: `bodies[].mass`.
  std::string name;
  int area = 0;
  int64_t offset = 0;
  int64_t count = 1;
  int64_t stride = 1;
  Kind kind = Signed;
  int64_t bytes = 0;
  int target = -1;
  int knob = -1;
};

/// An integer or a length that may be a size.
struct Knob {
  std::string name;
  /// It stands for the elements of an array, or a counter, and is normally left to chance.
  bool isData = false;
  int64_t least = 0;
  int64_t most = 0;
};

struct Memory {
  /// The variables come first, in their order.
  std::vector<Area> areas;
  /// By area.
  std::vector<Slot> slots;
  std::vector<Knob> knobs;
  /// The least fixed dimension that a size could outgrow.
  int64_t sizeLimit = INT32_MAX;
};

struct Variable {
  enum Kind : uint8_t {
    This,
    Parameter, ///< passed by value; in C++, so are small locals
    Local,     ///< C only: declared anew, and copied
    LocalArray,
    Reference, ///< C++ only
    Global,
  };
  Kind kind = Parameter;
  std::string name;
  /// Valid at file scope. Empty if it cannot be named there; in C, also for a pointer.
  std::string typeText;
  /// C only.
  std::string declaration;
  bool isChanged = false;
  bool isLiveAfter = false;
  /// For a global that another file defines.
  std::string symbol;
};

/// A line that the nest needs above it.
struct Declaration {
  /// A type, a constant or a lambda. If empty, the local variable of that index.
  std::string text;
  size_t variable = 0;
};

/// The nest in one instantiation of its template, or one inclusion of its file.
struct Instance {
  std::vector<Variable> variables;
  /// In the order of the source.
  std::vector<Declaration> declarations;
  Memory memory;
  /// C only: the end of the function, and the macros that differ there from what the nest saw,
  /// each with the nest's `#define`, if any.
  std::string functionFile;
  size_t functionEnd = 0;
  std::map<std::string, std::string> changedMacros;
};

/// The name in an `#include` that finds one of the project's files. Paths are real.
struct Inclusion {
  std::string from;
  size_t begin = 0;
  size_t end = 0;
  std::string file;

  auto operator<=>(const Inclusion &) const = default;
};

struct Context {
  bool isCxx = false;
  std::string mainFile;
  std::set<Inclusion> inclusions;
  /// Empty if this translation unit does not compile the nest.
  std::vector<Instance> instances;
};

/// For the loops in these bytes of a file. Throws Refusal.
Context contextOf(const ParseRequest &request, const std::string &file, size_t begin, size_t end);

} // namespace renest::inputs
