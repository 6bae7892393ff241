#include "analysis/storage.h"

#include "analysis/packing.h"
#include "analysis/winograd.h"
#include "support/text.h"

#include <algorithm>

namespace renest {
namespace {

Names loopVariablesOf(const Poly &poly) {
  Names names = poly.variables();
  std::erase_if(names, [](const std::string &name) { return isInvariant({name}); });
  return names;
}

bool touches(const Piece &piece, const std::string &array) {
  return std::ranges::any_of(usesOf(piece.statement),
                             [&](const Use &use) { return use.access.array == array; });
}

/// One vector, which full and partial tiles fill under tests that gcc does not see repeated.
bool isOneVector(const std::vector<Axis> &axes) {
  constexpr int64_t fewElements = 8;
  const auto size = axes.size() == 1
                        ? axes[0].size.substitute({{lanesName, fewElements}}).constant()
                        : std::nullopt;
  return size && *size <= fewElements;
}

/// Declares a temporary in the innermost loop that all uses of one copy share, with an axis for
/// each private counter that still varies inside it.
class TemporaryPlacer {
public:
  TemporaryPlacer(const Program &program, const std::string &array, std::vector<Placed> users,
                  Node &root)
      : array_(*program.region.findArray(array)), counters_(program.privateLoops.at(array)),
        users_(std::move(users)), home_(&root) {}

  void run(const std::string &suffix) {
    findHome();
    // Members of a struct may differ in type, so each gets a buffer.
    std::map<std::string, Type> fields;
    std::vector<Use> uses;
    for (const Placed &user : users_)
      for (const Use &use : usesOf(user.piece->statement))
        if (use.access.array == array_.name) {
          fields[use.access.field] = use.access.type;
          uses.push_back(use);
        }
    std::vector<Axis> axes;
    for (size_t at = 0; at < uses[0].access.subscripts.size(); ++at)
      axes.push_back(at < array_.extents.size()
                         ? Axis{0, array_.extents[at]}
                         : axisFor(subscriptsOf(uses, at), {}, *users_[0].piece, outer_));
    const std::vector<Coordinate> coordinates = addCounterAxes(axes);

    std::map<std::string, Buffer> buffers;
    for (const auto &[field, type] : fields) {
      buffers[field] = bufferOf(array_.name + field + suffix, type, axes);
      // Compilers cannot tell that stores under different tests cover all cases.
      const auto differs = [&](const Use &use) {
        return axes.empty() && use.domain.str() != uses[0].domain.str();
      };
      buffers[field].needsZeroing = !uses[0].isWrite || !uses[0].isCertain ||
                                    std::ranges::any_of(uses, differs) || isOneVector(axes);
      home_->buffers.push_back(buffers[field]);
    }
    forEachPiece(*home_, [&](Piece &piece) {
      if (std::ranges::count(users_, &piece, &Placed::piece) == 0)
        return;
      piece.statement = mapAccesses(piece.statement, [&](const Access &access) {
        if (access.array != array_.name)
          return access;
        std::vector<Poly> values = access.subscripts;
        for (const Coordinate &coordinate : coordinates)
          values.push_back(coordinate(piece));
        Access element = elementOf(buffers.at(access.field), axes, values);
        element.isReachedAnyway = access.isReachedAnyway || access.subscripts.empty();
        return element;
      });
    });
  }

private:
  using Coordinate = std::function<Poly(const Piece &)>;

  /// The value of a counter, if all users agree on it.
  std::optional<Poly> shared(Substitution Piece::*table, const std::string &name) const {
    const Poly &first = (users_[0].piece->*table).at(name);
    for (const Placed &user : users_)
      if ((user.piece->*table).at(name) != first)
        return {};
    return first;
  }

  /// The loop variables that are the same in all uses of one copy.
  Names fixedVariables() const {
    Names fixed;
    Names seen;
    size_t equations = 0;
    for (const std::string &counter : counters_)
      if (const auto value = shared(&Piece::counters, counter)) {
        seen.merge(loopVariablesOf(*value));
        if (seen.size() <= ++equations)
          fixed = seen;
      }
    return fixed;
  }

  void findHome() {
    const Names fixed = fixedVariables();
    for (size_t depth = 0;; ++depth) {
      const Node *loop = depth < users_[0].loops.size() ? users_[0].loops[depth] : nullptr;
      if (loop == nullptr || std::ranges::any_of(users_, [&](const Placed &user) {
            return depth >= user.loops.size() || user.loops[depth] != loop;
          }))
        return;
      const auto point =
          loop->kind == Node::Tile ? shared(&Piece::tiled, loop->name) : Poly::variable(loop->name);
      if (!point || !std::ranges::includes(fixed, loopVariablesOf(*point)))
        return;
      home_ = &home_->body[loop - home_->body.data()];
      outer_.push_back(loop);
    }
  }

  std::vector<Coordinate> addCounterAxes(std::vector<Axis> &axes) const {
    const Names fixed = fixedVariables();
    Names known;
    for (const Node *loop : outer_)
      known.insert(loop->name);
    std::vector<std::pair<Coordinate, std::optional<Poly>>> found;
    for (const std::string &counter : counters_) {
      const auto value = shared(&Piece::counters, counter);
      if (!value || !std::ranges::includes(fixed, loopVariablesOf(*value))) {
        found.emplace_back([counter](const Piece &piece) { return piece.counters.at(counter); },
                           std::nullopt);
        continue;
      }
      for (const std::string &name : loopVariablesOf(*value))
        if (known.insert(name).second)
          found.emplace_back([name](const Piece &) { return Poly::variable(name); },
                             Poly::variable(name));
    }
    const auto lanes =
        std::ranges::find_if(found, [&](const auto &entry) { return isVector(entry.second); });
    if (lanes != found.end())
      std::rotate(lanes, lanes + 1, found.end());
    std::vector<Coordinate> coordinates;
    for (const auto &[coordinate, point] : found) {
      std::vector<Evaluated> values;
      values.reserve(users_.size());
      for (const Placed &user : users_)
        values.push_back({coordinate(*user.piece), user.piece->statement.scope.domain});
      axes.push_back(axisFor(values, point, *users_[0].piece, outer_));
      coordinates.push_back(coordinate);
    }
    return coordinates;
  }

  bool isVector(const std::optional<Poly> &point) const {
    return point && std::ranges::any_of(users_, [&](const Placed &user) {
             return !user.loops.empty() && user.loops.back()->kind == Node::Vector &&
                    point->mentions(user.loops.back()->name);
           });
  }

  const Array &array_;
  const std::vector<std::string> &counters_;
  std::vector<Placed> users_;
  Node *home_;
  Path outer_;
};

/// The users of a temporary, in groups that share no copy. Only a split makes more than one.
std::vector<std::vector<Placed>> usersOf(const Program &program, const std::string &array,
                                         const Node &root) {
  const auto share = [&](const Piece &a, const Piece &b) {
    const auto isWhole = [&](const Piece &each) {
      return each.statement.name == program.region.statements[each.origin].name;
    };
    if (isWhole(a) && isWhole(b))
      return true;
    Condition same = a.statement.scope.domain && primed(b.statement.scope.domain);
    for (const std::string &counter : program.privateLoops.at(array))
      same = same && equal(a.counters.at(counter), primed(b.counters.at(counter)));
    return !Set(same).isEmpty();
  };
  std::vector<Placed> users = piecesIn(root);
  std::erase_if(users, [&](const Placed &each) { return !touches(*each.piece, array); });
  std::vector<size_t> labels;
  for (size_t at = 0; at < users.size(); ++at) {
    labels.push_back(at);
    for (size_t other = 0; other < at; ++other)
      if (labels[other] != at && share(*users[other].piece, *users[at].piece))
        std::ranges::replace(labels, size_t{labels[other]}, at);
  }
  std::vector<std::vector<Placed>> groups(users.size());
  for (size_t at = 0; at < users.size(); ++at)
    groups[labels[at]].push_back(users[at]);
  std::erase_if(groups, [](const std::vector<Placed> &group) { return group.empty(); });
  return groups;
}

} // namespace

Axis axisFor(const std::vector<Evaluated> &values, const std::optional<Poly> &point,
             const Piece &piece, const Path &outer) {
  for (auto loop = outer.rbegin(); point && loop != outer.rend(); ++loop) {
    const Node &tile = **loop;
    if (tile.kind != Node::Tile || piece.tiled.at(tile.name) != *point)
      continue;
    int64_t least = 0;
    int64_t most = 0;
    for (const Evaluated &value : values) {
      least = std::min(least, (value.poly - *point).constantTerm());
      most = std::max(most, (value.poly - *point).constantTerm());
    }
    return {Poly::variable(tile.name) + least - (tile.descending ? tile.size - 1 : 0),
            tile.size + most - least};
  }
  const auto extent = extentOf(values, Set());
  if (!extent || !extent->valid.isTrue())
    throw UserError("the size of a buffer for " + ticked(values[0].poly.str()) +
                    " is not known; tile the loops that index it");
  return {extent->bounds.lower, extent->bounds.upper - extent->bounds.lower + 1};
}

Buffer bufferOf(const std::string &name, const Type &type, const std::vector<Axis> &axes) {
  Buffer buffer{name, type};
  for (const Axis &axis : axes) {
    buffer.extents.push_back(axis.size);
    if (!axis.size.substitute({{lanesName, 1}}).constant())
      buffer.capacity = 1;
  }
  return buffer;
}

Access elementOf(const Buffer &buffer, const std::vector<Axis> &axes,
                 const std::vector<Poly> &values) {
  Access element{.array = buffer.name, .type = buffer.type, .isReachedAnyway = true};
  Poly flat;
  for (size_t at = 0; at < axes.size(); ++at) {
    element.subscripts.push_back(values[at] - axes[at].first);
    flat = flat * axes[at].size + element.subscripts.back();
  }
  if (std::ranges::all_of(element.subscripts, [](const Poly &each) { return isAffine(each); }))
    element.cell = element.subscripts;
  if (buffer.capacity != 0)
    element.subscripts = {flat};
  return element;
}

Node withStorage(const Program &program, const Node &tree) {
  Node result = withPacks(program, tree);
  for (const auto &entry : program.privateLoops) {
    const auto groups = usersOf(program, entry.first, result);
    for (size_t at = 0; at < groups.size(); ++at)
      TemporaryPlacer(program, entry.first, groups[at], result)
          .run(at == 0 ? "" : "#0" + std::to_string(at));
  }
  for (const Statement &statement : program.finals)
    result.body.push_back(treeOf({statement}, program.region).body[0]);
  addWinogradBuffers(program.region, result);
  return result;
}

int laneBytesOf(const Node &tree) {
  int widest = 0;
  forEachLoop(tree, [&](const Node &loop) {
    if (loop.kind != Node::Vector && loop.kind != Node::Transposed && loop.winograd == 0)
      return;
    widest = std::max(widest, 1);
    const auto see = [&](const Type &type) {
      if (type.kind != Type::Opaque)
        widest = std::max(widest, type.bytes);
    };
    for (const Placed &placed : piecesIn(loop)) {
      see(placed.piece->statement.target.type);
      forEachNode(placed.piece->statement, [&](const ExprPtr &node) {
        if (node->kind == Expr::Binary || node->kind == Expr::Load)
          see(node->type);
        if (node->kind == Expr::Binary && node->type.kind == Type::Bool)
          see(node->operands[0]->type);
      });
    }
  });
  return widest;
}

} // namespace renest
