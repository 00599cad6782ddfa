// The result of a run, as plain data. Text, JSON and every other output are views of this.
#pragma once

#include <map>

#include "models/core/chip.h"
#include "sim/report/histogram.h"
#include "sim/report/reported_finding.h"

namespace tmasim {

using StallCycles = std::array<Cycles, kStallReasonNames.size()>;  // by StallReason, summed over warps

struct LineProfile {
  int line = 0;
  std::string source;
  Place user_place;  // the user's own line, behind generated input
  std::int64_t count = 0;
  Histogram latency;  // a copy's to its last byte, a load's to its result, and otherwise until the warp goes on
  Cycles stall_cycles = 0;
  StallReason stall_reason = StallReason::kNone;  // the main one
  Bytes bytes = 0;
  std::int64_t wavefronts = 0;
  std::int64_t bank_conflicts = 0;
};

struct Assumption {
  int line = 0;
  std::string behaviour;
};

struct Report {
  std::string input;
  std::string machine;
  std::string caveat;
  double clock_mhz = 0;
  std::int64_t ctas = 0;
  Bytes shared_bytes = 0;  // of one CTA
  bool completed = true;   // false after a fault or a deadlock
  std::int64_t cycles = 0;
  std::map<std::string, std::int64_t> regions;

  Bytes tma_bytes = 0;
  std::int64_t tma_copies = 0;
  std::int64_t tma_requests = 0;
  LatencyBreakdown copy_latency;  // the mean over copies
  std::int64_t wavefronts = 0;
  std::int64_t bank_conflicts = 0;
  MemoryCounters memory;
  std::vector<ResourceUse> resources;  // the busiest first
  StallCycles stalls{};
  std::vector<LineProfile> lines;  // those that ran, in order

  std::vector<ReportedFinding> findings;
  std::vector<Assumption> assumptions;

  [[nodiscard]] double microseconds() const { return static_cast<double>(cycles) / clock_mhz; }
  [[nodiscard]] double bytes_per_cycle() const {
    return cycles > 0 ? static_cast<double>(tma_bytes) / static_cast<double>(cycles) : 0;
  }
  [[nodiscard]] double gigabytes_per_second() const { return bytes_per_cycle() * clock_mhz / 1000; }
  // Nothing if there was no read.
  [[nodiscard]] std::optional<double> l2_hit_rate() const;
  // The resource that limits the run, or "latency" if none is near its limit.
  [[nodiscard]] std::string bottleneck() const;
  [[nodiscard]] bool has(Severity severity) const;
};

}  // namespace tmasim
