// Moves the bytes of per-lane loads, stores and atomics.
#pragma once

#include "models/core/operation.h"
#include "models/memory/global_memory.h"

namespace tmasim {

// Both return whether the lane wrote known values that were already there. The address must be inside the memory.
bool transfer_lane(const op::LaneAccess& access, int lane, ByteBlock& block, Bytes offset);
bool transfer_lane(const op::LaneAccess& access, int lane, GlobalMemory& memory, const Buffer& buffer,
                   ByteBlock& scratch);

}  // namespace tmasim
