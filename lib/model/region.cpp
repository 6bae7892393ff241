#include "model/region.h"

#include <algorithm>
#include <array>

namespace renest {
namespace {

template <typename Item>
const Item *findNamed(const std::vector<Item> &items, const std::string &name) {
  const auto found = std::ranges::find(items, name, &Item::name);
  return found == items.end() ? nullptr : &*found;
}

std::string describe(const Scope &scope) {
  std::string loops;
  for (const std::string &loop : scope.loops)
    loops += (loops.empty() ? "" : ", ") + loop;
  return "[" + loops + " : " + scope.domain.str() + "]";
}

std::string describe(const Invariant &invariant) {
  std::string text = "invariant " + invariant.name + " = " + invariant.text + " : ";
  text += invariant.pointerTypeText.empty() ? invariant.type.str() : invariant.pointerTypeText;
  if (invariant.isLoaded)
    text += ", loaded";
  if (invariant.reached)
    text += ", if " + describe(*invariant.reached);
  for (const Cell &cell : invariant.cells)
    text += ", from " + cell.addressText;
  return text;
}

std::string describe(const Array &array) {
  static const std::array layouts = {"", ", row pointers", ", nested vectors"};
  static const std::array origins = {"unknown", "restrict", "object", "private", "temporary"};
  return "array " + array.name + (array.text.empty() ? "" : " = " + array.text) + " : " +
         origins.at(array.origin) + layouts.at(array.layout) + (array.isLiveAfter ? "" : ", dead");
}

} // namespace

const Loop *Region::findLoop(const std::string &name) const { return findNamed(loops, name); }
const Array *Region::findArray(const std::string &name) const { return findNamed(arrays, name); }
const Invariant *Region::findInvariant(const std::string &name) const {
  return findNamed(invariants, name);
}

std::string Region::freshName(const std::string &name) const {
  for (int number = 2;; ++number) {
    std::string fresh = identifierOf(name) + "#" + std::to_string(number);
    if (findArray(fresh) == nullptr && findLoop(fresh) == nullptr &&
        findInvariant(fresh) == nullptr)
      return fresh;
  }
}

std::string Region::str() const {
  std::string text;
  for (const std::string &test : staticTests)
    text += "static " + test + "\n";
  for (const Invariant &invariant : invariants)
    text += describe(invariant) + "\n";
  for (const Array &array : arrays)
    text += describe(array) + "\n";
  for (const Loop &loop : loops) {
    if (loop.descending)
      text += "descending " + loop.name + "\n";
    for (const auto &swap : loop.swaps)
      text += "swap " + swap.first + ", " + swap.second + " in " + loop.name + "\n";
  }
  for (const Assumption &assumption : assumptions)
    text += "assume " + describe(assumption.scope) + " " + assumption.holds.str() + "\n";
  for (const Requirement &requirement : requirements)
    text += "reject " + requirement.loopText + " " + requirement.failsText + "\n";
  for (const Statement &statement : statements) {
    text += statement.name + " " + describe(statement.scope) + " ";
    if (statement.predicate)
      text += "if " + statement.predicate->str() + " ";
    text += statement.target.str() + " = " + statement.value->str() + "\n";
  }
  return text;
}

std::string identifierOf(const std::string &name) { return name.substr(0, name.find('#')); }

} // namespace renest
