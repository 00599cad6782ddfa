#include "models/nvidia/schedulers.h"

namespace tmasim::nvidia {

void SchedulerConfig::declare(const ParameterSection& keys) {
  keys.add("count", &count, "count", "warp schedulers in an SM", {1, 64});
  keys.cycles("dependent_issue", &dependent_issue, "between an instruction and one that needs its result");
}

Schedulers::Timing Schedulers::run(int slot, const op::Compute& compute, Cycles now) {
  const Cycles alone = now + std::max<Cycles>(compute.instructions, compute.chain * config_.dependent_issue);
  const Cycles end = std::max(alone, ports_[slot % ports_.size()].book(now, compute.instructions));
  return {end, end - alone};
}

}  // namespace tmasim::nvidia
