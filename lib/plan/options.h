#pragma once

#include <cstdint>

namespace renest {

/// The machine that tile sizes are chosen for. It is never read from the one that runs renest.
struct Machine {
  int64_t l1Bytes = int64_t{32} * 1024;
  int64_t l2Bytes = int64_t{512} * 1024;
  int64_t vectorRegisters = 16;
};

struct PlanOptions {
  Machine machine;
  bool ignoreCost = false;
};

} // namespace renest
