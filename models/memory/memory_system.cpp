#include "models/memory/memory_system.h"

#include "models/memory/memory_port.h"

namespace tmasim {
namespace {

constexpr int kMergeBits = 12;
constexpr int kTimeShift = 4;

// The sectors of every aligned block of `bytes` that holds one of `sectors`.
unsigned widen(unsigned sectors, Bytes bytes) {
  if (bytes >= kLineBytes) return kWholeLine;
  return bytes > kSectorBytes ? sectors | (sectors & 0b0101U) << 1 | (sectors & 0b1010U) >> 1 : sectors;
}

// A record keeps only the low bits of a time, which is enough to tell the near future from the past.
std::uint32_t pack_time(Cycles time) {
  return static_cast<std::uint32_t>(static_cast<std::uint64_t>(time)) << kTimeShift;
}
Cycles fetch_end(const L2Tags::Line& record, Cycles now) {
  constexpr std::uint32_t kFarthest = 1 << 20;
  const std::uint32_t ahead = (record.state - pack_time(now)) >> kTimeShift;
  return ahead < kFarthest && record.state >> kTimeShift != 0 ? now + ahead : now;
}

}  // namespace

MemorySystem::MemorySystem(const sc_core::sc_module_name& name, const MemoryConfig& config, double core_mhz, int gpcs,
                           std::int64_t lines_in_use)
    : sc_module(name),
      config_(config),
      slices_per_partition_(static_cast<std::uint32_t>(config.l2.slices / config.l2.partitions)),
      most_dirty_(static_cast<std::size_t>(config.l2.dirty_share * config.l2.size / config.l2.partitions / kLineBytes)),
      tags_(config.l2, lines_in_use),
      dram_(config.dram, core_mhz, config.l2.partitions > 1 ? config.l2.far_latency : 0),
      gpcs_(gpcs),
      slices_(config.l2.slices) {
  for (int gpc = 0; gpc < gpcs; ++gpc) gpcs_[gpc].partition = static_cast<int>(gpc * config.l2.partitions / gpcs);
  socket_.register_b_transport(this, &MemorySystem::transport);
}

void MemorySystem::connect(tlm::tlm_initiator_socket<>& initiator, int gpc) {
  initiator.bind(socket_);
  clients_.push_back({&gpcs_[gpc], {}});
  if (++gpcs_[gpc].sms == 2) gpcs_[gpc].merges.resize(1 << kMergeBits);
}

MemorySystem::Home MemorySystem::home_of(std::int64_t line) const {
  const std::uint64_t hash = scatter(static_cast<std::uint64_t>(line));
  return {static_cast<int>(hash >> 63 & (config_.l2.partitions - 1)), pick(hash >> 47, slices_per_partition_),
          tags_.lifetime(hash >> 39)};
}

void MemorySystem::transport(int client, tlm::tlm_generic_payload& payload, sc_core::sc_time& /*delay*/) {
  const auto& extension = *payload.get_extension<BatchExtension>();
  RequestBatch& batch = *extension.batch;
  counters_.requests += batch.count;
  for (int index = 0; index < batch.count; ++index) tags_.prefetch(batch.requests[index].line);
  if (batch.kind == AccessKind::kRead) {
    read(clients_[client], batch, extension.start);
  } else {
    write(clients_[client], batch, extension.start);
  }
  payload.set_response_status(tlm::TLM_OK_RESPONSE);
}

// Brings sectors into their home partition, and returns when they are there.
inline Cycles MemorySystem::fetch(std::int64_t line, L2Tags::Line& record, const Home& home, unsigned wanted,
                                  const RequestBatch& batch, Client& client, Cycles now) {
  const unsigned present = tags_.sectors(record, home.partition, home.lifetime);
  if ((wanted & ~present) == 0) return fetch_end(record, now);
  const unsigned missing = widen(wanted & ~present, std::max(batch.promotion, config_.l2.fetch_bytes)) & ~present;
  const Cycles arrives = dram_.read(dram_.page_of(line), count_sectors(missing), now, client.reader);
  tags_.add(record, home.partition, present, missing, batch.eviction);
  record.state = pack_time(arrives) | (record.state & kWholeLine);
  return arrives;
}

void MemorySystem::promote(std::int64_t line, const RequestBatch& batch, Client& client, Cycles now) {
  fetch(line, tags_.find(line), home_of(line), kWholeLine, batch, client, now);
}

// All of a batch is booked at its start. Booking each request at its own later time would leave gaps that no other SM
// could use.
void MemorySystem::read(Client& client, RequestBatch& batch, Cycles now) {
  Gpc& gpc = *client.gpc;
  const L2Config& l2 = config_.l2;
  const Cycles sector_time = batch.returns_data ? kSectorBytes / config_.link.read_bytes_per_cycle : 0;
  const bool merges = !gpc.merges.empty() && batch.returns_data && !batch.multicast;
  const double exposed = 1 - config_.link.wait_overlap;
  batch.finished = now;
  std::int64_t previous_line = -1;
  for (int index = 0; index < batch.count; ++index) {
    const LineRequest request = batch.requests[index];
    const Cycles departs = now + request.departs;
    const std::uint32_t key = static_cast<std::uint32_t>(request.line) << 4;
    Merge* merge = merges ? &gpc.merges[key * 0x9E3779B1U >> (32 - kMergeBits)] : nullptr;
    if (merge != nullptr && (merge->line_and_sectors & (~kWholeLine | request.sectors)) == (key | request.sectors) &&
        departs < merge->returns + config_.link.merge_window) {
      ++counters_.read_hits;
      const Cycles returns = std::max<Cycles>(merge->returns, departs + l2.hit_latency);
      if (returns > batch.finished) {
        batch.finished = returns;
        batch.link_wait = batch.dram_time = 0;
        batch.cache_time = returns - departs;
      }
      continue;
    }

    const Cycles link_wait = std::max(gpc.reads.book(now, count_sectors(request.sectors) * sector_time) - departs, 0.0);
    const Home home = home_of(request.line);
    const Cycles slice_time = request.line == previous_line ? 0 : l2.request_cycles;
    previous_line = request.line;
    Cycles served = slice(gpc.partition, home).book(now, slice_time);
    L2Tags::Line& record = tags_.find(request.line);
    const unsigned near = tags_.sectors(record, gpc.partition, home.lifetime);
    Cycles fetched = 0;
    if ((request.sectors & ~near) == 0) {
      ++counters_.read_hits;
      fetched = fetch_end(record, now);
      if (batch.eviction == EvictionHint::kLast) tags_.add(record, gpc.partition, near, 0, batch.eviction);
    } else {
      const bool hit = (request.sectors & ~tags_.sectors(record, home.partition, home.lifetime)) == 0;
      ++(hit ? counters_.read_hits : counters_.read_misses);
      fetched = fetch(request.line, record, home, request.sectors, batch, client, now);
      if (home.partition != gpc.partition) {
        served = std::max(served, slice(home.partition, home).book(now, slice_time));
        if (hit) served = std::max(served, departs) + l2.far_latency;
        tags_.add(record, gpc.partition, near, request.sectors, batch.eviction);
      }
      if (!hit && batch.promotion > kLineBytes) promote(request.line ^ 1, batch, client, now);
      for (int partition = 0; partition < 2; ++partition) {
        if (!dirty_[partition].empty()) write_back(partition, now);
      }
    }
    const Cycles cache_wait = std::max(served - departs, 0.0);
    const Cycles miss_time = std::max(cache_wait, fetched - now);
    const Cycles latency = l2.hit_latency + l2.distance_spread * home.slice / slices_per_partition_;
    const Cycles returns =
        departs + latency + std::max(link_wait, miss_time) + exposed * std::min(link_wait, miss_time);
    if (merge != nullptr) *merge = {key | request.sectors, static_cast<float>(returns)};
    if (returns > batch.finished) {
      batch.finished = returns;
      batch.cache_time = latency + cache_wait;
      batch.dram_time = miss_time - cache_wait;
      batch.link_wait = returns - departs - latency - miss_time;
    }
  }
  batch.more_at = gpc.reads.free_at() - config_.link.read_backlog;
}

void MemorySystem::mark_written(std::int64_t line, L2Tags::Line& record, const Home& home, unsigned sectors,
                                EvictionHint hint) {
  const unsigned present = tags_.sectors(record, home.partition, home.lifetime);
  tags_.add(record, home.partition, present, sectors, hint);
  L2Tags::drop(record, home.partition ^ 1, sectors);
  if ((record.state & kWholeLine) == 0)
    dirty_[home.partition].push_back({static_cast<std::uint32_t>(line), tags_.taken(home.partition)});
  record.state |= sectors;
}

// Writes back the partition's oldest dirty line if it is due, and returns when DRAM has taken it.
Cycles MemorySystem::write_back(int partition, Cycles now) {
  auto& dirty = dirty_[partition];
  if (dirty.size() <= most_dirty_ && (dirty.empty() || tags_.taken(partition) - dirty.front().taken < tags_.capacity()))
    return now;
  const std::int64_t line = dirty.front().line;
  dirty.pop_front();
  if (constexpr std::size_t kAhead = 8; dirty.size() > kAhead) tags_.prefetch(dirty[kAhead].line);
  L2Tags::Line& record = tags_.find(line);
  const unsigned sectors = record.state & kWholeLine;
  record.state &= ~kWholeLine;
  return dram_.write(dram_.page_of(line), count_sectors(sectors != 0 ? sectors : kWholeLine), now);
}

void MemorySystem::write(Client& client, RequestBatch& batch, Cycles now) {
  Gpc& gpc = *client.gpc;
  const LinkConfig& link = config_.link;
  const L2Config& l2 = config_.l2;
  const bool reduces = batch.kind == AccessKind::kReduce;
  const Cycles per_byte = 1 / link.write_bytes_per_cycle;
  Cycles absorbed = now;
  for (int index = 0; index < batch.count; ++index) {
    const LineRequest request = batch.requests[index];
    const int sectors = count_sectors(request.sectors);
    gpc.writes.book(now, (link.write_header_bytes + sectors * kSectorBytes) * per_byte);
    const Home home = home_of(request.line);
    const Cycles slice_time = sectors * (reduces ? l2.reduce_sector_cycles : l2.write_sector_cycles);
    absorbed = std::max(absorbed, slice(home.partition, home).book(now, std::max(slice_time, l2.request_cycles)));
    L2Tags::Line& record = tags_.find(request.line);
    if (reduces) absorbed = std::max(absorbed, fetch(request.line, record, home, request.sectors, batch, client, now));
    mark_written(request.line, record, home, request.sectors, batch.eviction);
    absorbed = std::max(absorbed, write_back(home.partition, now));
  }
  batch.finished = std::max(gpc.writes.free_at() - link.write_backlog, absorbed - l2.write_backlog);
  batch.more_at = batch.finished;
  batch.link_wait = std::max(gpc.writes.free_at() - link.write_backlog - now, 0.0);
  batch.dram_time = std::max(batch.finished - now - batch.link_wait, 0.0);
  batch.cache_time = 0;
}

void MemorySystem::warm(GlobalAddress address, Bytes size, int gpc, AccessKind kind) {
  const int partition = gpcs_[gpc].partition;
  for (std::int64_t line = address >> kLineShift; line <= (address + size - 1) >> kLineShift; ++line) {
    const Home home = home_of(line);
    L2Tags::Line& record = tags_.find(line);
    tags_.add(record, home.partition, tags_.sectors(record, home.partition, home.lifetime), kWholeLine,
              EvictionHint::kNormal);
    if (kind == AccessKind::kRead)
      tags_.add(record, partition, tags_.sectors(record, partition, home.lifetime), kWholeLine, EvictionHint::kNormal);
  }
}

MemoryCounters MemorySystem::counters() const {
  MemoryCounters counters = counters_;
  counters.dram_read_bytes = dram_.read_bytes();
  counters.dram_write_bytes = dram_.written_bytes();
  return counters;
}

void MemorySystem::add_utilisation(Cycles elapsed, std::vector<ResourceUse>& uses) const {
  double reads = 0;
  double writes = 0;
  for (const Gpc& gpc : gpcs_) {
    reads = std::max(reads, gpc.reads.utilisation(elapsed));
    writes = std::max(writes, gpc.writes.utilisation(elapsed));
  }
  uses.push_back({"GPC read link", reads});
  uses.push_back({"GPC write link", writes});
  uses.push_back({"L2 slices", highest_utilisation(slices_, elapsed)});
  uses.push_back({"DRAM", dram_.utilisation(elapsed)});
}

}  // namespace tmasim
