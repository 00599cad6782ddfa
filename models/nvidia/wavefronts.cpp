#include "models/nvidia/wavefronts.h"

namespace tmasim::nvidia {
namespace {

// Whether every active lane has the address of the lane `distance` away, or that lane is inactive.
bool lanes_pair_up(const op::LaneAccess& access, int distance) {
  const LaneIntegers& addresses = *access.addresses;
  for (LaneMask left = access.mask; left != 0; left &= left - 1) {
    const int lane = std::countr_zero(left);
    if ((access.mask >> (lane ^ distance) & 1) != 0 && addresses[lane] != addresses[lane ^ distance]) return false;
  }
  return true;
}

int lanes_in_group(const op::LaneAccess& access) {
  if (access.bytes <= kBankBytes) return kLanes;
  const auto lanes = static_cast<int>(kBanks * kBankBytes / access.bytes);
  const bool merges =
      !access.matrix && access.kind == AccessKind::kRead && (lanes_pair_up(access, 1) || lanes_pair_up(access, 2));
  return merges ? 2 * lanes : lanes;
}

// The most distinct words that the lanes need from one bank. Aligned lanes of one width use whole groups of banks,
// so counting in units of that width gives the same answer.
int deepest_bank(const op::LaneAccess& access, LaneMask lanes) {
  const int shift = std::countr_zero(static_cast<std::uint64_t>(std::max(access.bytes, kBankBytes)));
  const auto last_bank = static_cast<std::uint32_t>((kBanks * kBankBytes >> shift) - 1);
  std::array<std::uint8_t, kBanks> depth{};
  std::array<std::array<std::uint32_t, kLanes>, kBanks> seen;
  int deepest = 0;
  for_each_bit(lanes, [&](int lane) {
    const auto unit = static_cast<std::uint32_t>((*access.addresses)[lane] >> shift);
    const std::uint32_t bank = unit & last_bank;
    for (int index = 0; index < depth[bank]; ++index) {
      if (seen[bank][index] == unit) return;
    }
    seen[bank][depth[bank]++] = unit;
    deepest = std::max<int>(deepest, depth[bank]);
  });
  return deepest;
}

}  // namespace

BankCost count_wavefronts(const op::LaneAccess& access) {
  const int group = lanes_in_group(access);
  BankCost cost;
  for (int first = 0; first < kLanes; first += group) {
    const LaneMask lanes = access.mask & kAllLanes >> (kLanes - group) << first;
    if (lanes == 0) continue;
    const int depth = deepest_bank(access, lanes);
    cost.wavefronts += depth;
    cost.conflicts += depth - 1;
  }
  return cost;
}

}  // namespace tmasim::nvidia
