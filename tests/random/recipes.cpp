#include "tests/random/recipes.h"

#include <algorithm>

namespace renest::test {
namespace {

using Loops = std::vector<std::string>;

std::string joined(const std::vector<std::string> &parts) {
  std::string text;
  for (const std::string &part : parts)
    text += (text.empty() ? "" : ", ") + part;
  return text;
}

bool isTileLoop(const std::string &name) { return name.find("_tile") != std::string::npos; }

/// Follows roughly what each step does to the loops round each statement, so that most of the
/// later steps name loops that exist.
class RecipeWriter {
public:
  RecipeWriter(Dice &dice, const Region &region) : dice_(dice), region_(region) {
    for (const Statement &statement : region.statements)
      loopsOf_.push_back(statement.scope.loops);
  }

  std::string recipe() {
    using Self = RecipeWriter;
    using Step = void (Self::*)();
    const size_t length = dice_.pick<size_t>({0, 0, 1, 1, 1, 2, 2, 3});
    if (!region_.loops.front().swaps.empty() && dice_.chance(70))
      add("unswap", region_.loops.front().name);
    // These fit few nests, so they get an extra chance.
    if (dice_.chance(30))
      fuse();
    if (dice_.chance(10))
      embed();
    if (dice_.chance(25))
      inlineScalar();
    if (dice_.chance(40))
      flatten();
    for (int tries = 0; steps_ < length && tries < 20; ++tries) {
      chooseStatement();
      const auto step = dice_.pick<Step>(
          {&Self::oneLoop,     &Self::oneLoop,     &Self::oneLoop,   &Self::unroll,
           &Self::jam,         &Self::tile,        &Self::stripMine, &Self::interchange,
           &Self::interchange, &Self::interchange, &Self::skew,      &Self::shift,
           &Self::affine,      &Self::coalesce,    &Self::fuse,      &Self::fuse,
           &Self::split,       &Self::expand,      &Self::expand,    &Self::specialize,
           &Self::pack,        &Self::embed});
      if (!loops().empty())
        (this->*step)();
    }
    if (steps_ == 0 || dice_.chance(45))
      finish();
    return text_;
  }

private:
  Loops &loops() { return loopsOf_[statement_]; }
  const std::string &statementName() const { return region_.statements[statement_].name; }
  void chooseStatement() { statement_ = dice_.between(0, static_cast<int>(loopsOf_.size()) - 1); }
  std::string anyLoop() { return someLoops(1).front(); }

  /// In the order of their nesting. Few steps take a tile loop, so those are mostly left out.
  Loops someLoops(size_t count) {
    Loops chosen = loops();
    if (!isTileLoop(chosen.back()) && dice_.chance(85))
      std::erase_if(chosen, isTileLoop);
    while (chosen.size() > count)
      chosen.erase(chosen.begin() + dice_.between(0, static_cast<int>(chosen.size()) - 1));
    return chosen;
  }

  void add(const std::string &rule, const std::string &arguments) {
    text_ += (steps_++ == 0 ? "" : " ") + rule + "(" + arguments + ")";
  }

  /// Now and then, for one statement alone.
  void addMaybeLimited(const std::string &rule, const std::string &arguments) {
    const bool isLimited = loopsOf_.size() > 1 && dice_.chance(15);
    add(rule, isLimited ? statementName() + ", " + arguments : arguments);
  }

  void noteTileLoop(const std::string &loop, const std::string &before) {
    for (Loops &around : loopsOf_) {
      if (std::ranges::count(around, loop) == 0)
        continue;
      const std::string name = loop + "_tile";
      const bool isSecond = std::ranges::count(around, name) > 0;
      around.insert(std::ranges::find(around, before), isSecond ? name + "2" : name);
    }
  }

  void addTile(const Loops &band, const std::string &sizes) {
    std::vector<std::string> arguments;
    for (const std::string &loop : band) {
      arguments.push_back(loop + ":" + dice_.spin(sizes));
      noteTileLoop(loop, band.front());
    }
    add("tile", joined(arguments));
  }

  void oneLoop() {
    const std::string rule = dice_.spin("{reverse|normalize|distribute|sink_sequential|peel}");
    const std::string loop = anyLoop();
    addMaybeLimited(rule, rule == "peel" ? loop + dice_.spin(":{1|2|-1|-3}") : loop);
  }

  void unroll() { addMaybeLimited("unroll", cat({anyLoop(), dice_.spin("{:2|:3|:4|:8|}")})); }
  void jam() {
    const std::string loop = anyLoop();
    addMaybeLimited("jam", loop + dice_.spin(":{2|3|4}"));
    // A jammed loop takes no further step.
    for (Loops &around : loopsOf_)
      std::erase(around, loop);
  }

  void tile() { addTile(someLoops(dice_.between(1, 3)), "{2|3|4|5|8|16|1v|2v}"); }

  void stripMine() {
    const std::string loop = anyLoop();
    add("strip_mine", loop + dice_.spin(":{1|2|3|7|16|2v}"));
    noteTileLoop(loop, loop);
  }

  void interchange() {
    Loops order = someLoops(dice_.between(2, 3));
    if (order.size() < 2)
      return;
    std::ranges::rotate(order,
                        order.begin() + dice_.between(1, static_cast<int>(order.size()) - 1));
    addMaybeLimited("interchange", joined(order));
    auto next = order.begin();
    for (std::string &loop : loops())
      if (std::ranges::count(order, loop) > 0)
        loop = *next++;
  }

  void skew() {
    if (const Loops pair = someLoops(2); pair.size() == 2)
      addMaybeLimited("skew", pair[1] + ", " + pair[0] + dice_.spin(":{1|1|2|-1}"));
  }

  void shift() {
    const std::string where = dice_.chance(60) ? "" : ", " + anyLoop();
    add("shift", statementName() + where + dice_.spin(":{1|1|2|5|-1}"));
  }

  void affine() {
    const Loops pair = someLoops(2);
    if (pair.size() < 2)
      return;
    const std::string &x = pair[0];
    const std::string &y = pair[1];
    const std::string image =
        dice_.pick({y + ", " + x, x + " + " + y + ", " + y, x + ", " + y + " - " + x + " + 1",
                    "2 * " + x + " + " + y + ", " + x, x + ", -" + y,
                    x + " + " + y + ", " + x + " - " + y, "2 * " + x + ", " + y});
    addMaybeLimited("affine", "\"(" + x + ", " + y + ") -> (" + image + ")\"");
  }

  void coalesce() {
    if (loops().size() < 2)
      return;
    const int outer = dice_.between(0, static_cast<int>(loops().size()) - 2);
    const Loops pair = {loops()[outer], loops()[outer + 1]};
    add("coalesce", joined(pair));
    for (Loops &around : loopsOf_)
      std::erase_if(around, [&](const auto &loop) { return std::ranges::count(pair, loop) > 0; });
  }

  void fuse() {
    for (size_t later = statement_ + 1; later < loopsOf_.size(); ++later) {
      const auto [first, second] = std::ranges::mismatch(loops(), loopsOf_[later]);
      if (first == loops().end() || second == loopsOf_[later].end())
        continue;
      const Loops pair = {*first, *second};
      add("fuse", joined(pair));
      for (Loops &around : loopsOf_)
        std::ranges::replace(around, pair[1], pair[0]);
      return;
    }
  }

  void embed() {
    const size_t depth = loops().size();
    for (const Loops &around : loopsOf_)
      if (around.size() > depth && std::equal(loops().begin(), loops().end(), around.begin())) {
        add("embed", statementName() + ", " + around[depth] + dice_.spin(":{-1|-1|0|75|75}"));
        loops().push_back(around[depth]);
        return;
      }
  }

  void split() {
    const Loops pair = someLoops(dice_.between(1, 2));
    const Invariant *size = region_.findInvariant(dice_.spin("{n|m|p}"));
    const std::string base = pair.size() == 2 ? pair.front() : size ? size->name : "4";
    addMaybeLimited("split", pair.back() + ":" + base + dice_.spin("{||+1|-2}"));
  }

  void expand() {
    for (const Array &array : region_.arrays)
      if (array.name.size() > 1 && dice_.chance(70)) {
        if (dice_.chance(70))
          tile();
        add("expand", array.name);
        return;
      }
  }

  void inlineScalar() {
    for (const Array &array : region_.arrays)
      if (array.name.starts_with('x')) {
        add("inline", array.name);
        return;
      }
  }

  void flatten() {
    const Statement &statement = region_.statements[statement_];
    const Loops &around = statement.scope.loops;
    if (around.size() < 2 || statement.target.str().find("ld") != std::string::npos ||
        statement.target.variables().size() < 3 || steps_ > 0)
      return;
    const std::string &outer = around[around.size() - 2];
    add("flatten", outer + ", " + around.back());
    for (Loops &each : loopsOf_)
      std::erase(each, outer);
  }

  void specialize() {
    const std::string setting = dice_.spin("{p:1|p:3|n:8|m:9|ld:160}");
    if (region_.findInvariant(setting.substr(0, setting.find(':'))))
      add("specialize", setting);
  }

  void pack() {
    const Array &array = dice_.pick<Array>(region_.arrays);
    if (array.name.size() > 1 || std::ranges::any_of(loops(), isTileLoop))
      return;
    const size_t count = loops().size();
    addTile(Loops(loops()), "{2|4|5|8|1v}");
    add("pack", array.name + ", " + loops()[count - 1 + dice_.between(0, count > 1 ? 1 : 0)]);
  }

  /// The steps that say how loops run, which come last.
  void finish() {
    chooseStatement();
    if (loops().empty())
      return;
    Loops pair = someLoops(2);
    if (dice_.chance(30))
      std::ranges::reverse(pair);
    const int kind = dice_.between(1, 10);
    if (kind <= 2) {
      add("parallel", pair.front());
    } else if (kind <= 6 || pair.size() < 2) {
      addMaybeLimited("vectorize", dice_.chance(60) ? loops().back() : anyLoop());
    } else if (kind == 7) {
      add("vectorize", pair[0] + dice_.spin(":{2|4}, " + pair[1] + ":{4|8}"));
    } else if (kind == 8) {
      add("jam", pair[0] + dice_.spin(":{2|3}"));
      add("vectorize", pair[1]);
    } else {
      add("tile", pair[0] + dice_.spin(":{2|3|4}, " + pair[1] + ":{1v|2v}"));
      add("jam", pair[0]);
      add("vectorize", pair[1]);
    }
  }

  Dice &dice_;
  const Region &region_;
  std::vector<Loops> loopsOf_;
  size_t statement_ = 0;
  size_t steps_ = 0;
  std::string text_;
};

} // namespace

std::string randomRecipe(Dice &dice, const Region &region) {
  return RecipeWriter(dice, region).recipe();
}

std::string cyclicRecipe(const Region &region) {
  return "cyclic(" + region.loops.front().name + ", id, 3)";
}

} // namespace renest::test
