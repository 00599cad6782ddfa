// How many passes the 32 shared-memory banks need for one instruction, as Nsight Compute counts them.
#pragma once

#include "models/core/lane_pattern.h"

namespace tmasim::nvidia {

constexpr int kBanks = 32;
constexpr Bytes kBankBytes = 4;

// The addresses must be aligned to the access's width.
BankCost count_wavefronts(const op::LaneAccess& access);

}  // namespace tmasim::nvidia
