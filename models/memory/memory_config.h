// The parameters of a GPU's global memory: links, L2 and DRAM.
#pragma once

#include "models/core/parameters.h"
#include "models/core/units.h"

namespace tmasim {

struct LinkConfig {
  double clock_mhz = 0;
  double read_bytes_per_cycle = 0;
  double write_bytes_per_cycle = 0;
  double reduce_bytes_per_cycle = 0;
  double contention = 0;
  double delivery_bytes_per_cycle = 0;
  double merged_bytes = 0;
  double multicast_share = 0;
  Cycles distance_spread = 0;
  Cycles loaded_latency = 0;
  Cycles loaded_delivery_latency = 0;
  Cycles read_backlog = 0;
  Cycles write_backlog = 0;
  std::int64_t merge_entries = 0;
  Cycles merge_wait = 0;
  Cycles merge_window = 0;
  Cycles pair_head_start = 0;
  double catch_up = 0;
  double wait_overlap = 0;
};

struct L2Config {
  Bytes size = 0;
  std::int64_t partitions = 0;
  std::int64_t slices = 0;
  Bytes interleave_bytes = 0;
  Cycles hit_latency = 0;
  Cycles distance_spread = 0;
  Cycles far_latency = 0;
  Cycles request_cycles = 0;
  Cycles same_line_cycles = 0;
  Cycles write_sector_cycles = 0;
  Cycles reduce_sector_cycles = 0;

  Cycles partial_write_cycles = 0;

  Bytes fetch_bytes = 0;
  double eviction_spread = 0;
  double dirty_share = 0;
  Cycles read_backlog = 0;
  Cycles write_backlog = 0;
};

struct DramConfig {
  std::int64_t channels = 0;
  double clock_mhz = 0;
  double bytes_per_clock = 0;
  double efficiency = 0;
  double write_efficiency = 0;
  Bytes page_bytes = 0;
  double least_read_bytes = 0;
  double open_page_ns = 0;
  double turnaround_ns = 0;
  double fill_ns = 0;
  double latency_ns = 0;
  double refresh_ns = 0;
  double busy_pause_ns = 0;
  double load_exponent = 0;
  double write_pause_ns = 0;
  double refresh_share = 0;
  double window_ns = 0;
};

struct MemoryConfig {
  LinkConfig link;
  L2Config l2;
  DramConfig dram;

  void declare(const ParameterSection& root);
  void validate() const;
};

}  // namespace tmasim
