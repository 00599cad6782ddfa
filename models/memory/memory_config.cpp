#include "models/memory/memory_config.h"

#include <fmt/core.h>

namespace tmasim {
namespace {

constexpr Range kRate{0.01, 1e6};
constexpr Range kShare{0, 1};
constexpr Range kMergeTime{0, 60000};
constexpr Range kNanoseconds{0, 1e6};

void declare_link(const ParameterSection& keys, LinkConfig& link) {
  keys.add("clock_mhz", &link.clock_mhz, "MHz",
           "the clock in whose cycles the next three are given, whatever the SMs' is", {1, kFastestClockMhz});
  keys.add("read_bytes_per_cycle", &link.read_bytes_per_cycle, "bytes/cycle",
           "what a GPC's link carries from L2 to its SMs", kRate);
  keys.add("write_bytes_per_cycle", &link.write_bytes_per_cycle, "bytes/cycle", "what it carries from its SMs to L2",
           kRate);
  keys.add("reduce_bytes_per_cycle", &link.reduce_bytes_per_cycle, "bytes/cycle", "the same for reductions", kRate);
  keys.add("contention", &link.contention, "share", "what reads take longer on a link when all the links are busy",
           kShare);
  keys.add("delivery_bytes_per_cycle", &link.delivery_bytes_per_cycle, "bytes/cycle",
           "what a GPC's SMs can receive together, with merged and multicast reads counted for each SM", kRate);
  keys.add("merged_bytes", &link.merged_bytes, "bytes", "what a read that joins another SM's still takes of the link",
           {0, 128});
  keys.add("multicast_share", &link.multicast_share, "share",
           "the link time that each further target adds to a multicast", kShare);
  keys.cycles("distance_spread", &link.distance_spread,
              "how far a GPC's latency to L2 lies above or below the average");
  keys.cycles("loaded_latency", &link.loaded_latency,
              "what a fully loaded link adds to a read, before its queue grows");
  keys.cycles("loaded_delivery_latency", &link.loaded_delivery_latency,
              "the same for the delivery, by the square of its load");
  keys.cycles("read_backlog", &link.read_backlog, "queued reads beyond which a link stalls its SMs");
  keys.cycles("write_backlog", &link.write_backlog, "queued writes beyond which a link stalls its SMs");
  keys.add("merge_entries", &link.merge_entries, "reads", "that a GPC remembers, for others to join", {1, 65536});
  keys.add("merge_wait", &link.merge_wait, "cycles",
           "what a read must still have to go before another SM of its GPC may join it", kMergeTime);
  keys.add("merge_window", &link.merge_window, "cycles", "the further time over which the chance of that rises to one",
           kMergeTime);
  keys.add("pair_head_start", &link.pair_head_start, "cycles", "how much less the other SM of its TPC needs",
           kMergeTime);
  keys.add("catch_up", &link.catch_up, "share", "how much of a link's stall an SM is spared when its reads join others",
           kShare);
  keys.add("wait_overlap", &link.wait_overlap, "share",
           "how much of the shorter of a read's link wait and miss time the longer hides", kShare);
}

void declare_l2(const ParameterSection& keys, L2Config& l2) {
  keys.add("size", &l2.size, "bytes", "capacity of all partitions", {64.0 * kKiB, 1.0 * kGiB});
  keys.add("partitions", &l2.partitions, "count", "a line is kept in its home partition and in its reader's", {1, 2});
  keys.add("slices", &l2.slices, "count", "independent banks, over all partitions", {1, 4096});
  keys.add("interleave_bytes", &l2.interleave_bytes, "bytes", "consecutive bytes that share a slice", {128, 65536});
  keys.cycles("hit_latency", &l2.hit_latency, "from a request leaving its SM to the data's return");
  keys.cycles("distance_spread", &l2.distance_spread, "what the farthest slice adds to that");
  keys.cycles("far_latency", &l2.far_latency, "what a trip to the other partition adds");
  keys.cycles("request_cycles", &l2.request_cycles, "a slice's time for one request");
  keys.cycles("same_line_cycles", &l2.same_line_cycles, "its time for a further piece of the same row and line");
  keys.cycles("write_sector_cycles", &l2.write_sector_cycles, "a slice's time for each sector written");
  keys.cycles("reduce_sector_cycles", &l2.reduce_sector_cycles, "a slice's time for each sector reduced");

  keys.cycles("partial_write_cycles", &l2.partial_write_cycles,
              "a slice's time to write part of a sector, which it must read first");
  keys.add("fetch_bytes", &l2.fetch_bytes, "bytes", "the least that a miss reads from DRAM", {32, 128});
  keys.add("eviction_spread", &l2.eviction_spread, "share", "how far a line's stay varies around oldest-first eviction",
           {0, 0.9});
  keys.add("dirty_share", &l2.dirty_share, "share",
           "how much of the capacity newer lines take before a written one is written back", {0.001, 1});
  keys.cycles("read_backlog", &l2.read_backlog,
              "queued reads of whole lines in DRAM, beyond which the GPCs get equal turns");
  keys.cycles("write_backlog", &l2.write_backlog, "queued work in L2 or DRAM beyond which writers stall");
}

void declare_dram(const ParameterSection& keys, DramConfig& dram) {
  keys.add("channels", &dram.channels, "count", "independent channels", {1, 4096});
  keys.add("clock_mhz", &dram.clock_mhz, "MHz", "memory clock", {1, 1e6});
  keys.add("bytes_per_clock", &dram.bytes_per_clock, "bytes", "what one channel moves in one memory clock", kRate);
  keys.add("efficiency", &dram.efficiency, "share", "the peak rate that is left after refresh and scheduling",
           {0.01, 1});
  keys.add("write_efficiency", &dram.write_efficiency, "share", "the same for writes", {0.01, 1});
  keys.add("page_bytes", &dram.page_bytes, "bytes", "consecutive bytes that share a channel and a row", {128, 65536});
  keys.add("least_read_bytes", &dram.least_read_bytes, "bytes", "a smaller read takes a channel as long as this one",
           {0, 128});
  keys.add("open_page_ns", &dram.open_page_ns, "ns", "a channel's time lost to opening a page", kNanoseconds);
  keys.add("turnaround_ns", &dram.turnaround_ns, "ns", "a channel's time lost for each sector written among reads",
           kNanoseconds);
  keys.add("fill_ns", &dram.fill_ns, "ns",
           "a channel's time lost for each sector that a reduction or a partial write fetches", kNanoseconds);
  keys.add("latency_ns", &dram.latency_ns, "ns", "what a miss adds on an idle channel", kNanoseconds);
  keys.add("refresh_ns", &dram.refresh_ns, "ns", "the longest that a refresh holds a read up", kNanoseconds);
  keys.add("busy_pause_ns", &dram.busy_pause_ns, "ns", "what the reads queued behind a refresh add to it, at full load",
           kNanoseconds);
  keys.add("load_exponent", &dram.load_exponent, "power", "of the load, by which that grows", {0.1, 10});
  keys.add("write_pause_ns", &dram.write_pause_ns, "ns", "what bursts of writes add to it, at full load", kNanoseconds);

  keys.add("refresh_share", &dram.refresh_share, "share", "the chance that a read meets a refresh", {1e-6, 1});
  keys.add("window_ns", &dram.window_ns, "ns",
           "an SM waits for the slowest of the pages that it missed within this time", {1, 1e6});
}

void require_power_of_two(const std::string& key, Bytes value) {
  if (!std::has_single_bit(static_cast<std::uint64_t>(value))) {
    throw ImpossibleConfig({key}, fmt::format("{} is {}, but must be a power of two", key, value));
  }
}

}  // namespace

void MemoryConfig::declare(const ParameterSection& root) {
  declare_link(root.section("link"), link);
  declare_l2(root.section("l2"), l2);
  declare_dram(root.section("dram"), dram);
}

void MemoryConfig::validate() const {
  require_power_of_two("l2.fetch_bytes", l2.fetch_bytes);
  require_power_of_two("l2.interleave_bytes", l2.interleave_bytes);
  require_power_of_two("dram.page_bytes", dram.page_bytes);
  if (l2.slices % l2.partitions != 0) {
    throw ImpossibleConfig(
        {"l2.slices", "l2.partitions"},
        fmt::format("{} slices cannot be split evenly over {} partitions", l2.slices, l2.partitions));
  }
}

}  // namespace tmasim
