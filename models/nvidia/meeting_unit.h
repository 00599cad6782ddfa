// The barriers at which warps meet: CTA and named barriers, the cluster barrier, and a warpgroup's wgmma.commit.
#pragma once

#include "models/nvidia/resident.h"

namespace tmasim::nvidia {

constexpr int kWarpgroupWarps = 4;

class MeetingUnit {
 public:
  explicit MeetingUnit(Sm& sm) : sm_(sm) {}

  void execute(ResidentWarp& warp, const op::CtaBarrier& barrier);
  void execute(ResidentWarp& warp, const op::ClusterBarrier& barrier);
  void commit_together(ResidentWarp& warp);
  // Warps that have ended do not count, so a barrier may now be complete.
  void warp_ended(ResidentCta& cta, Cycles now);

 private:
  void try_complete(Meeting& meeting, const event::Rendezvous& which, std::int64_t live_warps, Cycles now);
  void leave(ResidentWarp& warp, const event::Rendezvous& which, Cycles completed) const;

  Sm& sm_;
};

}  // namespace tmasim::nvidia
