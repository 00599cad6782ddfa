// Warps, CTAs and loops repeat a few patterns of shared addresses. Each gets a number, so that what follows from a
// pattern is worked out only once.
#pragma once

#include <vector>

#include "models/core/lane_pattern.h"

namespace tmasim {

class LanePatterns {
 public:
  // It starts afresh when it has so many. Those that it holds have different remainders of their serials by this.
  static constexpr std::size_t kMost = 4096;

  // The access must have passed check_lanes(). The result lasts until the next call.
  const LanePattern& of(const op::LaneAccess& access, std::int64_t lowest, const BankCounter& count);

 private:
  std::vector<std::uint16_t> table_;  // by hash, and then at the next free place: a pattern's index plus one
  std::vector<LanePattern> patterns_;
  std::uint64_t made_ = 0;
};

}  // namespace tmasim
