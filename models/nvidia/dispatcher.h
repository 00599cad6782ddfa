// Builds the GPU for one run, and feeds it the grid: a cluster starts as soon as there is room for all of it.
#pragma once

#include <map>

#include "models/memory/memory_system.h"
#include "models/nvidia/placement.h"
#include "models/nvidia/run_context.h"
#include "models/nvidia/sm.h"

namespace tmasim::nvidia {

class Dispatcher final : public sc_core::sc_module, private GridListener {
 public:
  Dispatcher(const sc_core::sc_module_name& name, RunContext& context, double clock_mhz, std::int64_t ctas_per_sm);

  // Starts the first wave. The kernel must have warps, and legal barrier counts.
  void launch();
  // Once the SystemC kernel has run dry: reports any deadlock, and sums up.
  Outcome conclude();

 private:
  void cta_ended(ResidentCta& cta, Cycles now) override;
  void cluster_ended(ResidentCluster& cluster) override;

  void build_sm(int index, double clock_mhz);
  void start_clusters(Cycles now);
  void start_cluster(std::span<const int> sms, Cycles now);
  void add_utilisation(Outcome& outcome) const;

  RunContext& context_;
  Placement placement_;
  std::vector<int> first_wave_;
  MemorySystem memory_;
  std::vector<std::unique_ptr<Sm>> sms_;              // null where the grid never reaches
  std::map<std::int32_t, ResidentCluster> clusters_;  // by first CTA
  std::map<std::string, ByteBlock> first_cta_buffers_;
  decltype(ResidentCta::barriers) declared_barriers_;  // as every CTA starts with them
  std::int32_t next_cta_ = 0;
  Resource starts_;
};

}  // namespace tmasim::nvidia
