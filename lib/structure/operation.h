// What a nest computes, in the terms of linear algebra: the view that reports give.
#pragma once

#include "model/region.h"

namespace renest {

struct LoopType {
  std::string loop;
  /// `parallel`, `reduction`, or `sequential` for a loop that is neither.
  std::string type;
};

/// Which element of an operand each iteration uses.
struct IndexingMap {
  std::string array;
  std::vector<std::string> indices;
  bool isOutput = false;

  /// `a(i, k)`
  std::string str() const;
};

/// One store of a nest, with the scalars that feed it worked in.
struct NamedStage {
  std::string name;
  /// Any of `batched`, `transposed`, `triangular` and `depthwise`.
  std::vector<std::string> variants;
  std::string statement;
  std::vector<LoopType> loops;
  /// The inputs, then the output.
  std::vector<IndexingMap> maps;
};

struct Operation {
  /// `fill`, `copy`, `map`, `transpose`, `broadcast`, `reduce`, `dot`, `matvec`, `matmul`,
  /// `contraction`, `convolution`, `pooling`, `softmax` or `generic`.
  std::string name = "generic";
  std::vector<std::string> variants;
  std::vector<NamedStage> stages;
};

/// Needs a PolySession. Throws OverBudget.
Operation classify(const Region &region);

} // namespace renest
