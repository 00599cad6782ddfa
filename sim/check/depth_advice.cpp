#include "sim/check/depth_advice.h"

#include <cmath>
#include <fmt/core.h>

#include "sim/check/rules.h"

namespace tmasim::check {
namespace {

// A small grid or a short loop is a test, or is bound by latency whatever its depth.
constexpr std::int64_t kLargeGrid = 64;
constexpr std::int64_t kLongLoop = 16;
constexpr double kLeastShareStalled = 0.5;
constexpr double kMostUtilisation = 0.6;

void mark(std::vector<bool>& marks, std::size_t index) {
  if (index >= marks.size()) marks.resize(index + 1);
  marks[index] = true;
}

}  // namespace

void DepthAdvice::cta_started(std::int32_t sm, Cycles time) {
  mark(used_sms_, sm);
  cta_cycles_ -= time;
}

void DepthAdvice::copy_issued(const event::CopyIssued& copy) {
  if (!copy.landings.empty()) mark(paid_by_copies_, copy.landings[0].barrier.offset / kBarrierBytes);
}

void DepthAdvice::copy_finished(const event::CopyFinished& copy) {
  if (copy.direction == Direction::kLoad)
    byte_cycles_ += static_cast<double>(copy.bytes) * (copy.finished - copy.issued);
}

void DepthAdvice::retired(const event::Retired& retired) {
  if (retired.reason != StallReason::kMbarrier) return;
  Waits& waits = waits_[retired.origin.warp];
  if (waits.site != retired.origin.site) return;
  if (waits.count++ == 0) waits.first = retired.origin;
  waits.stall += retired.stall;
}

void DepthAdvice::finish(const Outcome& outcome, FindingLog& log) const {
  if (!outcome.completed || kernel_.ctas < kLargeGrid || byte_cycles_ == 0) return;
  const Waits& longest = *std::ranges::max_element(waits_, {}, &Waits::stall);
  const double stalled = longest.stall / cta_cycles_;
  if (longest.count < kLongLoop * kernel_.ctas || stalled < kLeastShareStalled) return;
  const auto busiest = std::ranges::max_element(outcome.resources, {}, &ResourceUse::utilisation);
  if (busiest == outcome.resources.end() || busiest->utilisation > kMostUtilisation) return;

  // By Little's law, the rate grows with the bytes in flight, until a resource or the warp's own work limits it.
  const double gain = 1 / std::max(busiest->utilisation, 1 - stalled);
  const double in_flight = byte_cycles_ / outcome.cycles / static_cast<double>(std::ranges::count(used_sms_, true));
  log.add(
      {&rules::kFewBytesInFlight,
       fmt::format("this warp waits for loads {:.0f}% of the time, with only {:.0f} bytes in flight on an average SM; "
                   "the busiest resource, {}, is {:.0f}% used",
                   100 * stalled, in_flight, busiest->name, 100 * busiest->utilisation),
       fmt::format("add stages or enlarge the boxes: about {} bytes in flight would make it up to {:.1f} times as fast",
                   round_up(std::llround(in_flight * gain), kKiB), gain),
       {{*longest.first}}},
      longest.count);
}

}  // namespace tmasim::check
