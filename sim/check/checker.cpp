#include "sim/check/checker.h"

#include "sim/check/bank_advice.h"
#include "sim/check/cluster.h"
#include "sim/check/depth_advice.h"
#include "sim/check/layout_traps.h"
#include "sim/check/row_advice.h"

namespace tmasim {

struct Checker::Parts {
  Parts(const Program& program, const Chip& chip, FindingLog& findings)
      : log(findings), grid(*program.kernel, findings), banks(program, chip), depth(*program.kernel) {}

  check::Cluster& cluster_of(std::int32_t cta) {
    Shortcut& shortcut = shortcut_of(cta);
    if (shortcut.cta != cta) shortcut = {cta, &find_cluster(cta)};
    return *shortcut.cluster;
  }

  void close_cluster(std::int32_t first_cta) {
    cluster_of(first_cta).close();
    resident.erase(static_cast<std::int32_t>(first_cta / grid.kernel.cluster_size));
    for (std::int32_t rank = 0; rank < grid.kernel.cluster_size; ++rank) shortcut_of(first_cta + rank) = {};
  }

  FindingLog& log;
  check::Grid grid;
  std::map<std::int32_t, check::Cluster> resident;
  bool releasing = false;  // the operation in progress has released a flag
  check::BankAdvice banks;
  check::RowAdvice rows;
  check::DepthAdvice depth;

 private:
  // Every event starts with this look-up.
  struct Shortcut {
    std::int32_t cta = Origin::kNoCta;
    check::Cluster* cluster = nullptr;
  };
  static constexpr std::size_t kShortcuts = 4096;

  [[gnu::noinline]] check::Cluster& find_cluster(std::int32_t cta) {
    const auto number = static_cast<std::int32_t>(cta / grid.kernel.cluster_size);
    return resident.try_emplace(number, grid, number).first->second;
  }
  Shortcut& shortcut_of(std::int32_t cta) { return shortcuts_[static_cast<std::size_t>(cta) % kShortcuts]; }

  std::array<Shortcut, kShortcuts> shortcuts_;
};

Checker::Checker(const Program& program, const Chip& chip, FindingLog& log)
    : parts_(std::make_unique<Parts>(program, chip, log)) {}
Checker::~Checker() = default;

void Checker::finish(const Outcome& outcome) {
  for (auto& [number, cluster] : parts_->resident) cluster.close();
  for (const auto& [buffer, archive] : parts_->grid.archives) archive.finish();
  parts_->banks.finish(parts_->log);
  parts_->rows.finish(parts_->log);
  parts_->depth.finish(outcome, parts_->log);
}

void Checker::cta_started(std::int32_t, std::int32_t sm, Cycles time) { parts_->depth.cta_started(sm, time); }

void Checker::warp_ended(const Origin& origin, Cycles) { parts_->cluster_of(origin.cta).order.end(origin); }

void Checker::cta_ended(const Origin& last_exit, Cycles time) {
  parts_->cluster_of(last_exit.cta).cta_ended(last_exit);
  parts_->depth.cta_ended(time);
}

void Checker::cluster_ended(std::int32_t first_cta) { parts_->close_cluster(first_cta); }

void Checker::retired(const event::Retired& retired) {
  parts_->releasing = false;
  parts_->depth.retired(retired);
}

void Checker::copy_issued(const event::CopyIssued& copy) {
  parts_->cluster_of(copy.origin.cta).copy_issued(copy);
  check::check_layout(parts_->grid.kernel, copy, parts_->log);
  parts_->rows.copy_issued(copy);
}

void Checker::copy_finished(const event::CopyFinished& copy) { parts_->depth.copy_finished(copy); }

void Checker::shared_accessed(const event::SharedAccess& lanes) {
  parts_->cluster_of(lanes.origin.cta).shared_accessed(lanes);
  parts_->banks.accessed(lanes);
}

void Checker::global_accessed(const event::GlobalAccess& lanes) {
  if (!lanes.buffer.read_only) parts_->cluster_of(lanes.origin.cta).global_accessed(lanes);
}

void Checker::matrix_issued(const Origin& origin, std::span<const SharedTile> operands) {
  parts_->cluster_of(origin.cta).matrix_issued(origin, operands);
}

void Checker::group_committed(const Origin& origin, GroupKind kind) {
  parts_->cluster_of(origin.cta).order.commit(origin, kind);
}

void Checker::group_waited(const Origin& origin, const op::GroupWait& wait) {
  parts_->cluster_of(origin.cta).order.wait(origin, wait);
}

void Checker::barrier_initialised(const Origin& origin, BarrierId barrier) {
  check::Cluster& cluster = parts_->cluster_of(origin.cta);
  cluster.barrier(barrier).initialised(origin, cluster.order.warp(origin));
}

void Checker::barrier_updated(const event::BarrierUpdated& updated) {
  parts_->cluster_of(updated.origin.cta).barrier_updated(updated);
}

void Checker::phase_completed(const event::PhaseCompleted& phase) {
  parts_->cluster_of(phase.cta).barrier(phase.barrier).phase_completed();
}

void Checker::barrier_waited(const Origin& origin, BarrierId barrier) {
  check::Cluster& cluster = parts_->cluster_of(origin.cta);
  if (cluster.barrier(barrier).waited(origin, cluster.order.warp(origin))) parts_->depth.load_awaited(origin);
}

void Checker::rendezvous_arrived(const Origin& origin, const event::Rendezvous& rendezvous) {
  parts_->cluster_of(origin.cta).order.arrive(origin, rendezvous);
}

void Checker::rendezvous_completed(const event::Rendezvous& rendezvous) {
  parts_->cluster_of(rendezvous.cta).order.complete(rendezvous);
}

void Checker::rendezvous_left(const Origin& origin, const event::Rendezvous& rendezvous) {
  parts_->cluster_of(origin.cta).order.leave(origin, rendezvous);
}

void Checker::proxy_fenced(const Origin& origin, const op::ProxyFence& fence) {
  check::WarpClock& warp = parts_->cluster_of(origin.cta).order.warp(origin);
  if (fence.shared) warp.fence(check::View::kSharedFenced);
  if (fence.global) warp.fence(check::View::kGlobalFenced);
}

void Checker::memory_fenced(const Origin& origin) { parts_->cluster_of(origin.cta).flag_user(origin).fence(); }

void Checker::flag_written(const Origin& origin, Space space, std::int64_t address, bool releases) {
  check::Cluster& cluster = parts_->cluster_of(origin.cta);
  cluster.flag_user(origin).write(cluster.flags(space), address, releases, std::exchange(parts_->releasing, releases));
}

void Checker::flag_read(const Origin& origin, Space space, std::int64_t address, bool acquires) {
  check::Cluster& cluster = parts_->cluster_of(origin.cta);
  cluster.flag_user(origin).read(cluster.flags(space), address, acquires);
}

void Checker::map_edited(const Origin& origin, GlobalAddress address) {
  parts_->grid.maps.edited(parts_->cluster_of(origin.cta).actor(origin), address);
}

void Checker::map_released(const Origin& origin) {
  parts_->cluster_of(origin.cta).order.warp(origin).fence(check::View::kMapReleased);
}

void Checker::map_acquired(const Origin& origin, GlobalAddress address) {
  parts_->grid.maps.acquired(parts_->cluster_of(origin.cta).actor(origin), address);
}

}  // namespace tmasim
