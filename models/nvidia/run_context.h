// What all SMs of one run share.
#pragma once

#include <exception>
#include <unordered_map>

#include "models/core/chip.h"
#include "models/memory/lane_patterns.h"
#include "models/nvidia/copy_data.h"
#include "models/nvidia/features.h"
#include "models/nvidia/gpu_config.h"
#include "models/nvidia/resident.h"

namespace tmasim::nvidia {

// Told when a CTA or cluster is over, so that it can start more.
class GridListener {
 public:
  virtual void cta_ended(ResidentCta& cta, Cycles now) = 0;
  virtual void cluster_ended(ResidentCluster& cluster) = 0;

 protected:
  ~GridListener() = default;
};

struct RunContext {
  RunContext(const GpuConfig& gpu, const Features& chip_features, const Launch& launch)
      : config(gpu),
        features(chip_features),
        kernel(launch.kernel),
        memory(launch.memory),
        observers(launch.observers),
        issue(kernel.compiled ? gpu.compiled_issue : gpu.trace_issue),
        steps(launch.limits),
        mover(launch.memory) {}

  const GpuConfig& config;
  const Features& features;
  const Kernel& kernel;
  GlobalMemory& memory;
  const Observers& observers;
  const IssueCosts& issue;
  StepCounter steps;
  CopyMover mover;
  LanePatterns patterns;
  GridListener* grid = nullptr;
  std::vector<ResidentWarp*> flag_waiters;
  std::unordered_map<GlobalAddress, Origin> map_edits;  // the latest of each map
  Cycles end = 0;
  bool halted = false;         // the SMs stop scheduling themselves, so the SystemC kernel runs dry
  std::exception_ptr failure;  // to be thrown again outside the SystemC kernel

  // Counts one of the cluster's CTAs, copies or credits as over.
  void release(ResidentCluster& cluster, Cycles time) {
    end = std::max(end, time);
    if (--cluster.unfinished == 0) grid->cluster_ended(cluster);
  }
};

}  // namespace tmasim::nvidia
