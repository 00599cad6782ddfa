// Finds hazards from happens-before, legal traps and slow accesses, by watching a machine's events.
#pragma once

#include <memory>

#include "sim/check/finding_log.h"

namespace tmasim {

class Checker : public Observer {
 public:
  Checker(const Program& program, const Chip& chip, FindingLog& log);
  ~Checker() override;

  // Reports what only the whole run shows.
  void finish(const Outcome& outcome);

  void cta_started(std::int32_t cta, std::int32_t sm, Cycles time) override;
  void warp_ended(const Origin& origin, Cycles) override;
  void cta_ended(const Origin& last_exit, Cycles time) override;
  void cluster_ended(std::int32_t first_cta) override;
  void retired(const event::Retired& retired) override;
  void copy_issued(const event::CopyIssued& copy) override;
  void copy_finished(const event::CopyFinished& copy) override;
  void shared_accessed(const event::SharedAccess& lanes) override;
  void global_accessed(const event::GlobalAccess& lanes) override;
  void matrix_issued(const Origin& origin, std::span<const SharedTile> operands) override;
  void group_committed(const Origin& origin, GroupKind kind) override;
  void group_waited(const Origin& origin, const op::GroupWait& wait) override;
  void barrier_initialised(const Origin& origin, BarrierId barrier) override;
  void barrier_updated(const event::BarrierUpdated& updated) override;
  void phase_completed(const event::PhaseCompleted& phase) override;
  void barrier_waited(const Origin& origin, BarrierId barrier) override;
  void rendezvous_arrived(const Origin& origin, const event::Rendezvous& rendezvous) override;
  void rendezvous_completed(const event::Rendezvous& rendezvous) override;
  void rendezvous_left(const Origin& origin, const event::Rendezvous& rendezvous) override;
  void proxy_fenced(const Origin& origin, const op::ProxyFence& fence) override;
  void memory_fenced(const Origin& origin) override;
  void flag_written(const Origin& origin, Space space, std::int64_t address, bool releases) override;
  void flag_read(const Origin& origin, Space space, std::int64_t address, bool acquires) override;
  void map_edited(const Origin& origin, GlobalAddress address) override;
  void map_released(const Origin& origin) override;
  void map_acquired(const Origin& origin, GlobalAddress address) override;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace tmasim
