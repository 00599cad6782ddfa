// The cache and the DRAM that all cores share: one queue each, with no slices, banks or topology.
#pragma once

#include "models/core/chip.h"
#include "models/memory/resource.h"
#include "models/memory/set_cache.h"

namespace tmasim::intel {

struct LastLevelConfig {
  CacheConfig cache;
  double bytes_per_cycle = 0;
  double dram_gigabytes_per_second = 0;
  double dram_nanoseconds = 0;

  void declare(const ParameterSection& root);
};

// Calls visit(line) for the lines that a cache of `capacity` holds after the kernel's warm buffers were read in order.
template <class Visit>
void for_each_warm_line(const Kernel& kernel, Bytes capacity, Visit&& visit) {
  for (const Buffer& buffer : kernel.buffers) {
    if (!buffer.warm) continue;
    const GlobalAddress first = std::max(buffer.address, buffer.end() - capacity);
    for (LineNumber line = line_of(first); line <= line_of(buffer.end() - 1); ++line) visit(line);
  }
}

// Requests are booked at their instruction's issue, because only that is in time order across cores.
class LastLevel {
 public:
  struct Answer {
    Cycles wait;     // behind other requests
    Cycles latency;  // beyond that, from the core and back
    bool hit;
  };

  LastLevel(const LastLevelConfig& config, double clock_mhz, const Kernel& kernel);

  Answer read(LineNumber line, Cycles now, bool allocates = true);
  Answer write(LineNumber line, Cycles now, bool allocates = true);
  // Returns when every dirty line has reached DRAM.
  Cycles write_back(Cycles now);

  [[nodiscard]] Cycles hit_latency() const { return hit_latency_; }
  void summarise(Outcome& outcome) const;

 private:
  Cycles book_dram(Bytes& counter, Cycles now);
  void allocate(LineNumber line, bool dirty, Cycles now);

  SetCache cache_;
  Cycles hit_latency_;
  Cycles dram_latency_;
  Cycles cache_line_cycles_;
  Cycles dram_line_cycles_;
  Resource cache_port_;
  Resource dram_;
  MemoryCounters counters_;
};

}  // namespace tmasim::intel
