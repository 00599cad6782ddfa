#include "models/intel/last_level.h"

namespace tmasim::intel {

void LastLevelConfig::declare(const ParameterSection& root) {
  cache.declare(root.section("l3"), 4 * kGiB);
  root.add("l3.bytes_per_cycle", &bytes_per_cycle, "bytes", "bandwidth, for all cores together", {0.01, 1e6});
  root.add("dram.bandwidth", &dram_gigabytes_per_second, "GB/s", "sustained, for reads and writes together",
           {0.01, 1e6});
  root.add("dram.latency", &dram_nanoseconds, "ns", "from a load's issue to its result, when it misses every cache",
           {0, 1e6});
}

LastLevel::LastLevel(const LastLevelConfig& config, double clock_mhz, const Kernel& kernel)
    : cache_(config.cache),
      hit_latency_(config.cache.latency),
      dram_latency_(config.dram_nanoseconds * clock_mhz / 1e3),
      cache_line_cycles_(CacheConfig::kLineBytes / config.bytes_per_cycle),
      dram_line_cycles_(CacheConfig::kLineBytes * clock_mhz / 1e3 / config.dram_gigabytes_per_second) {
  for_each_warm_line(kernel, config.cache.size, [&](LineNumber line) { cache_.insert(line); });
}

Cycles LastLevel::book_dram(Bytes& counter, Cycles now) {
  counter += CacheConfig::kLineBytes;
  return dram_.book(now, dram_line_cycles_);
}

void LastLevel::allocate(LineNumber line, bool dirty, Cycles now) {
  if (cache_.insert(line, dirty)) book_dram(counters_.dram_write_bytes, now);
}

LastLevel::Answer LastLevel::read(LineNumber line, Cycles now, bool allocates) {
  ++counters_.requests;
  const Cycles served = cache_port_.book(now, cache_line_cycles_);
  if (cache_.touch(line)) {
    ++counters_.read_hits;
    return {served - now, hit_latency_, true};
  }
  ++counters_.read_misses;
  const Cycles fetched = book_dram(counters_.dram_read_bytes, now);
  if (allocates) allocate(line, false, now);
  return {std::max(served, fetched) - now, dram_latency_, false};
}

LastLevel::Answer LastLevel::write(LineNumber line, Cycles now, bool allocates) {
  ++counters_.requests;
  const Cycles served = cache_port_.book(now, cache_line_cycles_);
  if (!allocates) {
    cache_.erase(line);
    return {std::max(served, book_dram(counters_.dram_write_bytes, now)) - now, dram_latency_, false};
  }
  if (cache_.touch(line, true)) return {served - now, hit_latency_, true};
  const Bytes written_before = counters_.dram_write_bytes;
  allocate(line, true, now);
  const Cycles room = counters_.dram_write_bytes == written_before ? now : dram_.free_at();
  return {std::max(served, room) - now, hit_latency_, false};
}

Cycles LastLevel::write_back(Cycles now) {
  Cycles done = now;
  for (std::size_t left = cache_.clean().size(); left > 0; --left) {
    done = book_dram(counters_.dram_write_bytes, now) + dram_latency_;
  }
  return done;
}

void LastLevel::summarise(Outcome& outcome) const {
  outcome.memory = counters_;
  outcome.resources.push_back({"l3", cache_port_.utilisation(outcome.cycles)});
  outcome.resources.push_back({"dram", dram_.utilisation(outcome.cycles)});
}

}  // namespace tmasim::intel
