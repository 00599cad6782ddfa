// An Intel Xe GPU: cores that each run whole workgroups, and share L3 and DRAM.
#pragma once

#include "models/intel/processor.h"
#include "models/xe/core_timing.h"

namespace tmasim::xe {

class Gpu : public Chip {
 public:
  void declare(const ParameterSection& root) override;
  void validate() const override;
  [[nodiscard]] Outcome run(const Launch& launch) const override;

  std::int64_t cores = 0;
  intel::ThreadCosts thread;
  CoreConfig core;
  intel::LastLevelConfig last_level;
};

}  // namespace tmasim::xe
