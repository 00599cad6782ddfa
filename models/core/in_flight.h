// The completion times of a warp's or thread's latest instructions, of which only so many can be unfinished.
#pragma once

#include <algorithm>
#include <vector>

#include "models/core/units.h"

namespace tmasim {

class InFlight {
 public:
  // It takes no memory until it is used.
  explicit InFlight(std::int64_t capacity = 1) : capacity_(static_cast<std::uint32_t>(capacity)) {}

  [[nodiscard]] Cycles room_at() const { return oldest_; }
  [[nodiscard]] Cycles drained_at() const { return latest_; }
  void add(Cycles completion) {
    if (completions_.empty()) completions_.resize(capacity_);
    completions_[next_] = completion;
    if (++next_ == capacity_) next_ = 0;
    oldest_ = completions_[next_];
    latest_ = std::max(latest_, completion);
  }

 private:
  std::vector<Cycles> completions_;
  std::uint32_t capacity_;
  std::uint32_t next_ = 0;
  Cycles oldest_ = 0;
  Cycles latest_ = 0;
};

}  // namespace tmasim
