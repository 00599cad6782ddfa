// An Intel Xe GPU: cores that each run whole workgroups, and share L3 and DRAM.
#pragma once

#include "models/intel/device.h"
#include "models/xe/core_timing.h"

namespace tmasim::xe {

class Gpu : public intel::Device<CoreConfig> {
 public:
  [[nodiscard]] Outcome run(const Launch& launch) const override;
  [[nodiscard]] SharedBanks shared_banks() const override;
};

}  // namespace tmasim::xe
