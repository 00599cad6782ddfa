#include "sim/check/warp_order.h"

namespace tmasim::check {
namespace {

// Both are more than a kernel can usefully leave pending.
constexpr Epoch kLaneCopyGroupsKept = 256;
constexpr Epoch kMatrixGroupsKept = 8;

template <class Item>
Item& ring_entry(std::vector<Item>& ring, Epoch group, Epoch length) {
  const std::size_t index = (group - 1) % length;
  if (index >= ring.size()) ring.resize(index + 1);
  return ring[index];
}

}  // namespace

WarpOrder::WarpOrder(const Kernel& kernel, std::int32_t first_cta)
    : kernel_(kernel),
      first_cta_(first_cta),
      warps_per_cta_(kernel.warps.size()),
      warps_(kernel.cluster_size * warps_per_cta_),
      ended_(kernel.cluster_size) {
  for (WarpState& state : warps_) {
    state.own.now.slot = new_slot();
    state.own.tick();
  }
}

void WarpOrder::fence(const Origin& origin, Fence fence) {
  WarpClock& own = warp(origin);
  LocalClock& clock = own.clock.local;
  for (const Echo& echo : echoes_[static_cast<std::size_t>(fence)]) clock.learn({echo.slot, clock.at(echo.source)});
  if (fence == Fence::kGlobal) own.clock.remote.fenced = own.clock.remote.seen;
  own.tick();
}

Stamp WarpOrder::bulk_source_stamp(const Origin& origin) {
  WarpState& state = state_of(origin);
  return {slot_of(state.bulk_sources), state.commits[index_of(GroupKind::kBulk)] + 1};
}

Stamp WarpOrder::bulk_write_stamp(const Origin& origin) {
  WarpState& state = state_of(origin);
  return {slot_of(state.bulk_writes), state.commits[index_of(GroupKind::kBulk)] + 1};
}

Stamp WarpOrder::lane_copy_stamp(const Origin& origin) {
  WarpState& state = state_of(origin);
  return {slot_of(state.lane_copies), state.lane_copy_epoch};
}

Stamp WarpOrder::multicast_stamp(const Origin& origin, std::int32_t barrier_offset, std::uint32_t ranks) {
  std::vector<Multicasts>& all = state_of(origin).multicasts;
  for (Multicasts& same : all) {
    if (same.barrier_offset == barrier_offset && same.ranks == ranks) return {same.latest.slot, ++same.latest.epoch};
  }
  return all.emplace_back(Multicasts{barrier_offset, ranks, {new_slot(), 1}}).latest;
}

Stamp WarpOrder::close_lane_copies(const Origin& origin) {
  const Stamp stamp = lane_copy_stamp(origin);
  ++state_of(origin).lane_copy_epoch;
  return stamp;
}

void WarpOrder::commit(const Origin& origin, GroupKind kind) {
  WarpState& state = state_of(origin);
  const Epoch group = ++state.commits[index_of(kind)];
  if (kind == GroupKind::kLaneCopy) {
    ring_entry(state.lane_copy_groups, group, kLaneCopyGroupsKept) = close_lane_copies(origin).epoch;
  } else if (kind == GroupKind::kMatrix) {
    state.own.release_into(ring_entry(in_warpgroup(origin).warpgroup->commits, group, kMatrixGroupsKept));
  }
}

void WarpOrder::wait(const Origin& origin, const op::GroupWait& wait) {
  WarpState& state = state_of(origin);
  const Epoch commits = state.commits[index_of(wait.kind)];
  if (wait.pending >= commits) return;
  const auto group = static_cast<Epoch>(commits - wait.pending);
  Clock& clock = state.own.clock;
  switch (wait.kind) {
    case GroupKind::kBulk:
      if (state.bulk_sources) clock.local.learn({*state.bulk_sources, group});
      if (state.bulk_writes && !wait.sources_only) clock.local.learn({*state.bulk_writes, group});
      break;
    case GroupKind::kLaneCopy:
      // Each commit closes an epoch, so a group's number is a lower bound on its epoch.
      clock.local.learn(
          {slot_of(state.lane_copies), wait.pending < kLaneCopyGroupsKept
                                           ? ring_entry(state.lane_copy_groups, group, kLaneCopyGroupsKept)
                                           : group});
      break;
    case GroupKind::kMatrix: {
      Warpgroup& warpgroup = *in_warpgroup(origin).warpgroup;
      clock.local.learn({state.matrices, group});
      if (wait.pending < kMatrixGroupsKept) clock.join(ring_entry(warpgroup.commits, group, kMatrixGroupsKept));
    }
  }
}

void WarpOrder::arrive(const Origin& origin, const event::Rendezvous& rendezvous) {
  warp(origin).release_into(meeting_of(rendezvous).gathering);
}

void WarpOrder::complete(const event::Rendezvous& rendezvous) {
  Meeting& meeting = meeting_of(rendezvous);
  if (rendezvous.id == event::Rendezvous::kCluster) {
    for (const Clock& clock : ended_) meeting.gathering.join(clock);
  } else if (rendezvous.whole) {
    meeting.gathering.join(ended(rendezvous.cta));
  }
  meeting.released = meeting.gathering;
  meeting.gathering.local.clear();
  meeting.gathering.remote = {};
  meeting.gathering.halves = {};
}

void WarpOrder::leave(const Origin& origin, const event::Rendezvous& rendezvous) {
  warp(origin).clock.join(meeting_of(rendezvous).released);
}

void WarpOrder::enter_warpgroup(const Origin& origin) {
  WarpState& state = state_of(origin);
  state.warpgroup = &warpgroups_[{origin.cta, kernel_.warps[origin.warp].warpgroup}];
  state.matrices = slot_of(state.warpgroup->slot);
}

WarpOrder::Meeting& WarpOrder::meeting_of(const event::Rendezvous& rendezvous) {
  const std::int32_t cta = rendezvous.id == event::Rendezvous::kCluster ? first_cta_ : rendezvous.cta;
  for (Meeting& meeting : meetings_) {
    if (meeting.cta == cta && meeting.id == rendezvous.id) return meeting;
  }
  return meetings_.emplace_back(Meeting{cta, rendezvous.id});
}

}  // namespace tmasim::check
