// Finds the long pipelines whose warps wait for loads while the memory system has room to spare.
#pragma once

#include "sim/check/finding_log.h"

namespace tmasim::check {

class DepthAdvice {
 public:
  explicit DepthAdvice(const Kernel& kernel) : kernel_(kernel), waits_(kernel.warps.size()) {}

  void cta_started(std::int32_t sm, Cycles time);
  void cta_ended(Cycles time) { cta_cycles_ += time; }
  void copy_finished(const event::CopyFinished& copy);
  void copy_issued(const event::CopyIssued& copy);
  // The wait's retirement comes next.
  void barrier_waited(const Origin& wait, BarrierId barrier) {
    const auto index = static_cast<std::size_t>(barrier.offset / kBarrierBytes);
    if (index < paid_by_copies_.size() && paid_by_copies_[index]) waits_[wait.warp].site = wait.site;
  }
  void retired(const event::Retired& retired);
  void finish(const Outcome& outcome, FindingLog& log) const;

 private:
  // Of one warp of every CTA.
  struct Waits {
    std::optional<SiteId> site;
    std::optional<Origin> first;
    std::int64_t count = 0;
    Cycles stall = 0;
  };

  const Kernel& kernel_;
  std::vector<Waits> waits_;
  std::vector<bool> paid_by_copies_;  // for each place that a barrier can have
  std::vector<bool> used_sms_;
  Cycles cta_cycles_ = 0;
  double byte_cycles_ = 0;
};

}  // namespace tmasim::check
