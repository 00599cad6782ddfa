// The time that wgmma takes on an SM's four tensor cores. It computes nothing.
#pragma once

#include "models/core/operation.h"
#include "models/core/parameters.h"
#include "models/memory/resource.h"

namespace tmasim::nvidia {

struct MatrixConfig {
  double operations_per_cycle = 0;
  double operand_bytes_per_cycle = 0;
  Cycles latency = 0;
  double queue_depth = 0;

  void declare(const ParameterSection& keys);
};

class MatrixUnit {
 public:
  explicit MatrixUnit(const MatrixConfig& config) : config_(config) {}

  struct Timing {
    Cycles accepted;  // the warp may go on
    Cycles finished;
  };
  // One warp's quarter of the instruction.
  Timing run(int quarter, const op::MatrixMultiply& multiply, Cycles now);

  [[nodiscard]] double utilisation(Cycles elapsed) const { return highest_utilisation(cores_, elapsed); }

 private:
  const MatrixConfig& config_;
  std::array<Resource, 4> cores_;
};

}  // namespace tmasim::nvidia
