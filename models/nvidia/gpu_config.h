// The parameters of an NVIDIA GPU. Each key's unit and meaning is beside its declaration, in gpu_config.cpp.
#pragma once

#include "models/memory/memory_config.h"
#include "models/nvidia/matrix_unit.h"
#include "models/nvidia/schedulers.h"

namespace tmasim::nvidia {

struct SmConfig {
  std::int64_t max_threads = 0;
  std::int64_t max_ctas = 0;
  std::int64_t max_cta_threads = 0;
  std::int64_t registers = 0;
  Bytes shared_bytes = 0;
  Cycles shared_latency = 0;
  std::int64_t shared_accesses_in_flight = 0;
  std::int64_t global_accesses_in_flight = 0;
  Cycles global_latency = 0;
  Cycles load_sector_cycles = 0;
};

struct GridConfig {
  std::vector<std::int64_t> gpcs;
  std::int64_t max_cluster = 0;
  std::int64_t spare_sms = 0;
  std::int64_t first_gpc = 0;

  Cycles peer_latency = 0;
  double peer_bytes_per_cycle = 0;
};

struct TmaConfig {
  std::int64_t queue_depth = 0;
  std::int64_t batch = 0;
  std::int64_t requests_in_flight = 0;
  std::int64_t descriptor_cache = 0;
  Cycles descriptor_miss = 0;

  Cycles credit_latency = 0;
  Cycles tensor_latency = 0;
  Cycles request_cycles = 0;
  Cycles fill_sector_cycles = 0;
  Cycles outside_latency = 0;
  Cycles multicast_latency = 0;
  Cycles store_sector_cycles = 0;
  Cycles overtake_cycles = 0;
  Cycles store_latency = 0;
  Cycles store_bank_cycles = 0;
};

// What a warp pays to issue each kind of instruction.
struct IssueCosts {
  Cycles cta_start = 0;
  Cycles cta_interval = 0;
  Cycles tensor_copy = 0;
  Cycles bulk_copy = 0;
  Cycles commit = 0;
  Cycles group_wait = 0;
  Cycles arrive = 0;
  Cycles expect = 0;
  Cycles remote_arrive = 0;
  Cycles wait = 0;
  Cycles wake = 0;
  Cycles cta_barrier = 0;
  Cycles barrier_warp = 0;
  Cycles cluster_barrier = 0;
  Cycles proxy_fence = 0;
  Cycles global_proxy_fence = 0;
  Cycles memory_fence = 0;
  Cycles map_edit = 0;
  Cycles map_fence = 0;
  Cycles map_acquire = 0;
  Cycles map_refetch = 0;
  Cycles shared_access = 0;
  Cycles global_access = 0;
  Cycles matrix = 0;
};

// What a trace's own statements cost once compiled.
struct ScalarCosts {
  Cycles operation = 0;
  Cycles division = 0;
  Cycles branch = 0;
  Cycles loop_turn = 0;
  Cycles region = 0;
  Cycles delay = 0;
};

struct GpuConfig {
  GridConfig grid;
  SmConfig sm;
  TmaConfig tma;
  MemoryConfig memory;
  IssueCosts trace_issue;
  ScalarCosts scalar;
  IssueCosts compiled_issue;
  SchedulerConfig schedulers;
  MatrixConfig matrix;

  void declare(const ParameterSection& root);
  void validate() const;
  // Of an ordinary access that hits, and waits for nothing.
  [[nodiscard]] Cycles l2_round_trip() const { return memory.l2.hit_latency + sm.global_latency; }
};

}  // namespace tmasim::nvidia
