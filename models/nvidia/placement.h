// Which SMs a grid's CTAs go to. They go one to an SM first, then share SMs as far as resources allow.
#pragma once

#include <vector>

#include "models/core/kernel.h"
#include "models/nvidia/gpu_config.h"

namespace tmasim::nvidia {

// How many of the kernel's CTAs fit on one SM. Throws Fault if the kernel cannot be launched at all.
std::int64_t ctas_per_sm(const Kernel& kernel, const GpuConfig& config);

// SMs are numbered GPC by GPC, and SMs 2n and 2n + 1 share a TPC. As measured on an H100: the spare SMs fill first;
// then the GPCs take turns, a cluster or a TPC at a time; and without clusters, each GPC's share is a run of
// consecutive CTAs.
class Placement {
 public:
  Placement(const GridConfig& config, std::int64_t cluster_size, std::int64_t ctas_per_sm);

  // The SM of each CTA that starts at once.
  std::vector<int> place_first_wave(std::int64_t ctas);
  // The SMs for the next cluster, by rank; empty while there is no room.
  std::vector<int> place();
  void release(int sm) { --load_[sm]; }

  [[nodiscard]] int sm_count() const { return static_cast<int>(load_.size()); }
  [[nodiscard]] int gpc_of(int sm) const { return gpc_of_[sm]; }

 private:
  // SMs that can hold a cluster together.
  struct Pool {
    int first;
    int end;
  };

  // Lower is better: emptier SMs first, and among those, emptier TPCs.
  [[nodiscard]] int crowding(int sm) const;
  // The least crowded SMs of the pool that have room; fewer than a cluster if it is full.
  void best_in(const Pool& pool, std::vector<int>& sms) const;

  std::int64_t cluster_size_;
  std::int64_t ctas_per_sm_;
  int spare_sms_;
  int first_numbered_ = 0;   // the SM that gets the first CTA after the spare ones
  std::vector<Pool> pools_;  // the GPCs, in the order of their turns
  std::vector<int> gpc_of_;
  std::vector<int> load_;
  std::size_t turn_ = 0;
};

}  // namespace tmasim::nvidia
