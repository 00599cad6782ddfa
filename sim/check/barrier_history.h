// One mbarrier as a carrier of order, and the rules that make its phases mean the same under every timing.
#pragma once

#include "sim/check/barrier_report.h"
#include "sim/check/warp_order.h"

namespace tmasim::check {

// What an op::BarrierUpdate does, as far as order goes.
struct BarrierChange {
  explicit BarrierChange(const op::BarrierUpdate& update)
      : expect_bytes(static_cast<std::int32_t>(update.expect_bytes.value_or(0))),
        complete_bytes(static_cast<std::int32_t>(update.complete_bytes.value_or(0))),
        expects(update.expect_bytes),
        completes(update.complete_bytes),
        arrives(update.arrivals),
        after_lane_copies(update.after_lane_copies) {}

  // Copies of std::optional would stall on the bytes that have just been stored.
  std::int32_t expect_bytes;
  std::int32_t complete_bytes;
  bool expects;
  bool completes;
  bool arrives;
  bool after_lane_copies;
};

class BarrierHistory {
 public:
  BarrierHistory(const Kernel& kernel, FindingLog& log, BarrierId id, Slot slot)
      : id_(id), slot_(slot), report_(kernel, log, id) {}

  [[nodiscard]] BarrierId id() const { return id_; }

  void initialised(const Origin& origin, const WarpClock& warp);
  void updated(const Origin& origin, WarpClock& warp, const BarrierChange& change);
  // Returns the stamp of the copy, which hands on what the warp knows. The caller ends the warp's epoch.
  Stamp copy_aimed(const Origin& origin, const WarpClock& warp, Bytes bytes);
  // The current phase also waits for the work with this stamp.
  void holds_for(Stamp stamp);
  void phase_completed();
  void waited(const Origin& origin, WarpClock& warp);
  void overwritten(const Origin& write) { overwriter_ = std::make_unique<Origin>(write); }
  void cta_ended();

 private:
  struct Phase {
    bool asynchronous = false;  // its arrivals alone do not complete it
    bool blamed = false;        // one finding is enough for all that joins it too early
    Few<Step, 2> arrivals;
    ByteAccount bytes;
  };
  struct Waiter : Step {
    bool repeated = false;  // its warp had passed on this phase before
  };
  // An expect_tx that no arrival is known to follow.
  struct LooseExpectation : Step {
    Bytes bytes = 0;
    Bytes cover = 0;  // expected earlier, and payable only by copies that follow it
  };
  struct Suspicion {
    Origin origin;
    Origin rival;
    Epoch phase;
  };

  // `age` 0 is the current phase.
  Phase& phase(Epoch age) { return phases_[(completed_ - age) % phases_.size()]; }
  [[nodiscard]] Epoch current_number() const { return completed_ - first_phase_; }
  // A statement that the phase of that age may still be waiting for, as far as `clock` knows; null if it is complete.
  const Origin* unfinished_part(Epoch age, const LocalClock& clock) {
    return current_number() < age || clock.knows({slot_, completed_ - age + 1}) ? nullptr
                                                                                : unknown_part(phase(age), clock);
  }
  static const Origin* unknown_part(const Phase& old, const LocalClock& clock);
  const Origin* blame_previous_phase(const LocalClock& clock);
  void note_stale_wait();
  void require_initialised(const Origin& origin, const LocalClock& clock) const;
  void expect(const Step& step, const LocalClock& clock, Bytes bytes, bool arrives);
  void deliver(const Origin& origin, const LocalClock& clock, Bytes bytes);
  void arrive(const Step& step, const LocalClock& clock);

  // What a correct program never needs is kept out of line, for the sake of the host's cache.
  BarrierId id_;
  Slot slot_;
  Epoch completed_ = 0;                 // phases, over all initialisations
  Epoch first_phase_ = 0;               // `completed_` at the last initialisation
  std::unique_ptr<Origin> overwriter_;  // since then
  std::unique_ptr<Suspicion> early_;    // an arrival that is a mistake only once something waits
  std::unique_ptr<Suspicion> stale_;    // a repeated wait, after which copies paid a phase that nothing has waited for
  std::vector<LooseExpectation> loose_;
  Few<Step> initialisations_;
  Few<Waiter, 4> waiters_;  // that passed on the latest completed phase
  Clock released_;
  Clock gathering_;
  std::array<Phase, 3> phases_;
  BarrierReport report_;
};

}  // namespace tmasim::check
