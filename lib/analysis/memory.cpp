#include "analysis/memory.h"

#include <algorithm>

namespace renest {
namespace {

struct Demand {
  int64_t fixedBytes = 0;
  int64_t openBuffers = 0;
};

int64_t sizeInBytes(const Buffer &buffer, int64_t lanes) {
  Poly bytes = bytesOf(buffer.type);
  for (const Poly &extent : buffer.extents)
    bytes = bytes * extent.substitute({{lanesName, lanes}});
  return bytes.constantTerm();
}

/// Shares what the fixed buffers leave among the others. False if they leave too little.
bool fit(Node &node, int64_t lanes, Demand above, Demand &below) {
  Demand own;
  for (const Buffer &buffer : node.buffers) {
    if (buffer.home != Buffer::Stack)
      continue;
    own.fixedBytes += buffer.capacity == 0
                          ? sizeInBytes(buffer, lanes) * (node.kind == Node::Vector ? lanes : 1)
                          : 0;
    own.openBuffers += buffer.capacity == 0 ? 0 : 1;
  }
  above = {above.fixedBytes + own.fixedBytes, above.openBuffers + own.openBuffers};
  below = above;
  for (Node &child : node.body) {
    Demand inner;
    if (!fit(child, lanes, above, inner))
      return false;
    below = {std::max(below.fixedBytes, inner.fixedBytes),
             std::max(below.openBuffers, inner.openBuffers)};
  }
  constexpr int64_t granule = 1024;
  const int64_t spare = stackBytes - below.fixedBytes;
  if (spare < below.openBuffers * granule)
    return false;
  for (Buffer &buffer : node.buffers)
    if (buffer.capacity != 0 && buffer.home == Buffer::Stack)
      buffer.capacity = spare / below.openBuffers / granule * granule / bytesOf(buffer.type) /
                        (node.kind == Node::Vector ? lanes : 1);
  return true;
}

struct Movable {
  Buffer *buffer;
  Buffer::Home home;
};

/// The arrays that could live on the heap. Only one team of threads can share it out.
void collectMovable(Node &node, int teams, std::vector<Movable> &found) {
  teams += node.isThreaded() ? 1 : 0;
  if (node.isLanes() || teams > 1)
    return;
  for (Buffer &buffer : node.buffers)
    if (!buffer.extents.empty())
      found.push_back({&buffer, teams == 0 ? Buffer::Heap : Buffer::ThreadHeap});
  for (Node &child : node.body)
    collectMovable(child, teams, found);
}

/// Moves the buffers of run-time size to the heap, and then the largest, until the rest fit.
bool fitWithHeap(Node &tree, int64_t lanes, bool mayHaveOpen, int64_t scratchBytes) {
  const auto fits = [&] {
    Demand demand;
    return fit(tree, lanes, {}, demand) && (mayHaveOpen || demand.openBuffers == 0);
  };
  std::vector<Movable> movable;
  collectMovable(tree, 0, movable);
  std::multimap<int64_t, Movable, std::greater<>> bySize;
  for (const Movable &each : movable)
    bySize.emplace(each.buffer->capacity != 0 ? INT64_MAX : sizeInBytes(*each.buffer, lanes), each);
  int64_t room = scratchBytes - heapPadding;
  for (const auto &[size, each] : bySize) {
    const bool isOpen = each.buffer->capacity != 0;
    if (!isOpen && fits())
      return true;
    // A buffer of run-time size moves only if the heap has more room for it than the stack.
    const int64_t bytes = heapPadding + (isOpen ? stackBytes : size);
    if (bytes > room)
      continue;
    room -= isOpen ? heapPadding : bytes;
    each.buffer->home = each.home;
  }
  return fits();
}

} // namespace

int64_t bytesOf(const Type &type) {
  constexpr int64_t largestScalar = 32;
  if (type.kind == Type::Bool)
    return Type::integer().bytes;
  return type.kind == Type::Opaque ? largestScalar : type.bytes;
}

int fitInMemory(Node &tree, int laneBytes, int64_t scratchBytes) {
  for (const int vectorBytes : {widestVectorBytes, 32, 16}) {
    Node trial = tree;
    // On the stack, buffers of run-time size would hold half as many rows of the widest vectors.
    if (fitWithHeap(trial, vectorBytes / (laneBytes == 0 ? 4 : laneBytes),
                    vectorBytes < widestVectorBytes, scratchBytes)) {
      tree = std::move(trial);
      return vectorBytes;
    }
  }
  throw UserError("the buffers would need more than 64 KB of stack; use smaller tiles, or allow " +
                  std::string(scratchBytes == 0 ? "the" : "more") + " heap with --scratch");
}

} // namespace renest
