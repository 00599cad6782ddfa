#include "models/amx/core_timing.h"

#include <cmath>

namespace tmasim::amx {
namespace {

constexpr Bytes kPageBytes = 4 * kKiB;
constexpr std::int64_t kL2Banks = 2;

struct LinePair {
  LineNumber first;
  LineNumber last;
  [[nodiscard]] bool split() const { return first != last; }
};

LinePair lines_of(const Rows& rows, std::int64_t row) {
  return {line_of(rows.address_of(row)), line_of(rows.address_of(row) + rows.bytes - 1)};
}

std::int64_t page_of(LineNumber line) { return line / (kPageBytes / CacheConfig::kLineBytes); }

void declare_loads(const ParameterSection& section, LoadCosts& load) {
  section.cycles("least", &load.least, "the shortest interval between tile loads");
  section.cycles("start", &load.start, "a tile load's time in the load pipe, besides its rows");
  section.cycles("row", &load.row, "a row that hits one line of L1");
  section.cycles("latency", &load.latency, "from a load's last row until the tile can be used");
  section.cycles("miss", &load.miss, "a row that comes from L2");
  section.cycles("streaming_miss", &load.streaming_miss, "the same with the T1 hint, which leaves L1's lines in place");
  section.cycles("same_bank", &load.same_bank, "more for a miss in the L2 bank of the miss before it");
  section.cycles("split_row", &load.split_row, "a row that straddles two lines");
  section.cycles("split_miss", &load.split_miss, "more for each of its lines that misses");
  section.cycles("streaming_split_miss", &load.streaming_split_miss, "in place of that, once a row, with the T1 hint");
  section.add("split_queue", &load.split_queue, "rows", "consecutive split rows that go through without a replay",
              {1, 64});
  section.cycles("split_replay", &load.split_replay, "more for a longer run, straight after another one");
}

void declare_stores(const ParameterSection& section, StoreCosts& store) {
  section.cycles("row", &store.row, "each line that a row writes in L1; a store takes at least 16 of these");
  section.cycles("unused_row", &store.unused_row, "each of the 16 rows that the tile lacks");
  section.cycles("page_split", &store.page_split, "more for a row that straddles a 4 KiB page");
  section.cycles("miss", &store.miss, "a line that is fetched from L2, and the write-back of its victim");
  section.cycles("same_set", &store.same_set, "more for each earlier miss of the tile in the same L1 set");
  section.cycles("unprefetched_miss", &store.unprefetched_miss,
                 "a miss, when the tile overflows an L1 set and so cannot be prefetched");
  section.cycles("split_miss", &store.split_miss,
                 "more for a split row's second line, unless it nearly follows the last miss");
  section.cycles("split_miss_new_page", &store.split_miss_new_page,
                 "more again, if the row before lies in another 4 KiB page");
}

}  // namespace

std::int64_t count_split_rows(const Rows& rows) {
  std::int64_t split = 0;
  for (std::int64_t row = 0; row < rows.count; ++row) split += lines_of(rows, row).split() ? 1 : 0;
  return split;
}

void CoreConfig::declare(const ParameterSection& root) {
  l1.declare(root.section("l1"), 16 * kMiB);
  l2.declare(root.section("l2"), kGiB);
  root.cycles("l3.core_line", &l3_line, "what a line from L3 adds to an L2 hit, with all of a core's misses in flight");
  root.cycles("dram.core_line", &dram_line, "the same for a line from DRAM; a store pays it twice");
  declare_loads(root.section("load"), load);
  declare_stores(root.section("store"), store);
  const ParameterSection tiles = root.section("tiles");
  tiles.cycles("multiply_interval", &multiply_interval, "between tile multiplies");
  tiles.cycles("multiply_latency", &multiply_latency, "until a multiply's result can be stored or multiplied");
  tiles.cycles("accumulate_latency", &accumulate_latency, "until another multiply can add to it");
  tiles.cycles("configure", &configure, "ldtilecfg, after all earlier tile instructions");
  tiles.cycles("release", &release, "tilerelease");
  tiles.add("window", &window, "instructions", "memory and tile instructions that can be unfinished at once",
            {1, 4096});
}

CoreTiming::CoreTiming(const CoreConfig& config, intel::LastLevel& last_level, const Kernel& kernel)
    : config_(config), last_level_(last_level), l1_(config.l1), l2_(config.l2), set_counts_(config.l1.sets()) {
  intel::for_each_warm_line(kernel, config_.l2.size, [&](LineNumber line) { l2_.insert(line); });
}

std::vector<ResourceUse> CoreTiming::utilisations(Cycles elapsed) const {
  return {{"load pipe", load_pipe_.utilisation(elapsed)},
          {"store pipe", store_pipe_.utilisation(elapsed)},
          {"l2 link", l2_link_.utilisation(elapsed)},
          {"tile multiplier", multiplier_.utilisation(elapsed)}};
}

void CoreTiming::complete_fills(Cycles time) {
  auto fill = fills_.begin();
  for (; fill != fills_.end() && fill->time <= time; ++fill) l1_.insert(fill->line, false, fill->keep);
  fills_.erase(fills_.begin(), fill);
}

// A miss picks its victim only when its line arrives, so the rows just behind it still hit what it will evict.
bool CoreTiming::load_line(LineNumber line, SetCache::Keep keep, Cycles time) {
  complete_fills(time);
  if (l1_.touch(line) || std::ranges::find(fills_, line, &Fill::line) != fills_.end()) return true;
  fills_.push_back({line, time + config_.l2.latency, keep});
  return false;
}

// Stores commit in order, so each sees the evictions of all before it.
bool CoreTiming::store_line(LineNumber line) {
  if (l1_.touch(line)) return true;
  l1_.insert(line);
  return false;
}

Cycles CoreTiming::fetch(LineNumber line, bool stores, Misses& misses) {
  last_miss_ = line;
  Cycles latency = config_.l2.latency;
  Cycles extra = 0;
  if (!l2_.touch(line, stores)) {
    const auto answer = last_level_.read(line, misses.now);
    if (const auto victim = l2_.insert(line, stores)) last_level_.write(*victim, misses.now);
    latency = answer.wait + answer.latency;
    extra = answer.hit ? config_.l3_line : config_.dram_line * (stores ? 2 : 1);
  }
  misses.latency = std::max(misses.latency, latency - config_.l1.latency);
  return extra;
}

Cycles CoreTiming::load(const Rows& rows, bool streaming, intel::Issue issue) {
  const LoadCosts& costs = config_.load;
  const auto keep = streaming ? SetCache::Keep::kBriefly : SetCache::Keep::kNormally;
  const Cycles begin = std::max({issue.now, issue.operands_ready, load_pipe_.free_at()});
  Misses misses{issue.now};
  Cycles plain = costs.start;  // the pipe's time, were no row split
  Cycles split = 0;            // the time of the split rows, which go one at a time
  std::int64_t run = 0;
  std::int64_t longest_run = 0;
  for (std::int64_t row = 0; row < rows.count; ++row) {
    const LinePair lines = lines_of(rows, row);
    int missed = 0;
    Cycles link = 0;
    for (LineNumber line = lines.first; line <= lines.last; ++line) {
      if (load_line(line, keep, begin + std::max(plain, split))) continue;
      ++missed;
      link +=
          (streaming ? costs.streaming_miss : costs.miss) + ((line - last_miss_) % kL2Banks == 0 ? costs.same_bank : 0);
      link += fetch(line, false, misses);
    }
    misses.link += link;
    plain += missed > 0 ? link : costs.row;
    run = lines.split() ? run + 1 : 0;
    longest_run = std::max(longest_run, run);
    if (lines.split()) {
      split += costs.split_row + (streaming && missed > 0 ? costs.streaming_split_miss : missed * costs.split_miss);
    }
  }
  const bool overflows = longest_run > costs.split_queue;
  if (std::exchange(split_queue_busy_, overflows) && overflows) split += costs.split_replay;
  const Cycles issued = load_pipe_.book(begin, std::max({costs.least, plain, split}));
  return std::max({issued, l2_link_.book(issue.now, misses.link), begin + misses.latency}) + costs.latency;
}

std::int64_t CoreTiming::most_lines_in_a_set(const Rows& rows) {
  if (std::abs(rows.stride) < CacheConfig::kLineBytes) return 1;
  const auto count_of = [&](std::int64_t row) -> auto& {
    return set_counts_[l1_.set_of(line_of(rows.address_of(row)))];
  };
  std::uint8_t most = 0;
  for (std::int64_t row = 0; row < rows.count; ++row) most = std::max(most, ++count_of(row));
  for (std::int64_t row = 0; row < rows.count; ++row) count_of(row) = 0;
  return most;
}

// A store's lines are requested while it waits to commit, but only the first line of each row.
Cycles CoreTiming::store_miss(const Rows& rows, std::int64_t row, LineNumber line, bool oversubscribed) {
  constexpr std::int64_t kStreamReach = 2;  // lines that the next-line prefetcher runs ahead
  const StoreCosts& costs = config_.store;
  if (oversubscribed) return costs.unprefetched_miss;
  const std::int64_t set = l1_.set_of(line);
  Cycles cycles = costs.miss + costs.same_set * static_cast<double>(std::ranges::count(missed_sets_, set));
  missed_sets_.push_back(set);
  if (line != lines_of(rows, row).first && std::abs(line - last_miss_) > kStreamReach) {
    cycles += costs.split_miss + (page_of(line) == page_of(last_miss_) ? 0 : costs.split_miss_new_page);
  }
  return cycles;
}

Cycles CoreTiming::store(const Rows& rows, intel::Issue issue) {
  const StoreCosts& costs = config_.store;
  const bool oversubscribed = most_lines_in_a_set(rows) > config_.l1.ways;
  complete_fills(INFINITY);
  split_queue_busy_ = false;
  missed_sets_.clear();
  Misses misses{issue.now};
  Cycles cycles = costs.unused_row * static_cast<double>(kMostRows - rows.count);
  for (std::int64_t row = 0; row < rows.count; ++row) {
    const LinePair lines = lines_of(rows, row);
    Cycles link = 0;
    for (LineNumber line = lines.first; line <= lines.last; ++line) {
      if (store_line(line)) continue;
      link += store_miss(rows, row, line, oversubscribed);
      link += fetch(line, true, misses);
    }
    misses.link += link;
    cycles += std::max(link, costs.row * (lines.split() ? 2 : 1));
    if (page_of(lines.first) != page_of(lines.last)) cycles += costs.page_split;
  }
  // Unused rows pass while a miss waits.
  if (misses.link > 0) cycles -= costs.unused_row * static_cast<double>(kMostRows - rows.count);
  const Cycles written =
      store_pipe_.book(std::max(issue.now, issue.operands_ready), std::max(cycles, costs.row * kMostRows));
  return std::max({written, l2_link_.book(issue.now, misses.link), issue.now + misses.latency});
}

Cycles CoreTiming::multiply(Cycles operands_ready) {
  return multiplier_.book(operands_ready, config_.multiply_interval) - config_.multiply_interval +
         config_.multiply_latency;
}

Cycles CoreTiming::access_line(LineNumber line, bool stores, intel::Issue issue) {
  const Cycles begin = std::max(issue.now, issue.operands_ready);
  Misses misses{issue.now};
  complete_fills(INFINITY);
  if (!store_line(line)) misses.link = (stores ? config_.store.miss : config_.load.miss) + fetch(line, stores, misses);
  const Cycles served = stores ? store_pipe_.book(begin, config_.store.row) : load_pipe_.book(begin, config_.load.row);
  return std::max({served, l2_link_.book(issue.now, misses.link), begin + misses.latency}) + config_.l1.latency;
}

}  // namespace tmasim::amx
