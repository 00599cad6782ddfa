#include "sim/check/barrier_history.h"

namespace tmasim::check {

const Origin* BarrierHistory::unknown_part(const Phase& old, const LocalClock& clock) {
  if (const Step* arrival = first_unknown(old.arrivals, clock)) return &arrival->origin;
  if (!old.asynchronous || old.arrivals.empty()) return nullptr;
  return old.bytes.delivered > 0 ? &old.bytes.last_copy : &old.arrivals.back().origin;
}

const Origin* BarrierHistory::blame_previous_phase(const LocalClock& clock) {
  const Origin* rival = unfinished_part(1, clock);
  return rival == nullptr || std::exchange(phase(0).blamed, true) ? nullptr : rival;
}

void BarrierHistory::require_initialised(const Origin& origin, const LocalClock& clock) const {
  if (overwriter_) report_.overwritten(origin, *overwriter_);
  if (const Step* init = first_unknown(initialisations_, clock)) report_.unordered_init(origin, init->origin);
}

void BarrierHistory::initialised(const Origin& origin, const WarpClock& warp) {
  const LocalClock& clock = warp.clock.local;
  const Step* use = first_unknown(waiters_, clock);
  if (use == nullptr) use = first_unknown(phase(0).arrivals, clock);
  if (const Origin* rival = use != nullptr ? &use->origin : unfinished_part(1, clock))
    report_.unordered_init(*rival, origin);
  keep_newest(initialisations_, {origin, warp.now});
  first_phase_ = completed_;
  overwriter_.reset();
  phase(0) = {};
  waiters_.clear();
  loose_.clear();
  early_.reset();
  stale_.reset();
}

void BarrierHistory::updated(const Origin& origin, WarpClock& warp, const BarrierChange& change) {
  const LocalClock& clock = warp.clock.local;
  const Step step{origin, warp.now};
  require_initialised(origin, clock);
  if (change.expects) expect(step, clock, change.expect_bytes, change.arrives);
  if (change.completes) deliver(origin, clock, change.complete_bytes);
  if (change.arrives) arrive(step, clock);
  if (change.arrives || change.completes) warp.release_into(gathering_);
}

void BarrierHistory::expect(const Step& step, const LocalClock& clock, Bytes bytes, bool arrives) {
  ByteAccount& account = phase(0).bytes;
  if (!arrives && bytes > 0) {
    if (const Origin* rival = blame_previous_phase(clock)) {
      report_.late_expectation(step.origin, *rival, current_number() - 1, bytes, phase(1).bytes.expected);
    }
    keep_newest(loose_, {step, bytes, account.expected - account.delivered});
  }
  account.expected += bytes;
  account.last_expectation = step.origin;
}

void BarrierHistory::deliver(const Origin& origin, const LocalClock& clock, Bytes bytes) {
  if (const Origin* rival = blame_previous_phase(clock)) {
    ByteAccount previous = phase(1).bytes;
    if (previous.expected == 0) previous.last_expectation = *rival;
    previous.delivered += bytes;
    previous.last_copy = origin;
    report_.uncounted_copy(previous, current_number() - 1);
  }
  for (LooseExpectation& loose : loose_) loose.cover -= clock.knows(loose.stamp) ? 0 : bytes;
  Phase& current = phase(0);
  current.asynchronous = true;
  current.bytes.delivered += bytes;
  current.bytes.last_copy = origin;
}

void BarrierHistory::arrive(const Step& step, const LocalClock& clock) {
  if (const Origin* rival = blame_previous_phase(clock)) {
    if (phase(1).asynchronous || !waiters_.empty()) {
      report_.wrong_phase(step.origin, *rival, current_number());
    } else {
      early_ = std::make_unique<Suspicion>(Suspicion{step.origin, *rival, current_number()});
    }
  }
  if (!loose_.empty()) std::erase_if(loose_, [&](const LooseExpectation& loose) { return clock.knows(loose.stamp); });
  keep_newest(phase(0).arrivals, step);
}

Stamp BarrierHistory::copy_aimed(const Origin& origin, const WarpClock& warp, Bytes bytes) {
  require_initialised(origin, warp.clock.local);
  deliver(origin, warp.clock.local, bytes);
  gathering_.join(warp.clock);
  // It may land in a later phase only if this one leaves it uncounted, which is reported.
  return {slot_, completed_ + 1};
}

void BarrierHistory::holds_for(Stamp stamp) {
  gathering_.local.learn(stamp);
  phase(0).asynchronous = true;
}

void BarrierHistory::phase_completed() {
  Phase& current = phase(0);
  if (!current.arrivals.empty()) {
    const Origin& closer = current.arrivals.back().origin;
    if (current.bytes.delivered > current.bytes.expected) {
      if (current.bytes.expected == 0) current.bytes.last_expectation = closer;
      report_.uncounted_copy(current.bytes, current_number());
    }
    for (const LooseExpectation& loose : loose_) {
      if (loose.cover > 0) continue;
      report_.late_expectation(loose.origin, closer, current_number(), loose.bytes,
                               current.bytes.expected - loose.bytes);
    }
    for (const Waiter& waiter : waiters_) {
      if (!gathering_.local.knows(waiter.stamp))
        report_.lapped(waiter.origin, closer, current_number(), waiter.repeated);
    }
  }
  note_stale_wait();
  waiters_.clear();
  loose_.clear();
  gathering_.local.learn({slot_, ++completed_});
  released_ = gathering_;
  Phase& next = phase(0);
  next.arrivals.clear();
  next.asynchronous = next.blamed = false;
  next.bytes.expected = next.bytes.delivered = 0;
}

void BarrierHistory::waited(const Origin& origin, WarpClock& warp) {
  const LocalClock& clock = warp.clock.local;
  require_initialised(origin, clock);
  if (const Origin* rival = unfinished_part(2, clock)) report_.stale_parity(origin, *rival, current_number() - 1);
  if (early_) report_.wrong_phase(early_->origin, early_->rival, early_->phase);
  early_.reset();
  stale_.reset();
  if (Waiter* waiter = keep_newest(waiters_, {{origin, warp.now}})) waiter->repeated = true;
  if (current_number() > 0) warp.clock.join(released_);
}

void BarrierHistory::note_stale_wait() {
  const auto waiter = std::ranges::find(waiters_, true, &Waiter::repeated);
  if (waiter != waiters_.end() && phase(0).bytes.delivered > 0)
    stale_ = std::make_unique<Suspicion>(Suspicion{waiter->origin, phase(0).bytes.last_copy, current_number()});
}

// The copy that nothing waited for is an error of its own. This names its likely cause.
void BarrierHistory::cta_ended() {
  note_stale_wait();
  if (stale_) report_.lapped(stale_->origin, stale_->rival, stale_->phase, true);
}

}  // namespace tmasim::check
