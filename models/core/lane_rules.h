// What every device asks of a per-lane access, and the boxes that its lanes cover.
#pragma once

#include <vector>

#include "models/core/kernel.h"

namespace tmasim {

struct LaneExtent {
  std::int64_t lowest = 0;
  std::int64_t end = 0;
  const Buffer* buffer = nullptr;  // null if the lanes touch several buffers
};

// Throws Fault for a bad width, a misaligned lane or a lane outside every buffer. At least one lane must be active.
LaneExtent check_lanes(const Kernel& kernel, const op::LaneAccess& access);

// Joins the active lanes, which must lie in one buffer, into as few boxes as their order allows.
void cover_lanes(const LaneIntegers& addresses, LaneMask mask, Bytes bytes, std::vector<GlobalBox>& boxes);

}  // namespace tmasim
