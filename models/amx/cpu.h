// A CPU with AMX. Each hardware thread has a core to itself; the cores share L3 and DRAM.
#pragma once

#include "models/amx/core_timing.h"

namespace tmasim::amx {

class Cpu : public Chip {
 public:
  void declare(const ParameterSection& root) override;
  void validate() const override;
  [[nodiscard]] Outcome run(const Launch& launch) const override;

  std::int64_t cores = 0;
  intel::ThreadCosts thread;
  CoreConfig core;
  intel::LastLevelConfig last_level;
};

}  // namespace tmasim::amx
