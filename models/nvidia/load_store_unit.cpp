#include "models/nvidia/load_store_unit.h"

#include <fmt/core.h>

#include "models/memory/lane_transfer.h"
#include "models/nvidia/run_context.h"
#include "models/nvidia/sm.h"
#include "models/nvidia/wavefronts.h"

namespace tmasim::nvidia {

// A strong access acquires before it touches memory, and releases after.
void LoadStoreUnit::report_flags(const ResidentWarp& warp, const op::LaneAccess& access, std::int64_t window,
                                 AccessKind half) const {
  using enum op::Ordering;
  if (access.ordering == kPlain || (access.kind != half && access.kind != AccessKind::kReduce)) return;
  const Observers& observers = sm_.context.observers;
  for_each_bit(access.mask, [&](int lane) {
    const std::int64_t address = window + (*access.addresses)[lane];
    if (half == AccessKind::kRead && access.data != nullptr) {
      observers(&Observer::flag_read, warp.origin, access.space, address,
                access.ordering == kAcquire || access.ordering == kAcquireRelease);
    }
    if (half == AccessKind::kWrite)
      observers(&Observer::flag_written, warp.origin, access.space, address, access.ordering >= kRelease);
  });
}

Cycles LoadStoreUnit::access_shared(ResidentWarp& warp, const op::LaneAccess& access, bool lane_copy) {
  RunContext& context = sm_.context;
  ResidentCta& cta = warp.cta->cluster->cta_at(access.rank, *warp.cta);
  const LaneExtent extent = check_lanes(context.kernel, access);
  LaneMask unchanged = 0;
  const bool reads_nothing = access.kind == AccessKind::kRead && access.data == nullptr;
  if (!reads_nothing && (extent.buffer == nullptr || extent.buffer->tracking != Tracking::kNothing)) {
    ByteBlock& block = cta.shared.bytes();
    for_each_bit(access.mask, [&](int lane) {
      unchanged |= LaneMask{transfer_lane(access, lane, block, (*access.addresses)[lane])} << lane;
    });
  } else if (access.data != nullptr && access.kind != AccessKind::kWrite) {
    access.data->unknown.fill(UINT16_MAX);
  }
  const std::int64_t window = std::int64_t{cta.rank} << 24;
  report_flags(warp, access, window, AccessKind::kRead);
  const LanePattern& pattern = context.patterns.of(access, extent.lowest, count_wavefronts);
  context.observers(&Observer::shared_accessed, {warp.origin, access, pattern, cta.rank, extent.lowest, extent.end,
                                                 unchanged, lane_copy, pattern.cost});
  report_flags(warp, access, window, AccessKind::kWrite);
  const Cycles round_trip = &cta == warp.cta ? 0 : 2 * context.config.grid.peer_latency;
  return banks.book(warp.start, pattern.cost.wavefronts) + context.config.sm.shared_latency + round_trip;
}

void LoadStoreUnit::access_buffer(ResidentWarp& warp, const op::LaneAccess& access, const Buffer& buffer,
                                  bool lane_copy) {
  RunContext& context = sm_.context;
  bool unchanged = true;
  for_each_bit(access.mask,
               [&](int lane) { unchanged &= transfer_lane(access, lane, context.memory, buffer, scratch_); });
  cover_lanes(*access.addresses, access.mask, access.bytes, boxes_);
  for (const GlobalBox& box : boxes_) {
    context.observers(&Observer::global_accessed, {warp.origin, buffer, box, access.kind,
                                                   access.ordering != op::Ordering::kPlain, unchanged, lane_copy});
  }
}

// Lanes in one line share a request.
Cycles LoadStoreUnit::send_requests(const op::LaneAccess& access, Cycles now) {
  RequestBatch batch;
  batch.kind = access.kind;
  batch.interval = 1;
  int sectors = 0;
  for_each_bit(access.mask, [&](int lane) {
    const GlobalAddress address = (*access.addresses)[lane];
    int index = batch.count - 1;
    while (index >= 0 && batch.requests[index].line != address >> kLineShift) --index;
    if (index < 0) {
      index = batch.count++;
      batch.requests[index] = {address >> kLineShift, 0, false, false};
    }
    std::uint8_t& mask = batch.requests[index].sectors;
    sectors += count_sectors(sectors_of(address, access.bytes) & ~mask);
    mask |= sectors_of(address, access.bytes);
  });
  // Lanes seldom repeat an address in a store, so too few bytes for the sectors mean that some are partly written.
  const bool partial = std::popcount(access.mask) * access.bytes < sectors * kSectorBytes;
  for (LineRequest& request : std::span(batch.requests).first(batch.count)) request.partial = partial;
  batch.count_flits();
  const GpuConfig& config = sm_.context.config;
  const Cycles occupancy = access.kind == AccessKind::kRead
                               ? std::max<Cycles>(batch.count, sectors * config.sm.load_sector_cycles)
                               : batch.flits * config.tma.store_sector_cycles;
  const Cycles sent = requests_.book(now, occupancy);
  batch.sent = batch.count;
  port.send(batch, now);
  if (access.kind == AccessKind::kWrite) return std::max(sent, batch.finished);
  return std::max(sent + config.memory.l2.hit_latency, batch.finished) + config.sm.global_latency;
}

Cycles LoadStoreUnit::access_global(ResidentWarp& warp, const op::LaneAccess& access, bool lane_copy) {
  RunContext& context = sm_.context;
  check_lanes(context.kernel, access);
  report_flags(warp, access, 0, AccessKind::kRead);
  for (LaneMask left = access.mask; left != 0;) {
    const Buffer& buffer = *context.kernel.find_buffer(Space::kGlobal, (*access.addresses)[std::countr_zero(left)]);
    op::LaneAccess part = access;
    part.mask = 0;
    for_each_bit(left, [&](int lane) {
      const GlobalAddress address = (*access.addresses)[lane];
      part.mask |= LaneMask{address >= buffer.address && address < buffer.end()} << lane;
    });
    access_buffer(warp, part, buffer, lane_copy);
    left &= ~part.mask;
  }
  report_flags(warp, access, 0, AccessKind::kWrite);
  const Cycles complete = send_requests(access, warp.start);
  if (access.kind != AccessKind::kRead) {
    std::erase_if(context.flag_waiters, [&](ResidentWarp* waiter) { return try_flag_wait(*waiter, complete); });
  }
  return complete;
}

void LoadStoreUnit::execute(ResidentWarp& warp, const op::LaneAccess& access) {
  RunContext& context = sm_.context;
  const bool shared = access.space == Space::kShared;
  const Cycles cost = shared ? context.issue.shared_access : context.issue.global_access;
  if (access.mask == 0) return sm_.finish_after(warp, cost);
  const Cycles complete = shared ? access_shared(warp, access, false) : access_global(warp, access, false);
  warp.operation->result.ready = complete;
  context.end = std::max(context.end, complete);
  if (shared) {
    warp.shared_accesses.add(complete);
    sm_.finish(warp, warp.shared_accesses.room_at(), cost, StallReason::kBanks);
  } else {
    // A store waits in the unit's own pipeline for the way out of the SM, and that pipeline is short.
    const Cycles queued = access.kind == AccessKind::kWrite ? complete - context.config.sm.global_latency : 0;
    warp.global_accesses.add(complete);
    sm_.finish(warp, std::max(queued, warp.global_accesses.room_at()), cost, StallReason::kMemoryQueue);
  }
}

void LoadStoreUnit::execute(ResidentWarp& warp, const op::LaneCopy& copy) {
  RunContext& context = sm_.context;
  if (copy.bytes != 4 && copy.bytes != 8 && copy.bytes != 16) {
    throw Fault(rules::kIllegalOperand, fmt::format("cp.async cannot move {} bytes a lane", copy.bytes),
                "use 4, 8 or 16");
  }
  if (copy.mask == 0) return sm_.finish_after(warp, context.issue.global_access);
  const auto source_bytes = [&](int lane) {
    return copy.source_bytes != nullptr ? (*copy.source_bytes)[lane] : copy.bytes;
  };
  LaneMask reading = 0;
  for_each_bit(copy.mask, [&](int lane) {
    if (source_bytes(lane) < 0 || source_bytes(lane) > copy.bytes) {
      throw Fault(rules::kIllegalOperand,
                  fmt::format("lane {} reads {} bytes for a copy of {}", lane, source_bytes(lane), copy.bytes));
    }
    reading |= LaneMask{source_bytes(lane) > 0} << lane;
  });
  const Buffer* target = context.kernel.find_buffer(Space::kShared, (*copy.shared)[std::countr_zero(copy.mask)]);
  LaneData moved;
  LaneData* data = target != nullptr && target->tracking == Tracking::kEverything ? &moved : nullptr;
  Cycles landed = warp.start;
  if (reading != 0)
    landed = access_global(
        warp, {.space = Space::kGlobal, .bytes = copy.bytes, .mask = reading, .addresses = copy.global, .data = data},
        true);
  for_each_bit(reading, [&](int lane) {
    std::fill(moved.bytes[lane].begin() + source_bytes(lane), moved.bytes[lane].end(), std::byte{0});
    moved.unknown[lane] &= (1U << source_bytes(lane)) - 1;
  });
  landed = std::max(
      landed,
      access_shared(
          warp,
          {.kind = AccessKind::kWrite, .bytes = copy.bytes, .mask = copy.mask, .addresses = copy.shared, .data = data},
          true));
  warp.queue(GroupKind::kLaneCopy).add_finished_work(landed);
  warp.operation->result.ready = landed;
  context.end = std::max(context.end, landed);
  warp.global_accesses.add(landed);
  sm_.finish(warp, warp.global_accesses.room_at(), context.issue.global_access, StallReason::kMemoryQueue);
}

bool LoadStoreUnit::try_flag_wait(ResidentWarp& warp, Cycles now) {
  const RunContext& context = sm_.context;
  const auto& wait = std::get<op::FlagWait>(warp.operation->action);
  const Buffer& buffer = *context.kernel.find_buffer(Space::kGlobal, wait.address);
  std::int32_t word = 0;
  context.memory.read(buffer, wait.address, sizeof word, scratch_, 0);
  if (!scratch_.known(0, sizeof word)) throw SkippedBytesNeeded();
  std::memcpy(&word, scratch_.data(), sizeof word);
  if (word < wait.value) return false;
  context.observers(&Observer::flag_read, warp.origin, Space::kGlobal, wait.address, true);
  context.observers(&Observer::global_accessed,
                    {warp.origin, buffer, {wait.address, sizeof word}, AccessKind::kRead, true});
  const Cycles round_trip = context.config.l2_round_trip();
  warp.cta->sm->finish(warp, now + round_trip, round_trip, StallReason::kFlag);
  return true;
}

void LoadStoreUnit::execute(ResidentWarp& warp, const op::FlagWait& wait) {
  const LaneIntegers addresses{wait.address};
  check_lanes(sm_.context.kernel, {.space = Space::kGlobal, .mask = 1, .addresses = &addresses});
  if (!try_flag_wait(warp, warp.start)) sm_.context.flag_waiters.push_back(&warp);
}

void LoadStoreUnit::execute(ResidentWarp& warp, const op::ProxyFence& fence) {
  const Cycles cost = fence.global ? sm_.context.issue.global_proxy_fence : sm_.context.issue.proxy_fence;
  sm_.context.observers(&Observer::proxy_fenced, warp.origin, fence);
  if (!fence.global) return sm_.finish(warp, warp.shared_accesses.drained_at(), cost, StallReason::kBanks);
  // It makes a round trip to L2 through the GPC's queue. An SM makes one at a time, for the warps that are ready by
  // then.
  constexpr Cycles kTogether = 16;
  const Cycles ready = std::max({warp.start, warp.global_accesses.drained_at(), warp.shared_accesses.drained_at()});
  if (ready > fence_leaves_ + kTogether) {
    RequestBatch nothing;
    port.send(nothing, warp.start);
    fence_leaves_ = std::max(ready, fence_returns_);
    fence_returns_ = fence_leaves_ + cost + nothing.link_wait;
  }
  sm_.finish(warp, fence_returns_, cost, StallReason::kMemoryQueue);
}

void LoadStoreUnit::execute(ResidentWarp& warp, const op::MemoryFence& /*fence*/) {
  sm_.context.observers(&Observer::memory_fenced, warp.origin);
  sm_.finish(warp, warp.global_accesses.drained_at(), sm_.context.issue.memory_fence, StallReason::kMemoryQueue);
}

}  // namespace tmasim::nvidia
