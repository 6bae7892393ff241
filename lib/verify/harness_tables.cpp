#include "verify/harness_tables.h"

#include "verify/runtime/tables.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"

namespace renest {
namespace {

static_assert(int{inputs::Slot::Float} == int{FloatSlot} &&
              int{inputs::Slot::Vector} == int{VectorSlot});

std::string rowOf(std::initializer_list<int64_t> numbers, const std::string &name = "") {
  std::string row;
  for (const int64_t number : numbers)
    row += std::to_string(number) + " ";
  return row + name + "\n";
}

/// The numbers in a recipe. `2v` stands for one for each likely number of lanes.
std::vector<int64_t> tileSizesOf(const std::string &recipe) {
  llvm::SetVector<int64_t, std::vector<int64_t>> sizes;
  for (llvm::StringRef rest : llvm::drop_begin(llvm::split(recipe, ':'))) {
    int64_t size = 0;
    if (rest.consumeInteger(10, size) || size < 1 || size > 1 << 16)
      continue;
    if (!rest.starts_with("v"))
      sizes.insert(size);
    else
      for (const int64_t lanes : {8, 16})
        sizes.insert(size * lanes);
  }
  sizes.insert(64);
  std::vector<int64_t> all = sizes.takeVector();
  all.resize(std::min<size_t>(all.size(), MostTileSizes));
  return all;
}

std::string tablesOf(const inputs::Memory &memory, const Subject &subject, const Sizes &sizes) {
  if (memory.areas.size() > MostAreas || memory.slots.size() > MostSlots ||
      memory.knobs.size() > MostKnobs)
    throw Refusal("its data have too many parts");
  std::string text = rowOf({memory.sizeLimit, std::ssize(memory.areas), std::ssize(memory.slots),
                            std::ssize(memory.knobs)});
  for (const inputs::Area &area : memory.areas)
    text += rowOf({area.elementBytes, area.fanOut, area.rows, area.isVariable, area.isArray,
                   !subject.unread.contains(area.root),
                   subject.unread.contains(area.root) ? 0 : area.kinship, area.mayMove,
                   area.lengthKnob},
                  area.name);
  for (const inputs::Slot &slot : memory.slots)
    text += rowOf({slot.area, slot.offset, slot.count, slot.stride, slot.kind, slot.bytes,
                   slot.target, slot.knob},
                  slot.name);
  for (const inputs::Knob &knob : memory.knobs) {
    auto given = sizes.find(knob.name);
    if (given == sizes.end())
      given = llvm::find_if(sizes, [&](const auto &size) { return namesKnob(size.first, knob); });
    const bool isWindow = llvm::any_of(
        subject.windows, [&](const std::string &window) { return namesKnob(window, knob); });
    text += rowOf({knob.isData, isWindow, knob.least, knob.most, given != sizes.end(),
                   given == sizes.end() ? 0 : given->second},
                  knob.name);
  }
  return text;
}

} // namespace

bool namesKnob(llvm::StringRef name, const inputs::Knob &knob) {
  llvm::StringRef own = knob.name;
  if (!name.ends_with(".size()")) {
    if (!own.consume_back(".size()") && !name.ends_with("[]"))
      own.consume_back("[]");
    // A member `width_` is better known by its getter.
    name.consume_back("()");
    if (!name.ends_with("_"))
      own.consume_back("_");
  }
  return own.consume_back(name) &&
         (own.empty() || own.ends_with(".") || own.ends_with("->") || own.ends_with("::"));
}

std::string harnessTables(const Subject &subject, const inputs::Context &context,
                          const Sizes &sizes) {
  const std::vector<int64_t> tiles = tileSizesOf(subject.recipe);
  std::string text =
      rowOf({subject.uses.reassociate, subject.ignoresSignOfZero, std::ssize(tiles)});
  for (const int64_t tile : tiles)
    text += rowOf({tile});
  for (const inputs::Instance &instance : context.instances)
    text += tablesOf(instance.memory, subject, sizes);
  return text;
}

} // namespace renest
