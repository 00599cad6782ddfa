// An amount for each SM over time, in bins that widen as the run gets longer.
#pragma once

#include <algorithm>
#include <vector>

#include "models/core/units.h"

namespace tmasim::views {

class Activity {
 public:
  static constexpr std::size_t kBins = 512;

  Cycles bin_cycles = 1;
  std::vector<std::array<double, kBins>> by_sm;

  // Spreads the amount evenly over its time.
  void add(std::size_t sm, Cycles start, Cycles end, double amount) {
    end = std::max(end, start + 1);
    while (end >= bin_cycles * kBins) widen();
    if (sm >= by_sm.size()) by_sm.resize(sm + 1);
    auto bin = static_cast<std::size_t>(start / bin_cycles);
    if (end <= static_cast<double>(bin + 1) * bin_cycles) {
      by_sm[sm][bin] += amount;
      return;
    }
    for (const double rate = amount / (end - start); start < end; ++bin) {
      const Cycles next = std::min(end, static_cast<double>(bin + 1) * bin_cycles);
      by_sm[sm][bin] += rate * (next - start);
      start = next;
    }
  }

 private:
  void widen() {
    for (auto& bins : by_sm) {
      for (std::size_t bin = 0; bin < kBins; ++bin) bins[bin] = bin < kBins / 2 ? bins[2 * bin] + bins[2 * bin + 1] : 0;
    }
    bin_cycles *= 2;
  }
};

}  // namespace tmasim::views
