// An SM's warp schedulers, on which the arithmetic of compiled kernels takes its time.
#pragma once

#include <vector>

#include "models/core/operation.h"
#include "models/core/parameters.h"
#include "models/memory/resource.h"

namespace tmasim::nvidia {

struct SchedulerConfig {
  std::int64_t count = 0;
  Cycles dependent_issue = 0;

  void declare(const ParameterSection& keys);
};

class Schedulers {
 public:
  explicit Schedulers(const SchedulerConfig& config) : config_(config), ports_(config.count) {}

  struct Timing {
    Cycles end;
    Cycles stall;  // lost to other warps
  };
  // `slot` numbers the warp among all that the SM has started.
  Timing run(int slot, const op::Compute& compute, Cycles now);

  [[nodiscard]] double utilisation(Cycles elapsed) const { return highest_utilisation(ports_, elapsed); }

 private:
  const SchedulerConfig& config_;
  std::vector<Resource> ports_;
};

}  // namespace tmasim::nvidia
