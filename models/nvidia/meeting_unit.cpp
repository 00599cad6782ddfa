#include "models/nvidia/meeting_unit.h"

#include <fmt/core.h>

#include "models/nvidia/rules.h"
#include "models/nvidia/run_context.h"
#include "models/nvidia/sm.h"

namespace tmasim::nvidia {
namespace {

constexpr std::int64_t kNamedBarriers = 16;

event::Rendezvous cluster_rendezvous(const ResidentCta& cta) { return {cta.id, event::Rendezvous::kCluster, true}; }

std::string describe_count(std::optional<std::int64_t> warps) {
  return warps ? fmt::format("{} warps", *warps) : "every warp";
}

void check_arrival(const ResidentWarp& warp, const op::CtaBarrier& barrier, const Meeting& meeting) {
  if (const auto most = std::ssize(warp.cta->warps); barrier.warps && (*barrier.warps < 1 || *barrier.warps > most)) {
    throw Fault(rules::kCountRange,
                fmt::format("barrier {} counts {} warps, but the CTA has {}", barrier.id, *barrier.warps, most),
                "count the warps that arrive at it and those that wait");
  }
  if (meeting.arrived.empty()) return;
  const auto whole = std::ssize(warp.cta->warps);
  if (meeting.needed.value_or(whole) != barrier.warps.value_or(whole)) {
    throw Fault(Finding{&rules::kCountRange,
                        fmt::format("barrier {} counts {} here, but is already counting {}", barrier.id,
                                    describe_count(barrier.warps), describe_count(meeting.needed)),
                        "give every use the same count, or use another id; sync.cta is barrier 0",
                        {{meeting.first_arrival, "set the other count"}}});
  }
  if (std::ranges::find(meeting.arrived, &warp) != meeting.arrived.end()) {
    throw Fault(rules::kExcessArrival,
                fmt::format("a warp arrives at barrier {} a second time before it has completed", barrier.id),
                "between two arrivals, wait for something that the barrier's waiters do after it");
  }
}

}  // namespace

void MeetingUnit::leave(ResidentWarp& warp, const event::Rendezvous& which, Cycles completed) const {
  const RunContext& context = sm_.context;
  const bool cluster = which.id == event::Rendezvous::kCluster;
  const Cycles cost =
      cluster && context.kernel.cluster_size > 1 ? context.issue.cluster_barrier : context.issue.cta_barrier;
  if (cluster) warp.cluster_generation.reset();
  context.observers(&Observer::rendezvous_left, warp.origin, {warp.cta->id, which.id, which.whole});
  // A warp that has done other work since its arrival finds the barrier's own latency behind it.
  const bool split = cluster && !std::get<op::ClusterBarrier>(warp.operation->action).arrives;
  warp.cta->sm->finish(warp, completed + cost, split ? context.issue.arrive : cost,
                       cluster ? StallReason::kClusterBarrier : StallReason::kCtaBarrier);
}

void MeetingUnit::try_complete(Meeting& meeting, const event::Rendezvous& which, std::int64_t live_warps, Cycles now) {
  if (meeting.arrived.empty()) return;
  const auto live = [](const ResidentWarp* warp) { return warp->program != nullptr; };
  if (std::ssize(meeting.arrived) < meeting.needed.value_or(live_warps)) return;
  if (!meeting.needed && std::ranges::count_if(meeting.arrived, live) < live_warps) return;
  const Cycles counting = which.id == event::Rendezvous::kCluster ? 0 : sm_.context.issue.barrier_warp;
  meeting.completed_at = std::max(meeting.latest_arrival, now) + counting * static_cast<double>(meeting.arrived.size());
  ++meeting.generation;
  sm_.context.observers(&Observer::rendezvous_completed, which);
  for (ResidentWarp* warp : meeting.waiting) {
    warp->operation->result.value = meeting.votes;
    leave(*warp, which, meeting.completed_at);
  }
  meeting.arrived.clear();
  meeting.waiting.clear();
  meeting.votes = 0;
}

void MeetingUnit::execute(ResidentWarp& warp, const op::CtaBarrier& barrier) {
  if (barrier.id < 0 || barrier.id >= kNamedBarriers) {
    throw Fault(rules::kIllegalOperand,
                fmt::format("the barrier id is {}, but must be from 0 to {}", barrier.id, kNamedBarriers - 1));
  }
  ResidentCta& cta = *warp.cta;
  Meeting& meeting = cta.named_barriers[barrier.id];
  check_arrival(warp, barrier, meeting);
  if (meeting.arrived.empty()) meeting.needed = barrier.warps;
  const event::Rendezvous which{cta.id, static_cast<std::int32_t>(barrier.id), !meeting.needed};
  meeting.arrive(warp);
  meeting.votes += barrier.votes;
  sm_.context.observers(&Observer::rendezvous_arrived, warp.origin, which);
  if (barrier.waits) {
    meeting.waiting.push_back(&warp);
  } else {
    sm_.finish_after(warp, sm_.context.issue.arrive);
  }
  try_complete(meeting, which, cta.live_warps, warp.start);
}

void MeetingUnit::execute(ResidentWarp& warp, const op::ClusterBarrier& barrier) {
  ResidentCluster& cluster = *warp.cta->cluster;
  Meeting& meeting = cluster.barrier;
  const event::Rendezvous which = cluster_rendezvous(*warp.cta);
  if (barrier.arrives == warp.cluster_generation.has_value()) {
    throw Fault(rules::kExcessArrival,
                barrier.arrives ? "a warp arrives at the cluster barrier twice without waiting"
                                : "a warp waits at the cluster barrier without having arrived",
                "arrive and wait in turn");
  }
  if (barrier.arrives) {
    warp.cluster_generation = meeting.generation;
    meeting.arrive(warp);
    sm_.context.observers(&Observer::rendezvous_arrived, warp.origin, which);
  }
  if (!barrier.waits) {
    sm_.finish_after(warp, sm_.context.issue.arrive);
  } else if (*warp.cluster_generation < meeting.generation) {
    return leave(warp, which, meeting.completed_at);
  } else {
    meeting.waiting.push_back(&warp);
  }
  try_complete(meeting, which, cluster.live_warps, warp.start);
}

void MeetingUnit::commit_together(ResidentWarp& warp) {
  const RunContext& context = sm_.context;
  Meeting& meeting = warp.cta->warpgroups[context.kernel.warps[warp.origin.warp].warpgroup];
  meeting.arrive(warp);
  if (meeting.arrived.size() < kWarpgroupWarps) return;
  Cycles finished = 0;
  for (ResidentWarp* member : meeting.arrived)
    finished = std::max(finished, member->queue(GroupKind::kMatrix).last_finish());
  for (ResidentWarp* member : meeting.arrived) {
    member->queue(GroupKind::kMatrix).add_finished_work(finished);
    member->queue(GroupKind::kMatrix).commit();
    context.observers(&Observer::group_committed, member->origin, GroupKind::kMatrix);
  }
  for (ResidentWarp* member : meeting.arrived)
    sm_.finish(*member, meeting.latest_arrival, context.issue.commit, StallReason::kTensorCores);
  meeting.arrived.clear();
}

void MeetingUnit::warp_ended(ResidentCta& cta, Cycles now) {
  for (auto& [id, meeting] : cta.named_barriers) {
    if (!meeting.needed) try_complete(meeting, {cta.id, static_cast<std::int32_t>(id), true}, cta.live_warps, now);
  }
  try_complete(cta.cluster->barrier, cluster_rendezvous(cta), cta.cluster->live_warps, now);
}

}  // namespace tmasim::nvidia
