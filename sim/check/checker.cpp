#include "sim/check/checker.h"

#include <ranges>

#include "sim/check/bank_advice.h"
#include "sim/check/depth_advice.h"
#include "sim/check/journal.h"
#include "sim/check/layout_traps.h"
#include "sim/check/row_advice.h"

namespace tmasim {

using check::Cluster;

namespace {

// Room for a few hundred events of each CTA.
std::size_t journal_bytes(const Kernel& kernel) {
  constexpr std::int64_t kMostCtasServed = 512;
  return std::min(kernel.ctas, kMostCtasServed) * 32 * kKiB;
}

auto packed(std::span<const SharedTile> tiles) {
  return tiles | std::views::transform([](const SharedTile& tile) { return check::PackedTile(tile); });
}

}  // namespace

struct Checker::Parts {
  Parts(const Program& program, const Chip& chip, FindingLog& findings)
      : log(findings),
        grid(*program.kernel, findings),
        banks(program, chip),
        depth(*program.kernel),
        journal(grid, journal_bytes(*program.kernel)) {}

  // Has check(cluster, origin, lists...) called later.
  template <class Check, class... Lists>
  void note(const Origin& origin, Check check, const Lists&... lists) {
    journal.add(
        origin.cta, [origin, check](Cluster& cluster, auto... kept) { check(cluster, origin, kept...); }, lists...);
  }
  // Flags in global memory are the only order between clusters. Their writes may be checked in any order, and so may
  // their reads, but not a mix of both.
  void before_flag(Space space, AccessKind kind) {
    if (space == Space::kGlobal && std::exchange(flags_noted, kind) != kind) journal.catch_up();
  }

  FindingLog& log;
  check::Grid grid;
  bool releasing = false;  // the operation in progress has released a flag
  AccessKind flags_noted = AccessKind::kWrite;
  check::BankAdvice banks;
  check::RowAdvice rows;
  check::DepthAdvice depth;
  check::Journal journal;
};

Checker::Checker(const Program& program, const Chip& chip, FindingLog& log)
    : parts_(std::make_unique<Parts>(program, chip, log)) {}
Checker::~Checker() = default;

void Checker::finish(const Outcome& outcome) {
  parts_->journal.finish();
  parts_->grid.finish();
  parts_->banks.finish(parts_->log);
  parts_->rows.finish(parts_->log);
  parts_->depth.finish(outcome, parts_->log);
}

void Checker::cta_started(std::int32_t, std::int32_t sm, Cycles time) { parts_->depth.cta_started(sm, time); }

void Checker::warp_ended(const Origin& origin, Cycles) {
  parts_->note(origin, [](Cluster& cluster, const Origin& exit) { cluster.order.end(exit); });
}

void Checker::cta_ended(const Origin& last_exit, Cycles time) {
  parts_->note(last_exit, [](Cluster& cluster, const Origin& exit) { cluster.cta_ended(exit); });
  parts_->depth.cta_ended(time);
}

void Checker::cluster_ended(std::int32_t first_cta) {
  parts_->journal.add(first_cta, [](Cluster& cluster) { cluster.close(); });
}

void Checker::retired(const event::Retired& retired) {
  parts_->releasing = false;
  parts_->depth.retired(retired);
}

void Checker::copy_issued(const event::CopyIssued& copy) {
  if (copy.direction != Direction::kPrefetch) {
    const check::Copy noted = parts_->grid.note(copy);
    std::array<SharedTile, 2> tiles;
    std::size_t count = 0;
    if (copy.source) tiles[count++] = *copy.source;
    if (copy.destination) tiles[count++] = *copy.destination;
    parts_->journal.add(
        copy.origin.cta, [noted](Cluster& cluster, auto... lists) { cluster.copy_issued(noted, lists...); },
        packed({tiles.data(), count}), copy.landings,
        copy.global.first(noted.archive != nullptr ? copy.global.size() : 0));
  }
  check::check_layout(parts_->grid.kernel, copy, parts_->log);
  parts_->rows.copy_issued(copy);
  parts_->depth.copy_issued(copy);
}

void Checker::copy_finished(const event::CopyFinished& copy) { parts_->depth.copy_finished(copy); }

[[gnu::flatten]] void Checker::shared_accessed(const event::SharedAccess& lanes) {
  parts_->journal.add(lanes.origin.cta,
                      [noted = parts_->grid.note(lanes)](Cluster& cluster) { cluster.shared_accessed(noted); });
  parts_->banks.accessed(lanes);
}

[[gnu::flatten]] void Checker::global_accessed(const event::GlobalAccess& lanes) {
  if (lanes.buffer.read_only) return;
  parts_->journal.add(lanes.origin.cta,
                      [noted = parts_->grid.note(lanes)](Cluster& cluster) { cluster.global_accessed(noted); });
}

[[gnu::flatten]] void Checker::matrix_issued(const Origin& origin, std::span<const SharedTile> operands) {
  parts_->note(
      origin, [](Cluster& cluster, const Origin& wgmma, auto tiles) { cluster.matrix_issued(wgmma, tiles); },
      packed(operands));
}

void Checker::group_committed(const Origin& origin, GroupKind kind) {
  parts_->note(origin, [kind](Cluster& cluster, const Origin& commit) { cluster.order.commit(commit, kind); });
}

void Checker::group_waited(const Origin& origin, const op::GroupWait& wait) {
  parts_->note(origin, [wait](Cluster& cluster, const Origin& waiter) { cluster.order.wait(waiter, wait); });
}

void Checker::barrier_initialised(const Origin& origin, BarrierId barrier) {
  parts_->note(origin, [barrier](Cluster& cluster, const Origin& init) {
    cluster.barrier(barrier).initialised(init, cluster.order.warp(init));
  });
}

[[gnu::flatten]] void Checker::barrier_updated(const event::BarrierUpdated& updated) {
  parts_->note(updated.origin,
               [barrier = updated.barrier, change = check::BarrierChange(updated.update)](
                   Cluster& cluster, const Origin& update) { cluster.barrier_updated(update, barrier, change); });
}

void Checker::phase_completed(const event::PhaseCompleted& phase) {
  parts_->journal.add(phase.cta,
                      [barrier = phase.barrier](Cluster& cluster) { cluster.barrier(barrier).phase_completed(); });
}

void Checker::barrier_waited(const Origin& origin, BarrierId barrier) {
  parts_->note(origin, [barrier](Cluster& cluster, const Origin& wait) {
    cluster.barrier(barrier).waited(wait, cluster.order.warp(wait));
  });
  parts_->depth.barrier_waited(origin, barrier);
}

void Checker::rendezvous_arrived(const Origin& origin, const event::Rendezvous& rendezvous) {
  parts_->note(origin, [rendezvous](Cluster& cluster, const Origin& warp) { cluster.order.arrive(warp, rendezvous); });
}

void Checker::rendezvous_completed(const event::Rendezvous& rendezvous) {
  parts_->journal.add(rendezvous.cta, [rendezvous](Cluster& cluster) { cluster.order.complete(rendezvous); });
}

void Checker::rendezvous_left(const Origin& origin, const event::Rendezvous& rendezvous) {
  parts_->note(origin, [rendezvous](Cluster& cluster, const Origin& warp) { cluster.order.leave(warp, rendezvous); });
}

void Checker::proxy_fenced(const Origin& origin, const op::ProxyFence& fence) {
  parts_->note(origin, [fence](Cluster& cluster, const Origin& warp) {
    if (fence.shared) cluster.order.fence(warp, check::Fence::kShared);
    if (fence.global) cluster.order.fence(warp, check::Fence::kGlobal);
  });
}

void Checker::memory_fenced(const Origin& origin) {
  parts_->note(origin,
               [](Cluster& cluster, const Origin& warp) { cluster.flag_order.fence(cluster.order.warp(warp)); });
}

void Checker::flag_written(const Origin& origin, Space space, std::int64_t address, bool releases) {
  const bool further_lane = std::exchange(parts_->releasing, releases);
  parts_->before_flag(space, AccessKind::kWrite);
  parts_->note(origin, [=](Cluster& cluster, const Origin& warp) {
    cluster.flag_order.write(cluster.order.warp(warp), cluster.flags(space), address, releases, further_lane);
  });
}

void Checker::flag_read(const Origin& origin, Space space, std::int64_t address, bool acquires) {
  parts_->before_flag(space, AccessKind::kRead);
  parts_->note(origin, [=](Cluster& cluster, const Origin& warp) {
    cluster.flag_order.read(cluster.order.warp(warp), cluster.flags(space), address, acquires);
  });
}

void Checker::map_edited(const Origin& origin, GlobalAddress address) {
  parts_->note(origin, [address](Cluster& cluster, const Origin& edit) { cluster.map_edited(edit, address); });
}

void Checker::map_released(const Origin& origin) {
  parts_->note(origin, [](Cluster& cluster, const Origin& warp) { cluster.order.fence(warp, check::Fence::kMap); });
}

void Checker::map_acquired(const Origin& origin, GlobalAddress address) {
  parts_->note(origin, [address](Cluster& cluster, const Origin& warp) { cluster.map_acquired(warp, address); });
}

}  // namespace tmasim
