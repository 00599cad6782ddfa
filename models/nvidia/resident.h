// The state of the clusters, CTAs and warps that are on the GPU now.
#pragma once

#include <boost/container/flat_map.hpp>
#include <memory>
#include <vector>

#include "models/core/in_flight.h"
#include "models/core/observer.h"
#include "models/memory/shared_memory.h"
#include "models/nvidia/group_queue.h"
#include "models/nvidia/mbarrier.h"

namespace tmasim::nvidia {

class Sm;
struct ResidentCta;
struct ResidentCluster;

struct ResidentWarp {
  ResidentCta* cta = nullptr;
  std::unique_ptr<Warp> program;  // null once it has ended
  Operation* operation = nullptr;
  Origin origin;
  int slot = 0;  // among the warps that its SM has started
  Cycles start = 0;
  Cycles operand_stall = 0;
  std::optional<Cycles> end;  // of the operation; nothing while the warp is parked
  std::array<GroupQueue, kGroupKinds> groups;
  bool awaits_groups = false;
  InFlight shared_accesses;
  InFlight global_accesses;
  std::optional<std::int64_t> cluster_generation;  // of its arrival at the cluster barrier, until it has waited

  GroupQueue& queue(GroupKind kind) { return groups[static_cast<std::size_t>(kind)]; }
};

struct ResidentBarrier {
  Mbarrier state;
  Cycles completed_at = -1e9;  // of the latest phase
  Cycles latest_update = 0;    // an update may take effect after it is issued
  std::vector<ResidentWarp*> waiters{};
  std::vector<Origin> payers{};  // one for each statement that has added to this phase
};

// A CTA, named or cluster barrier, or a warpgroup's commit.
struct Meeting {
  std::vector<ResidentWarp*> arrived;
  std::vector<ResidentWarp*> waiting;
  std::optional<std::int64_t> needed;  // nothing: every warp that has not ended
  std::int64_t votes = 0;
  std::int64_t generation = 0;
  Origin first_arrival;
  Cycles latest_arrival = 0;
  Cycles completed_at = 0;

  void arrive(ResidentWarp& warp) {
    if (arrived.empty()) first_arrival = warp.origin;
    arrived.push_back(&warp);
    latest_arrival = std::max(latest_arrival, warp.start);
  }
};

struct ResidentCta {
  explicit ResidentCta(const Kernel& kernel) : shared(kernel), warps(kernel.warps.size()) {}

  std::int32_t id = 0;
  std::int32_t rank = 0;
  Sm* sm = nullptr;
  ResidentCluster* cluster = nullptr;
  SharedMemory shared;
  std::vector<ResidentWarp> warps;
  std::int64_t live_warps = 0;
  boost::container::flat_map<std::int64_t, ResidentBarrier> barriers;  // by shared address
  boost::container::flat_map<std::int64_t, Meeting> named_barriers;
  boost::container::flat_map<int, Meeting> warpgroups;
};

struct ResidentCluster {
  std::vector<ResidentCta> ctas;
  Meeting barrier;
  std::int64_t live_warps = 0;
  std::int64_t unfinished = 0;  // CTAs, copies and credits; the cluster is freed when none is left

  // The CTA that a shared address of `from` lies in. Throws Fault for a rank outside the cluster.
  ResidentCta& cta_at(std::int64_t rank, ResidentCta& from);
};

}  // namespace tmasim::nvidia
