// Something that serves one request at a time, in the order of booking: a link, a cache slice, a DRAM channel.
// Bookings must come in time order, or close to it: one made far ahead blocks the idle time before it.
#pragma once

#include <algorithm>
#include <span>

#include "models/core/units.h"

namespace tmasim {

class Resource {
 public:
  // Returns when the service ends.
  Cycles book(Cycles arrival, Cycles duration) {
    busy_ += duration;
    return free_at_ = std::max(free_at_, arrival) + duration;
  }

  [[nodiscard]] Cycles free_at() const { return free_at_; }
  [[nodiscard]] Cycles busy() const { return busy_; }
  [[nodiscard]] double utilisation(Cycles elapsed) const { return elapsed > 0 ? std::min(1.0, busy_ / elapsed) : 0; }

 private:
  Cycles free_at_ = 0;
  Cycles busy_ = 0;
};

inline double highest_utilisation(std::span<const Resource> resources, Cycles elapsed) {
  double highest = 0;
  for (const Resource& resource : resources) highest = std::max(highest, resource.utilisation(elapsed));
  return highest;
}

}  // namespace tmasim
