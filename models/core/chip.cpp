#include "models/core/chip.h"

#include <fmt/core.h>

namespace tmasim {

void StepCounter::check(Cycles now) {
  constexpr std::int64_t kStepsBetweenChecks = 1 << 15;
  if (progress.steps > limits_.max_steps) {
    throw Fault(rules::kStepBudget, fmt::format("the run passed its budget of {} steps here", limits_.max_steps),
                "if this loop does end, raise the budget with --max-steps");
  }
  next_check_ = std::min(progress.steps + kStepsBetweenChecks, limits_.max_steps);
  progress.cycles = now;
  if (limits_.on_progress) limits_.on_progress(progress);
}

}  // namespace tmasim
