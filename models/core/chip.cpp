#include "models/core/chip.h"

#include <fmt/core.h>

namespace tmasim {

void StepCounter::check(Cycles now) {
  constexpr std::int64_t kStepsBetweenChecks = 1 << 15;
  if (progress.steps > limits_.max_steps) {
    throw Fault(rules::kStepBudget, fmt::format("the run passed its budget of {} steps here", limits_.max_steps),
                "if this loop does end, raise the budget with --max-steps");
  }
  if (now > kLongestRun)
    throw Fault(rules::kStepBudget,
                fmt::format("the run passed {:.0f} cycles here, which is the most that can be simulated", kLongestRun));
  next_check_ = std::min(progress.steps + kStepsBetweenChecks, limits_.max_steps);
  progress.cycles = now;
  if (limits_.on_progress) limits_.on_progress(progress);
}

Cycles checked_cycles(const op::Delay& delay) {
  constexpr std::int64_t kLongest = std::int64_t{1} << 40;
  if (delay.cycles >= 0 && delay.cycles <= kLongest) return static_cast<Cycles>(delay.cycles);
  throw Fault(rules::kIllegalOperand,
              fmt::format("the delay is {} cycles, but must be from 0 to {}", delay.cycles, kLongest));
}

}  // namespace tmasim
