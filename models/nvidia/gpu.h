// An NVIDIA GPU of the Hopper or Blackwell generation.
#pragma once

#include "models/core/chip.h"
#include "models/nvidia/gpu_config.h"

namespace tmasim::nvidia {

class Gpu final : public Chip {
 public:
  GpuConfig config;

  void declare(const ParameterSection& root) override { config.declare(root); }
  void validate() const override;
  [[nodiscard]] Outcome run(const Launch& launch) const override;
  [[nodiscard]] SharedBanks shared_banks() const override;
};

}  // namespace tmasim::nvidia
