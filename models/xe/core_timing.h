// The time that one Xe core takes over messages: its load and store unit, L1, shared local memory and link to L3.
// A message costs one access for each 64-byte line of each row. No figure here was checked on hardware.
#pragma once

#include <span>

#include "models/intel/last_level.h"
#include "models/xe/message_rules.h"

namespace tmasim::xe {

struct CoreConfig {
  static constexpr std::string_view kWhatCoresAre = "Xe cores";

  std::int64_t vector_engines = 0;
  std::int64_t threads_per_engine = 0;
  std::int64_t messages_in_flight = 0;
  Cycles message_issue = 0;
  CacheConfig l1;
  double l1_bytes_per_cycle = 0;
  double link_bytes_per_cycle = 0;
  Bytes slm_bytes = 0;
  std::int64_t slm_banks = 0;
  Cycles slm_latency = 0;
  Cycles global_fence = 0;
  Cycles slm_fence = 0;
  double multiply_bytes_per_cycle = 0;
  Cycles multiply_latency = 0;
  BlockRules blocks;

  void declare(const ParameterSection& root);
  void validate() const { l1.validate("l1"); }
};

struct MessageTime {
  Cycles sent = 0;  // its registers are free again
  Cycles ready = 0;
  LatencyBreakdown latency{};
};

class CoreTiming {
 public:
  CoreTiming(const CoreConfig& config, intel::LastLevel& last_level, const Kernel& kernel);

  // The hints must be resolved.
  MessageTime access(std::span<const LineNumber> lines, Transfer transfer, CacheHints hints, Cycles now);
  MessageTime access_slm(int passes, Cycles now);
  // Both return when they are complete.
  Cycles fence(const Fence& fence, Cycles now);
  Cycles multiply(const Multiply& multiply, std::int64_t thread, Cycles now);

  [[nodiscard]] std::vector<ResourceUse> utilisations(Cycles elapsed) const;

 private:
  // The slowest of one message's requests to L3.
  struct Outer {
    Cycles now;
    std::int64_t lines = 0;
    intel::LastLevel::Answer slowest{0, 0, true};

    void add(const intel::LastLevel::Answer& answer) {
      ++lines;
      if (answer.wait + answer.latency > slowest.wait + slowest.latency) slowest = answer;
    }
  };

  void read(LineNumber line, CacheHints hints, Outer& outer);
  void write(LineNumber line, CacheHints hints, Outer& outer);
  void keep(LineNumber line, CacheHint hint, Outer& outer);
  Cycles finish(const Outer& outer);

  const CoreConfig& config_;
  intel::LastLevel& last_level_;
  SetCache l1_;
  Resource port_;
  Resource slm_;
  Resource link_;
  std::vector<Resource> multipliers_;
};

}  // namespace tmasim::xe
