#include "models/nvidia/schedulers.h"

namespace tmasim::nvidia {

void SchedulerConfig::declare(const ParameterSection& keys) {
  keys.add("count", &count, "count", "warp schedulers in an SM", {1, 64});
  keys.cycles("dependent_issue", &dependent_issue, "between an instruction and one that needs its result");
  keys.add("unhidden_share", &unhidden_share, "share",
           "of a run's latency or its issue time, whichever is less, that the other does not hide", {0, 1});
  const ParameterSection pipes = keys.section("pipes");
  const auto pipe = [&](std::string_view key, Pipe which, std::string_view meaning) {
    pipes.cycles(key, &pipe_cycles[static_cast<std::size_t>(which)], meaning);
  };
  pipe("integer", Pipe::kInteger, "a warp's integer, logic, comparison or packing instruction");
  pipe("float", Pipe::kFloat, "a warp's 16- or 32-bit float instruction");
  pipe("double", Pipe::kDouble, "a warp's 64-bit float instruction");
  pipe("special", Pipe::kSpecial, "a warp's reciprocal, root, exponential or the like");
  pipe("convert", Pipe::kConvert, "a warp's slow conversion or bit count");
  pipe("shuffle", Pipe::kShuffle, "a warp's shuffle, while the other schedulers shuffle too");
  pipe("tensor", Pipe::kTensor, "512 products of 16-bit numbers through mma.sync");
}

// A scheduler takes turns among its warps, so a short run is slowed by its rivals but does not queue behind them.
Schedulers::Timing Schedulers::run(int slot, const op::Compute& compute, Cycles now) {
  Scheduler& scheduler = schedulers_[slot % schedulers_.size()];
  std::erase_if(scheduler.ends, [&](Cycles end) { return end <= now; });
  const auto sharers = static_cast<double>(scheduler.ends.size() + 1);
  Cycles busiest = 0;
  Cycles served = now;
  for (std::size_t unit = 0; unit <= kPipes; ++unit) {
    const Cycles demand = unit == kPipes ? compute.instructions : compute.by_pipe[unit] * config_.pipe_cycles[unit];
    if (demand == 0) continue;
    busiest = std::max(busiest, demand);
    served = std::max(served, std::min(scheduler.units[unit].book(now, demand), now + demand * sharers));
  }
  const Cycles latency = compute.chain * config_.dependent_issue;
  const Cycles alone = now + std::max(busiest, latency) + config_.unhidden_share * std::min(busiest, latency);
  const Cycles end = std::max(alone, served);
  scheduler.ends.push_back(end);
  return {end, end - alone};
}

double Schedulers::utilisation(Cycles elapsed) const {
  double highest = 0;
  for (const Scheduler& scheduler : schedulers_)
    highest = std::max(highest, highest_utilisation(scheduler.units, elapsed));
  return highest;
}

}  // namespace tmasim::nvidia
