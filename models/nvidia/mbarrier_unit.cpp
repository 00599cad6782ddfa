#include "models/nvidia/mbarrier_unit.h"

#include <fmt/core.h>

#include "models/nvidia/rules.h"
#include "models/nvidia/run_context.h"
#include "models/nvidia/sm.h"

namespace tmasim::nvidia {
namespace {

constexpr Cycles kRounding = 1e-3;

BarrierId id_of(const ResidentCta& cta, std::int64_t offset) { return {cta.rank, static_cast<std::int32_t>(offset)}; }

// The fault, with the other statements that added to the phase.
Finding with_payers(const Fault& fault, const ResidentBarrier& barrier, SiteId offender) {
  Finding finding = fault.finding();
  for (const Origin& payer : barrier.payers) {
    if (payer.site != offender) finding.labels.push_back({payer, "also counts towards this phase"});
  }
  return finding;
}

}  // namespace

void MbarrierUnit::require_place(std::int64_t offset) const {
  const Kernel& kernel = sm_.context.kernel;
  if (offset % kBarrierBytes != 0) {
    throw Fault(rules::kMisaligned, fmt::format("an mbarrier at {} is not on a multiple of {} bytes",
                                                kernel.describe_address(Space::kShared, offset), kBarrierBytes));
  }
  if (kernel.find_barriers(offset) == nullptr)
    kernel.require_inside(Space::kShared, offset, offset, std::min(offset, INT64_MAX / 2) + kBarrierBytes);
}

ResidentBarrier& MbarrierUnit::find(ResidentCta& cta, std::int64_t offset) const {
  if (const auto barrier = cta.barriers.find(offset); barrier != cta.barriers.end()) return barrier->second;
  require_place(offset);
  throw Fault(rules::kBarrierUninitialised,
              fmt::format("the mbarrier {} of CTA {} is used, but is not initialised",
                          sm_.context.kernel.describe_address(Space::kShared, offset), cta.id),
              "run mbarrier.init first, and put a CTA or cluster barrier between it and other warps' uses");
}

ResidentCta& MbarrierUnit::own_cta(ResidentWarp& warp, SharedAddress barrier) const {
  if (&warp.cta->cluster->cta_at(barrier.rank, *warp.cta) == warp.cta) return *warp.cta;
  throw Fault(rules::kIllegalOperand,
              fmt::format("the mbarrier is in the CTA of rank {}, where this warp can only arrive", barrier.rank));
}

void MbarrierUnit::execute(ResidentWarp& warp, const op::BarrierInit& init) {
  ResidentCta& cta = own_cta(warp, init.barrier);
  const std::int64_t offset = init.barrier.offset;
  require_place(offset);
  ResidentBarrier fresh{Mbarrier(init.count, sm_.context.kernel.describe_address(Space::kShared, offset))};
  if (const auto old = cta.barriers.find(offset); old != cta.barriers.end()) {
    const ResidentBarrier& barrier = old->second;
    if (!barrier.state.idle() || !barrier.waiters.empty()) {
      const Fault busy(
          rules::kBarrierBusy,
          fmt::format("{} is initialised again while in use: {}", barrier.state.name(), barrier.state.describe()),
          "initialise it once, or wait for its phase and synchronise first");
      throw Fault(with_payers(busy, barrier, warp.origin.site));
    }
  }
  cta.barriers.insert_or_assign(offset, std::move(fresh));
  sm_.context.observers(&Observer::barrier_initialised, warp.origin, id_of(cta, offset));
  sm_.finish_after(warp, sm_.context.issue.arrive);
}

void MbarrierUnit::execute(ResidentWarp& warp, const op::BarrierInvalidate& invalidate) {
  ResidentCta& cta = own_cta(warp, invalidate.barrier);
  require_place(invalidate.barrier.offset);
  if (const auto old = cta.barriers.find(invalidate.barrier.offset); old != cta.barriers.end()) {
    if (const auto& waiters = old->second.waiters; !waiters.empty()) {
      throw Fault(Finding{&rules::kBarrierBusy,
                          fmt::format("{} is invalidated while a warp waits on it", old->second.state.name()),
                          "synchronise with its waiters first",
                          {{waiters.front()->origin, "is still waiting"}}});
    }
    cta.barriers.erase(old);
  }
  sm_.finish_after(warp, sm_.context.issue.arrive);
}

// `change` takes the barrier's state, and returns whether the phase is then complete.
template <class Change>
void MbarrierUnit::apply(ResidentCta& cta, std::int64_t offset, const Origin& origin, Cycles time, Change&& change) {
  ResidentBarrier& barrier = find(cta, offset);
  bool complete = false;
  try {
    complete = change(barrier.state);
  } catch (const Fault& fault) {
    throw Fault(with_payers(fault, barrier, origin.site));
  }
  barrier.latest_update = std::max(barrier.latest_update, time);
  if (!complete) {
    constexpr std::size_t kMostPayers = 5;
    if (barrier.payers.size() < kMostPayers &&
        std::ranges::find(barrier.payers, origin.site, &Origin::site) == barrier.payers.end()) {
      barrier.payers.push_back(origin);
    }
    return;
  }
  barrier.completed_at = barrier.latest_update;
  sm_.context.observers(&Observer::phase_completed,
                        {cta.id, id_of(cta, offset), barrier.state.expected_bytes(), barrier.completed_at});
  barrier.state.next_phase();
  barrier.payers.clear();
  for (ResidentWarp* waiter : barrier.waiters) pass(*waiter, barrier, offset);
  barrier.waiters.clear();
}

void MbarrierUnit::execute(ResidentWarp& warp, const op::BarrierUpdate& update) {
  const RunContext& context = sm_.context;
  ResidentCta& cta = warp.cta->cluster->cta_at(update.barrier.rank, *warp.cta);
  const bool by_rank = context.kernel.compiled ? &cta != warp.cta : update.barrier.rank != SharedAddress::kOwnCta;
  const Cycles local_cost = update.expect_bytes ? context.issue.expect : context.issue.arrive;
  const Cycles cost = by_rank ? context.issue.remote_arrive : local_cost;
  Cycles lands = warp.start + cost + (by_rank ? context.config.grid.peer_latency : 0);
  if (update.after_lane_copies) lands = std::max(lands, warp.queue(GroupKind::kLaneCopy).last_finish());
  apply(cta, update.barrier.offset, warp.origin, lands, [&](Mbarrier& state) {
    warp.operation->result.value = state.phase();
    const bool complete = state.update(update);
    context.observers(&Observer::barrier_updated, {warp.origin, id_of(cta, update.barrier.offset), update});
    return complete;
  });
  sm_.finish_after(warp, cost);
}

void MbarrierUnit::land(const Credit& credit, Cycles now) {
  apply(*credit.cta, credit.barrier, credit.copy, now, [&](Mbarrier& state) { return state.credit(credit.bytes); });
}

void MbarrierUnit::pass(ResidentWarp& warp, const ResidentBarrier& barrier, std::int64_t offset) const {
  const RunContext& context = sm_.context;
  warp.operation->result.value = 1;
  context.observers(&Observer::barrier_waited, warp.origin, id_of(*warp.cta, offset));
  // A warp that finds the phase complete never sleeps.
  const bool slept = barrier.completed_at > warp.start + kRounding;
  warp.cta->sm->finish(warp, slept ? barrier.completed_at + context.issue.wake : warp.start, context.issue.wait,
                       StallReason::kMbarrier);
}

void MbarrierUnit::execute(ResidentWarp& warp, const op::BarrierWait& wait) {
  ResidentBarrier& barrier = find(own_cta(warp, wait.barrier), wait.barrier.offset);
  if (barrier.state.passes(wait.parity)) return pass(warp, barrier, wait.barrier.offset);
  if (wait.blocking) return barrier.waiters.push_back(&warp);
  sm_.finish_after(warp, sm_.context.issue.wait);
}

void MbarrierUnit::check_at_exit(const ResidentCta& cta) const {
  for (const auto& [offset, barrier] : cta.barriers) {
    if (barrier.state.delivered_bytes() <= barrier.state.expected_bytes() || barrier.payers.empty()) continue;
    const Origin& last = barrier.payers.back();
    sm_.context.observers(&Observer::found,
                          Fault(with_payers(barrier.state.excess_bytes(), barrier, last.site)).at(last));
  }
}

}  // namespace tmasim::nvidia
