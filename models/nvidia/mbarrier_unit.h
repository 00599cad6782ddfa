// An SM's mbarrier instructions, and the credits that copies bring.
#pragma once

#include "models/nvidia/resident.h"

namespace tmasim::nvidia {

// A copy's bytes, on their way to a barrier.
struct Credit {
  Origin copy;
  ResidentCta* cta = nullptr;
  std::int32_t barrier = 0;
  Bytes bytes = 0;
};

class MbarrierUnit {
 public:
  explicit MbarrierUnit(Sm& sm) : sm_(sm) {}

  void execute(ResidentWarp& warp, const op::BarrierInit& init);
  void execute(ResidentWarp& warp, const op::BarrierInvalidate& invalidate);
  void execute(ResidentWarp& warp, const op::BarrierUpdate& update);
  void execute(ResidentWarp& warp, const op::BarrierWait& wait);

  void land(const Credit& credit, Cycles now);
  // Reports bytes that were delivered but never expected.
  void check_at_exit(const ResidentCta& cta) const;
  // Throws Fault unless an initialised barrier is there.
  ResidentBarrier& find(ResidentCta& cta, std::int64_t offset) const;

 private:
  void require_place(std::int64_t offset) const;
  ResidentCta& own_cta(ResidentWarp& warp, SharedAddress barrier) const;
  template <class Change>
  void apply(ResidentCta& cta, std::int64_t offset, const Origin& origin, Cycles time, Change&& change);
  void pass(ResidentWarp& warp, const ResidentBarrier& barrier, std::int64_t offset) const;

  Sm& sm_;
};

}  // namespace tmasim::nvidia
