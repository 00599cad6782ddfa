// What each warp of a cluster knows, and how barriers, fences and commit groups add to it.
#pragma once

#include <map>
#include <optional>

#include "models/core/kernel.h"
#include "models/core/observer.h"
#include "sim/check/access.h"

namespace tmasim::check {

// A warp's epoch ends whenever it hands on what it knows, so that what it does next is not handed on too.
struct WarpClock {
  Stamp now;
  Clock clock;

  void tick() {
    ++now.epoch;
    clock.local.learn(now);
  }
  void release_into(Clock& target) {
    target.join(clock);
    tick();
  }
};

// fence.proxy.async for either memory, and fence.proxy.tensormap.release.
enum class Fence : std::uint8_t { kShared, kGlobal, kMap };

class WarpOrder {
 public:
  WarpOrder(const Kernel& kernel, std::int32_t first_cta);

  Slot new_slot() { return slots_++; }
  WarpClock& warp(const Origin& origin) { return state_of(origin).own; }

  // The echo of the warp's own slot, and that of its cp.async copies in shared memory.
  Slot echo(const Origin& origin, Fence fence) {
    WarpState& state = state_of(origin);
    return echo_of(state.own.now.slot, fence, state.echoes[static_cast<std::size_t>(fence)]);
  }
  Slot lane_copy_echo(const Origin& origin) {
    return echo_of(lane_copy_stamp(origin).slot, Fence::kShared, state_of(origin).lane_copy_echo);
  }
  void fence(const Origin& origin, Fence fence);

  // The stamps of asynchronous work that the warp issues now.
  Stamp bulk_source_stamp(const Origin& origin);
  Stamp bulk_write_stamp(const Origin& origin);
  Stamp lane_copy_stamp(const Origin& origin);
  Stamp matrix_stamp(const Origin& origin) {
    const WarpState& state = in_warpgroup(origin);
    return {state.matrices, state.commits[index_of(GroupKind::kMatrix)] + 1};
  }
  // The read behind a multicast, which any of its barriers shows to be over.
  Stamp multicast_stamp(const Origin& origin, std::int32_t barrier_offset, std::uint32_t ranks);
  // The stamp of the warp's cp.async copies so far; later ones get a later stamp.
  Stamp close_lane_copies(const Origin& origin);

  void commit(const Origin& origin, GroupKind kind);
  void wait(const Origin& origin, const op::GroupWait& wait);

  void arrive(const Origin& origin, const event::Rendezvous& rendezvous);
  void complete(const event::Rendezvous& rendezvous);
  void leave(const Origin& origin, const event::Rendezvous& rendezvous);

  void end(const Origin& origin) { ended_[origin.cta - first_cta_].join(warp(origin).clock); }
  // What the CTA's ended warps knew.
  [[nodiscard]] const Clock& ended(std::int32_t cta) const { return ended_[cta - first_cta_]; }

 private:
  // Slots are given out on first use, which keeps clocks short.
  using LazySlot = std::optional<Slot>;

  static constexpr std::size_t kFences = 3;

  struct Echo {
    Slot source;
    Slot slot;
  };
  struct Warpgroup;
  // The copies of one warp to the same barriers.
  struct Multicasts {
    std::int32_t barrier_offset;
    std::uint32_t ranks;
    Stamp latest;
  };
  // What most events need comes first.
  struct WarpState {
    std::array<Epoch, kGroupKinds> commits{};
    Slot matrices = 0;  // its warpgroup's, once it has one
    Warpgroup* warpgroup = nullptr;
    std::array<LazySlot, kFences> echoes;
    WarpClock own;
    LazySlot bulk_sources;
    LazySlot bulk_writes;
    LazySlot lane_copies;
    LazySlot lane_copy_echo;
    Epoch lane_copy_epoch = 1;
    std::vector<Epoch> lane_copy_groups;  // a ring of the epochs that the latest commits closed
    std::vector<Multicasts> multicasts;
  };
  struct Warpgroup {
    LazySlot slot;
    std::vector<Clock> commits;  // a ring of what its four warps knew at the latest commits
  };
  struct Meeting {
    std::int32_t cta;
    std::int32_t id;
    Clock gathering{};
    Clock released{};
  };

  WarpState& state_of(const Origin& origin) { return warps_[(origin.cta - first_cta_) * warps_per_cta_ + origin.warp]; }
  WarpState& in_warpgroup(const Origin& origin) {
    WarpState& state = state_of(origin);
    if (state.warpgroup == nullptr) enter_warpgroup(origin);
    return state;
  }
  void enter_warpgroup(const Origin& origin);
  static constexpr std::size_t index_of(GroupKind kind) { return static_cast<std::size_t>(kind); }
  Meeting& meeting_of(const event::Rendezvous& rendezvous);
  Slot slot_of(LazySlot& slot) { return slot ? *slot : *(slot = new_slot()); }

  Slot echo_of(Slot source, Fence fence, LazySlot& echo) {
    if (!echo) echoes_[static_cast<std::size_t>(fence)].push_back({source, slot_of(echo)});
    return *echo;
  }

  const Kernel& kernel_;
  std::int32_t first_cta_;
  Slot slots_ = 0;
  std::size_t warps_per_cta_;
  std::vector<WarpState> warps_;
  std::array<Few<Echo, 4>, kFences> echoes_;
  Few<Clock> ended_;
  std::map<std::pair<std::int32_t, int>, Warpgroup> warpgroups_;  // by CTA and number
  Few<Meeting> meetings_;
};

}  // namespace tmasim::check
