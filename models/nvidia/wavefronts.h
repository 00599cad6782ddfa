// How many passes the 32 shared-memory banks need for one instruction, as Nsight Compute counts them.
#pragma once

#include "models/core/operation.h"

namespace tmasim::nvidia {

constexpr int kBanks = 32;
constexpr Bytes kBankBytes = 4;

struct BankCost {
  int wavefronts = 0;
  int conflicts = 0;  // wavefronts that conflict-free addresses would have saved
};

// The addresses must be aligned to the access's width.
BankCost count_wavefronts(const op::LaneAccess& access);

}  // namespace tmasim::nvidia
