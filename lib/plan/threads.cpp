// Shares the loops of a finished plan among threads.
#include "plan/strategies.h"

#include <algorithm>
#include <utility>

namespace renest {
namespace {

/// Operations in one run of a loop, below which threads are not worth their lines.
constexpr double leastWork = 8000;
constexpr double libraryCallOperations = 20;
/// With fewer tiles than this, the last one leaves threads idle.
constexpr double enoughTiles = 32;

class ThreadPlanner {
public:
  ThreadPlanner(Draft &draft, const std::string &piece) : draft_(draft), kernel_(draft, piece) {
    for (const Node *loop : draft.find(piece).loops)
      loops_.push_back(loop->around({}));
  }

  bool run() {
    double work = kernel_.volume *
                  (kernel_.operations + 1 + (kernel_.hasLibraryCall ? libraryCallOperations : 0));
    for (size_t at = 0; at < loops_.size() && !loops_[at].isLanes() && work >= leastWork; ++at) {
      const Node &loop = loops_[at];
      const bool isBand = at + 1 < loops_.size() && loops_[at + 1].kind == Node::Tile;
      const double trips = tripsOf(at);
      const bool isFew = trips < enoughTiles && isBand && tripsOf(at + 1) > trips;
      if (!isFew && trips >= 2 && attempt("parallel", {{loop.name}}))
        return true;
      if (isFew)
        passed_.push_back(loop.name);
      if (!isFew && fallBack())
        return true;
      if (isBand && loop.kind == Node::Tile && !isFew && isWavefront(at))
        return true;
      work /= std::max(trips, 1.0);
    }
    return fallBack();
  }

private:
  /// The loops that were passed over for having few iterations.
  bool fallBack() {
    const std::vector<std::string> passed = std::exchange(passed_, {});
    for (const std::string &name : passed)
      if (attempt("parallel", {{name}}))
        return true;
    return std::ranges::any_of(passed, [&](const std::string &name) {
      return isWavefront(std::ranges::find(loops_, name, &Node::name) - loops_.begin());
    });
  }

  bool isWavefront(size_t at) {
    return attempt("wavefront", {{loops_[at].name}, {loops_[at + 1].name}});
  }

  bool attempt(const std::string &rule, const std::vector<Argument> &arguments) {
    return draft_.attempt([&](Draft &trial) { trial.add(rule, {kernel_.name}, arguments); });
  }

  double tripsOf(size_t at) const {
    constexpr int64_t typicalLanes = 4;
    const auto sizeOf = [&](const Node &tile) {
      return static_cast<double>(tile.size.substitute({{lanesName, typicalLanes}}).constantTerm());
    };
    const Piece &piece = *draft_.find(kernel_.name).piece;
    const auto pointOf = [&](const Node &loop) {
      return loop.kind == Node::Tile ? piece.tiled.at(loop.name) : Poly::variable(loop.name);
    };
    const Node &loop = loops_[at];
    double span = 1;
    for (const auto &[name, trips] : kernel_.trips)
      if (pointOf(loop).mentions(name))
        span = std::max(span, static_cast<double>(trips));
    for (size_t outer = 0; outer < at; ++outer)
      if (loops_[outer].kind == Node::Tile && pointOf(loops_[outer]) == pointOf(loop))
        span = std::min(span, sizeOf(loops_[outer]));
    return loop.kind == Node::Tile ? span / sizeOf(loop) : span;
  }

  Draft &draft_;
  const Kernel kernel_;
  std::vector<Node> loops_;
  std::vector<std::string> passed_;
};

} // namespace

bool shareAmongThreads(Draft &draft) {
  constexpr double negligible = 2000;
  std::multimap<double, std::string, std::greater<>> pieces;
  for (const Placed &placed : piecesIn(draft.tree()))
    if (!placed.loops.empty())
      pieces.emplace(volumeOf(draft.program(), placed), placed.piece->statement.name);
  bool isShared = false;
  Names tried;
  for (const auto &[volume, piece] : pieces) {
    const Path loops = draft.find(piece).loops;
    const bool meetsThreads = std::ranges::any_of(loops, &Node::isThreaded);
    if (volume * negligible < pieces.begin()->first || meetsThreads || tried.contains(piece))
      continue;
    for (const Placed &placed : piecesIn(*loops.back()))
      tried.insert(placed.piece->statement.name);
    isShared |= ThreadPlanner(draft, piece).run();
  }
  return isShared;
}

} // namespace renest
