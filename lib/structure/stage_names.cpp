#include "structure/stage_names.h"

#include "structure/coordinates.h"
#include "structure/factors.h"

#include <algorithm>

namespace renest {
namespace {

using Loops = std::vector<std::string>;

constexpr const char *generic = "generic";

bool has(const Loops &loops, const std::string &loop) {
  return std::ranges::count(loops, loop) > 0;
}

struct Operand {
  Access access;
  std::vector<Poly> coordinates;
  /// The loops that have a coordinate to themselves, in the order of those, and the coordinates.
  Loops loops;
  Substitution along;
  /// The loops that share a coordinate, parallel with reduced.
  Loops sliding;
  bool isIrregular = false;

  bool isScaled() const {
    return std::ranges::any_of(along, [](const auto &entry) {
      return entry.second.slope(entry.first) != 1 && entry.second.slope(entry.first) != -1;
    });
  }
  bool isPlain() const { return !isIrregular && sliding.empty() && !isScaled(); }
};

class Namer {
public:
  Namer(const Stage &stage, const Region &region) : stage_(stage), region_(region) {
    for (const std::string &loop : stage.statement.scope.loops) {
      loops_.push_back(loop);
      if (stage.sequential.contains(loop))
        loops_.clear();
    }
    output_ = operandOf(stage.statement.target);
    for (const Access &input : stage.inputs())
      inputs_.push_back(operandOf(input));
  }

  NamedStage run() {
    NamedStage named{.name = name(), .statement = stage_.statement.name};
    if (named.name != generic)
      named.variants = {variants_.begin(), variants_.end()};
    for (const std::string &loop : stage_.statement.scope.loops)
      named.loops.push_back({loop, stage_.sequential.contains(loop) ? "sequential"
                                   : stage_.reduced.contains(loop)  ? "reduction"
                                                                    : "parallel"});
    for (const Operand &input : inputs_)
      named.maps.push_back(mapOf(input, false));
    named.maps.push_back(mapOf(output_, true));
    return named;
  }

private:
  static IndexingMap mapOf(const Operand &operand, bool isOutput) {
    IndexingMap map{identifierOf(operand.access.array) + operand.access.field, {}, isOutput};
    for (const Poly &coordinate : operand.coordinates)
      map.indices.push_back(coordinate.str());
    return map;
  }

  bool isReduced(const std::string &loop) const { return stage_.reduced.contains(loop); }

  Operand operandOf(const Access &access) const {
    Operand operand{access, coordinatesOf(access, stage_)};
    for (const Poly &coordinate : operand.coordinates) {
      forEachValue(coordinate, [&](const ExprPtr &) { operand.isIrregular = true; });
      Loops own = loops_;
      std::erase_if(own, [&](const std::string &loop) { return !coordinate.mentions(loop); });
      if (own.size() == 1 && isWindow(coordinate) &&
          operand.along.emplace(own[0], coordinate).second)
        operand.loops.push_back(own[0]);
      else if (own.size() == 2 && isReduced(own[0]) != isReduced(own[1]) && isWindow(coordinate))
        operand.sliding.insert(operand.sliding.end(), own.begin(), own.end());
      else if (!own.empty())
        operand.isIrregular = true;
    }
    // Only an image's other coordinates may be clamped too.
    for (const auto &[loop, coordinate] : operand.along)
      operand.isIrregular |= !coordinate.slope(loop) && operand.sliding.empty();
    return operand;
  }

  /// A sum of counters, which may be clamped or wrapped at the border, but no product of them.
  static bool isWindow(const Poly &coordinate) {
    return std::ranges::all_of(coordinate.terms(), [](const auto &term) {
      const auto varies = [](const AtomPtr &atom) { return !isInvariant(atom->variables); };
      return std::ranges::count_if(term.first, varies) <= 1 &&
             std::ranges::all_of(term.first, [](const AtomPtr &atom) {
               return std::ranges::all_of(atom->operands, isWindow);
             });
    });
  }

  /// Whether a loop stands for different positions in the two. A symbolic distance between two
  /// arrays only says where each starts, and a local array starts wherever it is first used.
  bool areShifted(const Operand &a, const Operand &b) const {
    const bool isSame = a.access.array == b.access.array;
    const auto isLocal = [&](const Operand &each) {
      const Array *array = region_.findArray(each.access.array);
      return array == nullptr || array->origin == Array::Temporary;
    };
    if (a.isScaled() || b.isScaled() || (!isSame && (isLocal(a) || isLocal(b))))
      return false;
    return std::ranges::any_of(a.loops, [&](const std::string &loop) {
      if (!b.along.contains(loop))
        return false;
      const Poly distance = a.along.at(loop) - b.along.at(loop);
      return distance != 0 && (isSame || distance.constant() || distance.mentions(loop));
    });
  }

  bool isRegular() const {
    const auto fits = [&](const Operand &input) {
      const bool aliases = input.access.array == output_.access.array &&
                           input.access.field == output_.access.field &&
                           (stage_.reduction || input.access.str() != output_.access.str());
      return !aliases && !input.isIrregular && !areShifted(input, output_) &&
             std::ranges::none_of(inputs_,
                                  [&](const Operand &other) { return areShifted(input, other); });
    };
    const auto isUsed = [&](const std::string &loop) {
      return has(output_.loops, loop) ||
             (isReduced(loop) && variablesOf(stage_.body()).contains(loop));
    };
    return !loops_.empty() && !output_.isIrregular && std::ranges::all_of(inputs_, fits) &&
           std::ranges::all_of(loops_, isUsed);
  }

  std::string name() {
    if (!isRegular())
      return generic;
    if (loops_.size() == output_.loops.size())
      return elementwiseName();
    if (!stage_.reduction || !output_.isPlain() || !skipsOnlyZeros())
      return generic;
    const std::vector<const Operand *> factors = factorOperands();
    const bool isSum = stage_.reduction->op == "+" || stage_.reduction->op == "-";
    if (!std::ranges::all_of(inputs_, &Operand::isPlain))
      return windowName(factors, isSum);
    if (isSum && factors.size() > 1)
      return productName(factors);
    const auto isWhole = [&](const Operand &input) { return input.loops.size() == loops_.size(); };
    const auto isFixed = [&](const Operand &input) {
      return std::ranges::none_of(input.loops, [&](const auto &loop) { return isReduced(loop); });
    };
    return std::ranges::any_of(inputs_, isWhole) &&
                   std::ranges::all_of(
                       inputs_, [&](const Operand &each) { return isWhole(each) || isFixed(each); })
               ? "reduce"
               : generic;
  }

  std::string elementwiseName() const {
    const Names variables = variablesOf(stage_.body());
    if (stage_.mask() || output_.isScaled())
      return "map";
    if (std::ranges::none_of(loops_, [&](const auto &loop) { return variables.contains(loop); }))
      return "fill";
    if (stage_.body()->kind != Expr::Load)
      return "map";
    const Operand &input = inputs_[0];
    if (input.isScaled())
      return generic;
    if (input.loops.size() < loops_.size())
      return "broadcast";
    return input.loops == output_.loops ? "copy" : "transpose";
  }

  /// Whether the mask, if it reads data, only compares something that the term reads with zero.
  bool skipsOnlyZeros() const {
    bool isPlain = inputs_.size() == loadsOf(stage_.body()).size();
    forEachNode(stage_.mask(), [&](const ExprPtr &node) {
      if (node->kind == Expr::Binary && node->text != "&&" && !loadsOf(node).empty())
        isPlain &= (node->text == "==" || node->text == "!=") && isZero(node->operands[1]);
    });
    return isPlain;
  }

  /// The element that a factor is, but for conversions, padding and a quantizer's zero point.
  const Operand *operandIn(const ExprPtr &factor) const {
    const ExprPtr bare = withoutCasts(factor);
    const auto isFixed = [&](size_t at) { return factorsOf(bare->operands[at]).varying.empty(); };
    if (bare->kind == Expr::Select && loadsOf(bare->operands[0]).empty() &&
        (isFixed(1) || isFixed(2)))
      return operandIn(bare->operands[isFixed(1) ? 2 : 1]);
    if (bare->kind == Expr::Binary && isFixed(1) &&
        (bare->text == "/" || (bare->type.isInteger() && (bare->text == "-" || bare->text == "+"))))
      return operandIn(bare->operands[0]);
    const auto found = std::ranges::find_if(
        inputs_, [&](const Operand &input) { return input.access.str() == bare->str(); });
    return found == inputs_.end() ? nullptr : &*found;
  }

  /// Empty unless the term is a product of elements. Those that no loop indexes only scale it.
  std::vector<const Operand *> factorOperands() const {
    std::vector<const Operand *> operands;
    for (const ExprPtr &factor : factorsOf(withoutCasts(stage_.body())).varying) {
      const Operand *operand = operandIn(factor);
      if (operand == nullptr)
        return {};
      if (!operand->loops.empty() || !operand->sliding.empty())
        operands.push_back(operand);
    }
    return operands;
  }

  std::string windowName(std::vector<const Operand *> factors, bool isSum) {
    std::ranges::sort(factors, std::greater(),
                      [](const auto *each) { return each->sliding.size(); });
    if (factors.empty() || factors[0]->sliding.empty())
      return generic;
    const Operand &image = *factors[0];
    if (factors.size() == 1)
      return "pooling";
    const Operand &filter = *factors[1];
    const auto isTap = [&](const auto &loop) { return has(filter.loops, loop) == isReduced(loop); };
    if (!isSum || factors.size() > 2 || !filter.sliding.empty() ||
        !std::ranges::all_of(image.sliding, isTap))
      return generic;
    const auto isChannel = [&](const auto &loop) { return has(filter.loops, loop); };
    if (std::ranges::any_of(image.loops, isChannel) &&
        std::ranges::none_of(image.loops, [&](const auto &loop) { return isReduced(loop); }))
      variants_.insert("depthwise");
    return "convolution";
  }

  /// The loops of one operand that another has too, or lacks.
  static Loops common(const Operand &operand, const Operand &other, bool isShared = true) {
    Loops loops = operand.loops;
    std::erase_if(loops, [&](const auto &loop) { return has(other.loops, loop) != isShared; });
    return loops;
  }

  std::string productName(const std::vector<const Operand *> &factors) {
    for (const std::string &loop : loops_) {
      const auto users = std::ranges::count_if(
          factors, [&](const Operand *factor) { return has(factor->loops, loop); });
      if (users < (isReduced(loop) ? 2 : 1))
        return generic;
    }
    for (const Condition &bound : stage_.statement.scope.domain.conjuncts())
      if (std::ranges::count_if(loops_,
                                [&](const auto &each) { return bound.mentionsAny({each}); }) > 1)
        variants_.insert("triangular");
    if (factors.size() > 2)
      return "contraction";
    // The right operand has the output's last index that only one of the two has.
    const Operand *left = factors[0];
    const Operand *right = factors[1];
    for (const std::string &loop : output_.loops)
      if (has(left->loops, loop) && !has(right->loops, loop))
        std::swap(left, right);
    const Loops rows = common(*left, *right, false);
    const Loops columns = common(*right, *left, false);
    const Loops summed = common(*left, output_, false);
    if (!columns.empty() && (summed.size() > 1 || (columns.size() > 1 && rows.size() != 1)))
      return "contraction";
    const size_t indices = (rows.empty() ? 0 : 1) + (columns.empty() ? 0 : 1);
    if (output_.loops.size() > indices)
      variants_.insert("batched");
    if (columns.empty())
      return "dot";
    const auto isSummedLast = [&](const Operand *each) { return each->loops.back() == summed[0]; };
    if (rows.empty() ? !isSummedLast(right) : !isSummedLast(left) || isSummedLast(right))
      variants_.insert("transposed");
    return rows.empty() ? "matvec" : "matmul";
  }

  const Stage &stage_;
  const Region &region_;
  Loops loops_;
  Operand output_;
  std::vector<Operand> inputs_;
  Names variants_;
};

} // namespace

NamedStage nameStage(const Stage &stage, const Region &region) {
  return Namer(stage, region).run();
}

} // namespace renest
