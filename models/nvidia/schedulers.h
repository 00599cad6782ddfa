// An SM's warp schedulers and their pipes, on which the arithmetic of compiled kernels takes its time.
// A run of instructions is placed whole: single instructions, register banks and the instruction cache are not
// modelled.
#pragma once

#include <vector>

#include "models/core/operation.h"
#include "models/core/parameters.h"
#include "models/memory/resource.h"

namespace tmasim::nvidia {

struct SchedulerConfig {
  std::int64_t count = 0;
  Cycles dependent_issue = 0;
  double unhidden_share = 0;
  std::array<Cycles, kPipes> pipe_cycles{};

  void declare(const ParameterSection& keys);
};

class Schedulers {
 public:
  explicit Schedulers(const SchedulerConfig& config) : config_(config), schedulers_(config.count) {}

  struct Timing {
    Cycles end;
    Cycles stall;  // lost to other warps
  };
  // `slot` numbers the warp among all that the SM has started.
  Timing run(int slot, const op::Compute& compute, Cycles now);

  // Of the busiest issue port or pipe.
  [[nodiscard]] double utilisation(Cycles elapsed) const;

 private:
  struct Scheduler {
    std::array<Resource, kPipes + 1> units;  // the pipes, then the issue port
    std::vector<Cycles> ends;                // of the runs that may be under way
  };

  const SchedulerConfig& config_;
  std::vector<Scheduler> schedulers_;
};

}  // namespace tmasim::nvidia
