#include "models/nvidia/copy_unit.h"

#include <fmt/core.h>

#include "models/memory/reduce.h"
#include "models/nvidia/copy_rules.h"
#include "models/nvidia/rules.h"
#include "models/nvidia/run_context.h"
#include "models/nvidia/sm.h"

namespace tmasim::nvidia {

const Buffer& require_in_shared_buffer(const Kernel& kernel, const SharedTile& tile) {
  const Buffer& buffer = kernel.require_inside(Space::kShared, tile.offset, tile.offset, tile.offset);
  if (tile.upper_bound() <= buffer.end()) return buffer;
  std::int64_t end = 0;
  tile.any_range([&](std::int64_t /*begin*/, std::int64_t range_end) {
    end = std::max(end, range_end);
    return false;
  });
  return kernel.require_inside(Space::kShared, tile.offset, tile.offset, end);
}

CopyUnit::CopyUnit(Sm& sm)
    : loads("tma_loads", sm.context.config.tma, sm.context.config.grid.peer_bytes_per_cycle),
      stores("tma_stores", sm.context.config.tma, sm.context.config.grid.peer_bytes_per_cycle),
      sm_(sm) {
  loads.overtake(stores);
}

CopyUnit::Copy& CopyUnit::new_copy(ResidentWarp& warp, const op::CopyOperands& operands, Cycles issue_cost) {
  if (unused_.empty()) unused_.push_back(&storage_.emplace_back());
  Copy& copy = *unused_.back();
  unused_.pop_back();
  copy.direction = operands.direction;
  copy.reduces = operands.reduce.has_value();
  copy.targets = std::popcount(static_cast<std::uint64_t>(operands.multicast.value_or(0)));
  copy.eviction = operands.eviction;
  copy.promotion = 0;
  copy.latency = 0;
  copy.warp = &warp;
  copy.origin = warp.origin;
  copy.issued = warp.start;
  copy.issue_cost = issue_cost;
  copy.ready = warp.start + issue_cost;
  copy.landings.clear();
  return copy;
}

void CopyUnit::execute(ResidentWarp& warp, const op::TensorCopy& operands) {
  RunContext& context = sm_.context;
  Copy& copy = new_copy(warp, operands, context.issue.tensor_copy);
  const auto& descriptor = sm_.maps.fetch(operands.map, copy.ready);
  const TensorMap& map = descriptor.map;
  check_tensor_copy(map, operands, context.features);
  if (const auto assumption = assumption_behind(map, operands); !assumption.empty()) {
    context.observers(&Observer::assumed, warp.origin, assumption);
  }
  // Element strides let a legal box be far larger than shared memory, so its size is checked before it is walked.
  if (operands.direction != Direction::kPrefetch) {
    shape_copy(map, operands, copy.layout);
    require_in_shared_buffer(context.kernel, copy.layout.tile);
  }
  walk_box(map, operands, copy.layout);
  copy.ready = std::max(copy.ready, descriptor.arrives);
  copy.promotion = map.promotion_bytes();
  if (operands.direction == Direction::kLoad) copy.latency = context.config.tma.tensor_latency;
  issue(copy, {operands,
               {map.type, map.oob_fill, operands.reduce},
               map.base,
               &map,
               operands.map,
               operands.cta_group == 2,
               operands.four_rows});
}

void CopyUnit::execute(ResidentWarp& warp, const op::BulkCopy& operands) {
  RunContext& context = sm_.context;
  check_bulk_copy(operands, context.features);
  Copy& copy = new_copy(warp, operands, context.issue.bulk_copy);
  walk_bulk(operands, copy.layout);
  if (operands.direction != Direction::kPrefetch) require_in_shared_buffer(context.kernel, copy.layout.tile);
  Details details{operands, {.reduce = operands.reduce}, operands.global};
  if (operands.reduce) details.format.type = operands.type;
  if (operands.byte_mask) details.format.byte_mask = static_cast<std::uint16_t>(*operands.byte_mask);
  if (operands.direction == Direction::kPeer) {
    details.peer_source = SharedTile{operands.peer_source, operands.size, 1, operands.size};
    require_in_shared_buffer(context.kernel, *details.peer_source);
    copy.layout.runs.clear();
  }
  issue(copy, details);
}

const Buffer* CopyUnit::check_global_rows(const Copy& copy, GlobalAddress anchor) {
  boxes_.clear();
  GlobalAddress lowest = INT64_MAX;
  GlobalAddress end = INT64_MIN;
  for (const RowRun& run : copy.layout.runs) {
    if (run.inside == 0) continue;
    if (run.address > INT64_MAX / 2)
      sm_.context.kernel.require_inside(Space::kGlobal, anchor, run.address, run.address);
    lowest = std::min(lowest, run.address);
    end = std::max(end, boxes_.emplace_back(run.box()).end());
  }
  return boxes_.empty() ? nullptr : &sm_.context.kernel.require_inside(Space::kGlobal, anchor, lowest, end);
}

void CopyUnit::find_landings(Copy& copy, const Details& details) {
  ResidentCta& issuer = *copy.warp->cta;
  ResidentCluster& cluster = *issuer.cluster;
  const op::CopyOperands& operands = details.operands;
  const std::int32_t destination = cluster.cta_at(operands.shared.rank, issuer).rank;
  const std::int32_t holder = cluster.cta_at(operands.barrier.rank, issuer).rank;
  const std::int64_t mask = operands.multicast.value_or(std::int64_t{1} << destination);
  if (mask <= 0 || mask >> cluster.ctas.size() != 0) {
    throw Fault(rules::kOutsideCluster,
                fmt::format("the multicast mask is {}, but a cluster of {} allows 1 to {}", mask, cluster.ctas.size(),
                            (1 << cluster.ctas.size()) - 1),
                "set one bit for each CTA of the cluster that is to get the bytes");
  }
  const bool reachable = holder == destination || (details.pair_barriers && holder == (destination ^ 1));
  if (!operands.multicast && !reachable) {
    throw Fault(rules::kIllegalOperand,
                fmt::format("the bytes go to the CTA of rank {}, but the barrier is in rank {}", destination, holder),
                "use a barrier in the destination CTA; with cta_group=2 it may be in the other CTA of the pair");
  }
  for_each_bit(static_cast<std::uint32_t>(mask), [&](std::int32_t rank) {
    ResidentCta& signalled = cluster.cta_at(details.pair_barriers ? (rank & ~1) | (holder & 1) : rank, issuer);
    sm_.mbarriers.find(signalled, operands.barrier.offset);
    copy.landings.push_back({rank, {signalled.rank, static_cast<std::int32_t>(operands.barrier.offset)}});
  });
}

void CopyUnit::move_bytes(const Copy& copy, const Details& details, const Buffer* global) {
  RunContext& context = sm_.context;
  ResidentCta& issuer = *copy.warp->cta;
  const SharedTile& tile = copy.layout.tile;
  if (copy.direction == Direction::kStore) {
    if (global == nullptr) return;
    if (global->tracking != Tracking::kEverything) return context.memory.forget(*global);
    return context.mover.store(copy.layout, details.format, *global, issuer.shared.bytes());
  }
  const Tracking tracking = context.kernel.find_buffer(Space::kShared, tile.offset)->tracking;
  if (tracking == Tracking::kNothing) return;
  for (const event::Landing& landing : copy.landings) {
    ByteBlock& shared = issuer.cluster->ctas[landing.rank].shared.bytes();
    if (tracking == Tracking::kLaneStores) {
      tile.any_range([&](std::int64_t begin, std::int64_t end) {
        shared.set_known(begin, end - begin, false);
        return false;
      });
    } else if (copy.direction == Direction::kLoad) {
      context.mover.load(copy.layout, details.format, global, shared);
    } else {
      ByteBlock source(tile.row_bytes);
      source.copy_from(0, issuer.shared.bytes(), details.peer_source->offset, tile.row_bytes);
      reduce_bytes({details.format.reduce.value_or(ReduceOp::kExchange), details.format.type}, shared, tile.offset,
                   source, 0, tile.row_bytes);
    }
  }
}

void CopyUnit::issue(Copy& copy, const Details& details) {
  ResidentWarp& warp = *copy.warp;
  const bool lands = copy.direction == Direction::kLoad || copy.direction == Direction::kPeer;
  const bool is_store = copy.direction == Direction::kStore;
  const Buffer* global = check_global_rows(copy, details.anchor);
  if (lands) find_landings(copy, details);
  if ((lands || is_store) && copy.layout.bytes() > 0) move_bytes(copy, details, global);
  const std::optional tile = copy.layout.tile;
  sm_.context.observers(&Observer::copy_issued, {warp.origin,
                                                 copy.direction,
                                                 copy.reduces,
                                                 copy.layout.bytes(),
                                                 details.map,
                                                 details.map_address,
                                                 global,
                                                 boxes_,
                                                 is_store ? tile : details.peer_source,
                                                 lands ? tile : std::nullopt,
                                                 {copy.landings.data(), copy.landings.size()},
                                                 copy.layout.overrun,
                                                 details.four_rows});
  ++warp.cta->cluster->unfinished;
  if (is_store) {
    warp.queue(GroupKind::kBulk).begin_work();
    const auto sectors = static_cast<double>(ceil_div(copy.layout.bytes(), kSectorBytes));
    sm_.lanes.banks.book(warp.start, sectors * sm_.context.config.tma.store_bank_cycles);
  }
  if (engine_for(copy).full()) return held_.push_back(&copy);
  submit(copy, warp.start);
}

void CopyUnit::submit(Copy& copy, Cycles now) {
  engine_for(copy).submit(copy);
  sm_.finish(*copy.warp, now, copy.issue_cost, StallReason::kCopyQueue);
}

void CopyUnit::step() {
  TmaEngine& engine = loads.next_step() <= stores.next_step() ? loads : stores;
  const Cycles now = engine.next_step();
  TmaJob* job = engine.step();
  if (job == nullptr) return;
  if (const auto held = std::ranges::find_if(held_, [&](const Copy* copy) { return &engine_for(*copy) == &engine; });
      held != held_.end()) {
    submit(**held, now);
    held_.erase(held);
  }
  complete(static_cast<Copy&>(*job), now);
}

void CopyUnit::complete(Copy& copy, Cycles now) {
  RunContext& context = sm_.context;
  ResidentCta& issuer = *copy.warp->cta;
  const Bytes bytes = copy.layout.bytes();
  for (const event::Landing& landing : copy.landings) {
    ResidentCta& signalled = issuer.cluster->ctas[landing.barrier.rank];
    const bool remote = copy.targets > 0 || landing.rank != issuer.rank || &signalled != &issuer;
    Cycles landed = copy.finished;
    if (copy.direction == Direction::kLoad && landing.rank != issuer.rank) {
      const Cycles filled = issuer.cluster->ctas[landing.rank].sm->copies.loads.receive(bytes, now);
      landed = std::max(landed, filled + copy.breakdown[LatencyPart::kDram]);
    }
    signalled.sm->post({copy.origin, &signalled, landing.barrier.offset, bytes},
                       landed + context.config.tma.credit_latency + (remote ? context.config.grid.peer_latency : 0));
  }
  if (copy.direction == Direction::kStore) {
    copy.warp->queue(GroupKind::kBulk).finish_work(copy.finished);
    sm_.retry_group_wait(*copy.warp);
  }

  LatencyBreakdown& parts = copy.breakdown;
  parts[LatencyPart::kIssue] = copy.issue_cost;
  parts[LatencyPart::kQueue] =
      std::max(0.0, copy.finished - copy.issued - copy.issue_cost - parts[LatencyPart::kLinks] -
                        parts[LatencyPart::kL2] - parts[LatencyPart::kDram]);
  parts[LatencyPart::kBarrier] = copy.landings.empty() ? 0 : context.config.tma.credit_latency + context.issue.wake;
  context.observers(&Observer::copy_finished, {copy.origin, copy.direction, bytes, copy.requests, copy.issued,
                                               copy.started, copy.finished, parts});
  unused_.push_back(&copy);
  context.release(*issuer.cluster, copy.finished);
}

}  // namespace tmasim::nvidia
