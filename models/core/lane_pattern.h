// How the lanes of an access to shared memory lie towards each other, and what that costs in the banks.
#pragma once

#include <functional>

#include "models/core/operation.h"

namespace tmasim {

struct BankCost {
  int wavefronts = 0;
  int conflicts = 0;  // wavefronts that conflict-free addresses would have saved
};
using BankCounter = std::function<BankCost(const op::LaneAccess&)>;

struct LanePattern {
  // Offsets count from the multiple of this at or below the lowest address. A move by it only renames the banks.
  static constexpr Bytes kPeriod = 64;

  struct Shape {
    std::array<std::uint32_t, kLanes> offsets;  // 0 for an inactive lane
    LaneMask lanes;
    std::uint8_t bytes;  // of each
    AccessKind kind;
    bool matrix;
  };

  Shape shape;
  BankCost cost;
  std::uint64_t serial;  // never given to another in the run
};

}  // namespace tmasim
