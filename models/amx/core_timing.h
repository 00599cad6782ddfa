// The time that one core takes over tile moves: its load and store pipes, its L1 and L2, and the link between them.
// Not modelled: TLBs, hardware prefetch beyond its average effect, coherence, and a second thread on the core.
#pragma once

#include "models/amx/tile_rules.h"
#include "models/intel/last_level.h"
#include "models/intel/processor.h"

namespace tmasim::amx {

struct LoadCosts {
  Cycles least = 0;
  Cycles start = 0;
  Cycles row = 0;
  Cycles latency = 0;
  Cycles miss = 0;
  Cycles streaming_miss = 0;
  Cycles same_bank = 0;
  Cycles split_row = 0;
  Cycles split_miss = 0;
  Cycles streaming_split_miss = 0;
  std::int64_t split_queue = 0;
  Cycles split_replay = 0;
};

struct StoreCosts {
  Cycles row = 0;
  Cycles unused_row = 0;
  Cycles page_split = 0;
  Cycles miss = 0;
  Cycles same_set = 0;
  Cycles unprefetched_miss = 0;
  Cycles split_miss = 0;
  Cycles split_miss_new_page = 0;
};

struct CoreConfig {
  static constexpr std::string_view kWhatCoresAre = "each runs one hardware thread at a time";

  CacheConfig l1;
  CacheConfig l2;
  Cycles l3_line = 0;
  Cycles dram_line = 0;
  LoadCosts load;
  StoreCosts store;
  Cycles multiply_interval = 0;
  Cycles multiply_latency = 0;
  Cycles accumulate_latency = 0;
  Cycles configure = 0;
  Cycles release = 0;
  std::int64_t window = 0;

  void declare(const ParameterSection& root);
  void validate() const {
    l1.validate("l1");
    l2.validate("l2");
  }
};

// Those that straddle two cache lines.
std::int64_t count_split_rows(const Rows& rows);

class CoreTiming {
 public:
  // L2 starts with the kernel's warm buffers.
  CoreTiming(const CoreConfig& config, intel::LastLevel& last_level, const Kernel& kernel);

  // Each returns when the instruction is complete.
  Cycles load(const Rows& rows, bool streaming, intel::Issue issue);
  Cycles store(const Rows& rows, intel::Issue issue);
  Cycles multiply(Cycles operands_ready);
  Cycles access_line(LineNumber line, bool stores, intel::Issue issue);

  // The most lines that the rows have in any one set of L1.
  [[nodiscard]] std::int64_t most_lines_in_a_set(const Rows& rows);

  [[nodiscard]] std::vector<ResourceUse> utilisations(Cycles elapsed) const;

 private:
  // What one instruction's misses add up to.
  struct Misses {
    Cycles now;
    Cycles link = 0;
    Cycles latency = 0;  // the longest, beyond an L1 hit's
  };
  struct Fill {
    LineNumber line;
    Cycles time;
    SetCache::Keep keep;
  };

  bool load_line(LineNumber line, SetCache::Keep keep, Cycles time);
  bool store_line(LineNumber line);
  void complete_fills(Cycles time);
  // Returns the time that the line adds to an L2 hit's.
  Cycles fetch(LineNumber line, bool stores, Misses& misses);
  Cycles store_miss(const Rows& rows, std::int64_t row, LineNumber line, bool oversubscribed);

  const CoreConfig& config_;
  intel::LastLevel& last_level_;
  SetCache l1_;
  SetCache l2_;
  Resource load_pipe_;
  Resource store_pipe_;
  Resource l2_link_;
  Resource multiplier_;
  std::vector<Fill> fills_;  // on their way from L2, oldest first
  LineNumber last_miss_ = 0;
  bool split_queue_busy_ = false;
  std::vector<std::uint8_t> set_counts_;   // scratch, all zero between calls
  std::vector<std::int64_t> missed_sets_;  // of the current store
};

}  // namespace tmasim::amx
