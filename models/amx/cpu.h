// A CPU with AMX. Each hardware thread has a core to itself; the cores share L3 and DRAM.
#pragma once

#include "models/amx/core_timing.h"
#include "models/intel/device.h"

namespace tmasim::amx {

class Cpu : public intel::Device<CoreConfig> {
 public:
  [[nodiscard]] Outcome run(const Launch& launch) const override;
};

}  // namespace tmasim::amx
