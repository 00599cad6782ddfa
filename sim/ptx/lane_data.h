// Moves values between registers and the bytes that a per-lane access carries.
#pragma once

#include "sim/ptx/registers.h"

namespace tmasim::ptx {

// For a store, an atomic or a stmatrix.
void pack_values(const Instruction& instruction, LaneMask lanes, Registers& registers, LaneData& data);
// For a load, an atomic or a ldmatrix.
void unpack_values(const Instruction& instruction, LaneMask lanes, const LaneData& data, Registers& registers);

}  // namespace tmasim::ptx
