#include "models/memory/memory_system.h"

#include "models/memory/memory_port.h"

namespace tmasim {
namespace {

constexpr int kTimeShift = 32 - DirtyLines::kNumberBits;
constexpr std::uint32_t kWritten = 1;

// The sectors of every aligned block of `bytes` that holds one of `sectors`.
unsigned widen(unsigned sectors, Bytes bytes) {
  if (bytes >= kLineBytes) return kWholeLine;
  return bytes > kSectorBytes ? sectors | (sectors & 0b0101U) << 1 | (sectors & 0b1010U) >> 1 : sectors;
}

// The links keep their own clock when the SMs slow down.
MemoryConfig at_clock(MemoryConfig config, double core_mhz) {
  LinkConfig& link = config.link;
  for (double* rate : {&link.read_bytes_per_cycle, &link.write_bytes_per_cycle, &link.reduce_bytes_per_cycle})
    *rate *= link.clock_mhz / core_mhz;
  return config;
}

// How long the line's last fetch still has to go.
int fetch_left(const L2Tags::Line& record, Cycles now) {
  constexpr int kFarthest = 1 << 20;
  const int ahead = cycles_ahead<kTimeShift>(record.state, now);
  return ahead < kFarthest && record.state != 0 && (record.state & kWritten) == 0 ? ahead : 0;
}

}  // namespace

MemorySystem::MemorySystem(const sc_core::sc_module_name& name, const MemoryConfig& config, double core_mhz, int gpcs,
                           std::int64_t lines_in_use)
    : sc_module(name),
      config_(at_clock(config, core_mhz)),
      slices_per_partition_(static_cast<std::uint32_t>(config.l2.slices / config.l2.partitions)),
      partition_mask_(static_cast<std::uint32_t>(config.l2.partitions - 1)),
      interleave_shift_(std::countr_zero(static_cast<std::uint64_t>(config.l2.interleave_bytes / kLineBytes))),
      tags_(config.l2, lines_in_use),
      dram_(config.dram, core_mhz, config.l2.partitions > 1 ? config.l2.far_latency : 0),
      gpcs_(gpcs, Gpc{ReadLink(config_.link)}),
      slices_(config.l2.slices),
      dirty_(config.l2.partitions, DirtyLines(static_cast<std::size_t>(config.l2.dirty_share * tags_.capacity()))) {
  for (int gpc = 0; gpc < gpcs; ++gpc) {
    gpcs_[gpc].partition = static_cast<int>(gpc * config.l2.partitions / gpcs);
    // A lone CTA, which goes to the first GPC, stands for one on any SM.
    if (gpc > 0) gpcs_[gpc].distance = gpc % 2 == 0 ? -config.link.distance_spread : config.link.distance_spread;
  }
  socket_.register_b_transport(this, &MemorySystem::transport);
}

void MemorySystem::connect(std::initializer_list<tlm::tlm_initiator_socket<>*> ports, int gpc, int sm) {
  Client& client = clients_.emplace_back(Client{&gpcs_[gpc], static_cast<std::uint32_t>(sm), {}});
  for (auto* port : ports) {
    port->bind(socket_);
    client_of_port_.push_back(&client);
  }
  gpcs_[gpc].reads.add_sm();
}

[[gnu::always_inline]] inline MemorySystem::Home MemorySystem::home_of(std::int64_t line) const {
  const std::uint64_t hash = scatter(static_cast<std::uint64_t>(line) >> interleave_shift_);
  return {static_cast<int>(hash >> 63 & partition_mask_), pick(hash >> 47, slices_per_partition_),
          tags_.lifetime(hash >> 39)};
}

void MemorySystem::transport(int port, tlm::tlm_generic_payload& payload, sc_core::sc_time& /*delay*/) {
  const auto& extension = *payload.get_extension<BatchExtension>();
  RequestBatch& batch = *extension.batch;
  counters_.requests += batch.count;
  for (int index = 0; index < batch.count; ++index) buckets_[index] = tags_.locate(batch.requests[index].line);
  dram_.advance(extension.start);
  if (batch.kind == AccessKind::kRead) {
    read(*client_of_port_[port], batch, extension.start);
  } else {
    write(*client_of_port_[port], batch, extension.start);
  }
  payload.set_response_status(tlm::TLM_OK_RESPONSE);
}

// Brings sectors into their home partition. Returns whether that took a read of DRAM.
template <bool kFresh>
[[gnu::always_inline]] inline bool MemorySystem::fetch(std::int64_t line, L2Tags::Line& record, const Home& home,
                                                       unsigned wanted, const RequestBatch& batch, Client& client,
                                                       Cycles now, Waits& waits) {
  const unsigned present = kFresh ? 0 : tags_.sectors(record, home.partition, home.lifetime);
  if (!kFresh && (wanted & ~present) == 0) {
    waits.pending = std::max(waits.pending, fetch_left(record, now));
    return false;
  }
  const unsigned missing = widen(wanted & ~present, std::max(batch.promotion, config_.l2.fetch_bytes)) & ~present;
  waits.dram = std::max(waits.dram,
                        dram_.read(line, count_sectors(missing), batch.kind != AccessKind::kRead, now, client.reader));
  waits.missed[waits.misses++] = &record;
  tags_.add(record, home.partition, present, missing, batch.eviction);
  return true;
}

// Returns when the batch's misses, and those of others that it joined, are in L2.
Cycles MemorySystem::settle_misses(Client& client, Cycles now, const Waits& waits) {
  if (waits.misses == 0) return now + waits.pending;
  const Cycles arrives = waits.dram + dram_.latency(client.reader, now);
  const std::uint32_t packed = pack_time<kTimeShift>(arrives);
  for (L2Tags::Line* record : std::span(waits.missed).first(waits.misses)) {
    if ((record->state & kWritten) == 0) record->state = packed;
  }
  return std::max(arrives, now + waits.pending);
}

template <bool kFresh>
[[gnu::always_inline]] inline void MemorySystem::look_up(const LineRequest& request, L2Tags::Line& record,
                                                         const RequestBatch& batch, Client& client, Cycles now,
                                                         Waits& waits) {
  const int partition = client.gpc->partition;
  const Home home = home_of(request.line);
  const Cycles slice_time = request.continues ? config_.l2.same_line_cycles : config_.l2.request_cycles;
  waits.slices = std::max(waits.slices, slice(partition, home).book(now, slice_time));
  if (!kFresh && (request.sectors & ~tags_.sectors(record, partition, home.lifetime)) == 0) {
    waits.pending = std::max(waits.pending, fetch_left(record, now));
    if (batch.eviction == EvictionHint::kLast) tags_.add_copy(record, partition, home.lifetime, 0, batch.eviction);
    return;
  }

  const bool missed = fetch<kFresh>(request.line, record, home, request.sectors, batch, client, now, waits);
  tags_.add_copy(record, partition, home.lifetime, request.sectors, batch.eviction);
  waits.far_hit |= !missed;
  counters_.read_misses += missed ? 1 : 0;
  if (missed && batch.promotion > kLineBytes) {
    const std::int64_t twin = request.line ^ 1;
    fetch(twin, tags_.find(twin), home_of(twin), kWholeLine, batch, client, now, waits);
  }
}

// Once more requests wait for DRAM than L2 can hold, the crossbar serves the GPCs in turn, however many SMs each has.
// Returns until when that holds up the sender of `requests`, for which DRAM has read `bytes` by `fetched`.
Cycles MemorySystem::wait_for_turn(Gpc& gpc, int requests, int sectors, Bytes bytes, Cycles fetched, Cycles now) {
  constexpr Cycles kRivalFor = 1000;
  const double requests_per_line =
      static_cast<double>(requests * kLineBytes) / static_cast<double>(sectors * kSectorBytes);
  if ((fetched - now) * requests_per_line <= config_.l2.read_backlog) return now;
  gpc.last_turn = now;
  const auto rivals = std::ranges::count_if(gpcs_, [&](const Gpc& other) { return other.last_turn > now - kRivalFor; });
  return gpc.turns.book(now, dram_.time_for_reads(bytes) * static_cast<double>(rivals)) - config_.link.read_backlog;
}

// All of a batch is booked at its start. Booking each request at its own later time would leave gaps that no other SM
// could use.
void MemorySystem::read(Client& client, RequestBatch& batch, Cycles now) {
  Gpc& gpc = *client.gpc;
  const L2Config& l2 = config_.l2;
  const bool merges = gpc.reads.may_merge(batch);
  for (int index = 0; merges && index < batch.count; ++index) gpc.reads.prefetch(batch.requests[index]);
  const Bytes read_before = dram_.read_bytes();
  Waits waits;
  ReadLink::Passage passage;
  passage.sm = client.sm;
  for (int index = 0; index < batch.count; ++index) {
    const LineRequest request = batch.requests[index];
    L2Tags::Line* record = L2Tags::match(buckets_[index], request.line);
    passage.sectors += count_sectors(request.sectors);
    if (merges && gpc.reads.try_join(request, record != nullptr, now, passage)) continue;
    passage.crossing_sectors += count_sectors(request.sectors);
    if (record != nullptr) {
      look_up<false>(request, *record, batch, client, now, waits);
    } else {
      look_up<true>(request, tags_.claim(buckets_[index], request.line), batch, client, now, waits);
    }
  }
  reads_ += batch.count;
  const Cycles fetched = settle_misses(client, now, waits);
  Cycles turn = now;
  if (waits.misses > 0) {
    write_back(now);
    turn = wait_for_turn(gpc, batch.count, passage.crossing_sectors, dram_.read_bytes() - read_before, waits.dram, now);
  }

  const Cycles crossing = gpc.reads.crossing_time(batch, passage);
  crossbar_busy_ += crossing / static_cast<double>(gpcs_.size());
  const double contention = 1 + config_.link.contention * crossbar_load_.sample(now, crossbar_busy_);
  const auto [carried, jostling] = gpc.reads.carry(batch, passage, crossing * contention, now);

  const Cycles spread = (batch.count - 1) * batch.interval;
  const Cycles last_departs = now + spread;
  const Cycles link_wait = std::max(carried - last_departs, 0.0);
  const Cycles cache_wait = std::max(waits.slices - last_departs, 0.0) + (waits.far_hit ? l2.far_latency : 0);
  const Cycles miss_time = std::max(cache_wait, fetched - now);
  const Cycles latency = l2.hit_latency + gpc.distance + l2.distance_spread * batch.sent / (batch.sent + 1);
  const Cycles returns = last_departs + latency + jostling + link_wait + miss_time -
                         config_.link.wait_overlap * std::min(link_wait, miss_time);
  ReadLink::close(passage, returns - spread);

  batch.finished = std::max(returns, last_departs + passage.joined_wait);
  batch.cache_time = latency + cache_wait;
  batch.dram_time = miss_time - cache_wait;
  batch.link_wait = batch.finished - last_departs - latency - miss_time;
  batch.more_at = std::max(turn, gpc.reads.stalls_until(batch, passage, now));
}

[[gnu::always_inline]] inline void MemorySystem::mark_written(std::int64_t line, L2Tags::Line& record, const Home& home,
                                                              unsigned sectors, EvictionHint hint) {
  tags_.add(record, home.partition, tags_.sectors(record, home.partition, home.lifetime), sectors, hint);
  L2Tags::drop(record, home.partition ^ 1, sectors);
  DirtyLines& dirty = dirty_[home.partition];
  if ((record.state & kWritten) != 0 && dirty.extend(record.state >> kTimeShift, sectors)) return;
  record.state = dirty.push(line, tags_.taken(home.partition), sectors) << kTimeShift | kWritten;
}

// Writes back the dirty lines that are too many or too old, and returns when DRAM has taken them.
Cycles MemorySystem::write_back(Cycles now) {
  Cycles taken = now;
  for (int partition = 0; partition < std::ssize(dirty_); ++partition) {
    while (dirty_[partition].due(tags_.taken(partition))) {
      const auto entry = dirty_[partition].pop();
      taken = std::max(taken, dram_.write(entry.line, count_sectors(entry.taken_and_sectors & kWholeLine), now));
    }
  }
  return taken;
}

int MemorySystem::writing_gpcs(Cycles now) const {
  return static_cast<int>(std::ranges::count_if(
      gpcs_, [&](const Gpc& gpc) { return gpc.writes.free_at() + config_.l2.write_backlog > now; }));
}

void MemorySystem::write(Client& client, RequestBatch& batch, Cycles now) {
  const LinkConfig& link = config_.link;
  const L2Config& l2 = config_.l2;
  const bool reduces = batch.kind == AccessKind::kReduce;
  const Cycles sector_time = reduces ? l2.reduce_sector_cycles : l2.write_sector_cycles;
  const Bytes read_before = dram_.read_bytes();
  const Bytes written_before = dram_.written_bytes();
  Waits waits;
  Cycles slices_time = 0;
  for (int index = 0; index < batch.count; ++index) {
    const LineRequest request = batch.requests[index];
    const Home home = home_of(request.line);

    L2Tags::Line& record = tags_.find(buckets_[index], request.line);
    const int sectors = count_sectors(request.sectors);
    const Cycles slice_time =
        std::max(request.partial ? l2.partial_write_cycles : sectors * sector_time, l2.request_cycles);
    if (reduces || request.partial) fetch(request.line, record, home, request.sectors, batch, client, now, waits);
    slices_time += slice_time;
    waits.slices = std::max(waits.slices, slice(home.partition, home).book(now, slice_time));
    mark_written(request.line, record, home, request.sectors, batch.eviction);
  }
  settle_misses(client, now, waits);
  const Cycles absorbed = std::max({waits.slices, waits.dram, write_back(now)});

  // Once L2 or DRAM holds writes up, the crossbar serves the GPCs in turn, however many SMs each has.
  const Cycles own_time =
      batch.flits * kSectorBytes / (reduces ? link.reduce_bytes_per_cycle : link.write_bytes_per_cycle);
  const bool congested = absorbed - now > l2.write_backlog / 2;
  const auto inner_time = [&] {
    return std::max(slices_time / static_cast<double>(l2.slices),
                    dram_.time_for_writes(dram_.read_bytes() - read_before, dram_.written_bytes() - written_before));
  };
  const Cycles turn = congested ? inner_time() * writing_gpcs(now) : 0;
  const Cycles sent =
      client.gpc->writes.book(std::max(now, client.gpc->writes.free_at()) + std::max(turn - own_time, 0.0), own_time) -
      link.write_backlog;
  batch.more_at = batch.finished = std::max(sent, absorbed - l2.write_backlog);
  const Cycles wait = std::max(batch.finished - now, 0.0);
  batch.link_wait = congested ? 0 : wait;
  batch.dram_time = wait - batch.link_wait;
  batch.cache_time = 0;
}

void MemorySystem::warm(GlobalAddress address, Bytes size, int gpc, AccessKind kind) {
  const int partition = gpcs_[gpc].partition;
  for (std::int64_t line = address >> kLineShift; line <= (address + size - 1) >> kLineShift; ++line) {
    const Home home = home_of(line);
    L2Tags::Line& record = tags_.find(line);
    tags_.add(record, home.partition, tags_.sectors(record, home.partition, home.lifetime), kWholeLine,
              EvictionHint::kNormal);
    if (kind == AccessKind::kRead) tags_.add_copy(record, partition, home.lifetime, kWholeLine, EvictionHint::kNormal);
  }
}

MemoryCounters MemorySystem::counters() const {
  MemoryCounters counters = counters_;
  counters.read_hits = reads_ - counters.read_misses;
  counters.dram_read_bytes = dram_.read_bytes();
  counters.dram_write_bytes = dram_.written_bytes();
  return counters;
}

void MemorySystem::add_utilisation(Cycles elapsed, std::vector<ResourceUse>& uses) const {
  double reads = 0;
  double deliveries = 0;
  double writes = 0;
  for (const Gpc& gpc : gpcs_) {
    reads = std::max(reads, gpc.reads.utilisation(elapsed));
    deliveries = std::max(deliveries, gpc.reads.delivery_utilisation(elapsed));
    writes = std::max(writes, gpc.writes.utilisation(elapsed));
  }
  uses.push_back({"GPC read link", reads});
  uses.push_back({"delivery within a GPC", deliveries});
  uses.push_back({"GPC write link", writes});
  uses.push_back({"L2 slices", highest_utilisation(slices_, elapsed)});
  uses.push_back({"DRAM", dram_.utilisation(elapsed)});
}

}  // namespace tmasim
