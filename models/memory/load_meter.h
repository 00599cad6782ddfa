// The share of recent time for which something has been busy.
#pragma once

#include <algorithm>

#include "models/core/units.h"

namespace tmasim {

class LoadMeter {
 public:
  // `busy` is the total so far.
  double sample(Cycles now, Cycles busy) {
    load_ = load_ * std::clamp(1 - (now - sampled_at_) / kMemory, 0.0, 1.0) + (busy - sampled_busy_) / kMemory;
    sampled_at_ = now;
    sampled_busy_ = busy;
    return std::min(load_, 1.0);
  }

 private:
  static constexpr Cycles kMemory = 2048;

  double load_ = 0;
  Cycles sampled_at_ = 0;
  Cycles sampled_busy_ = 0;
};

}  // namespace tmasim
