// An SM's per-lane memory instructions: shared accesses on the banks, global ones through the memory system, cp.async,
// and the fences that order them. Not modelled: the L1 cache, so every global load goes to L2.
#pragma once

#include "models/core/lane_rules.h"
#include "models/memory/memory_port.h"
#include "models/memory/resource.h"
#include "models/nvidia/resident.h"

namespace tmasim::nvidia {

class LoadStoreUnit {
 public:
  explicit LoadStoreUnit(Sm& sm) : sm_(sm) {}

  MemoryPort port{"lsu"};
  Resource banks;

  void execute(ResidentWarp& warp, const op::LaneAccess& access);
  void execute(ResidentWarp& warp, const op::LaneCopy& copy);
  void execute(ResidentWarp& warp, const op::FlagWait& wait);
  void execute(ResidentWarp& warp, const op::ProxyFence& fence);
  void execute(ResidentWarp& warp, const op::MemoryFence& fence);

 private:
  // Both return when the access is complete.
  Cycles access_shared(ResidentWarp& warp, const op::LaneAccess& access, bool lane_copy);
  Cycles access_global(ResidentWarp& warp, const op::LaneAccess& access, bool lane_copy);
  void access_buffer(ResidentWarp& warp, const op::LaneAccess& access, const Buffer& buffer, bool lane_copy);
  Cycles send_requests(const op::LaneAccess& access, Cycles now);
  void report_flags(const ResidentWarp& warp, const op::LaneAccess& access, std::int64_t window, AccessKind half) const;
  bool try_flag_wait(ResidentWarp& warp, Cycles now);

  Sm& sm_;
  Resource requests_;
  Cycles fence_leaves_ = -std::numeric_limits<Cycles>::infinity();  // the latest that covers global memory
  Cycles fence_returns_ = 0;

  ByteBlock scratch_{LaneData::kMostBytes};
  std::vector<GlobalBox> boxes_;
};

}  // namespace tmasim::nvidia
