#include "models/nvidia/matrix_unit.h"

namespace tmasim::nvidia {

void MatrixConfig::declare(const ParameterSection& keys) {
  keys.add("operations_per_cycle", &operations_per_cycle, "operations/cycle", "dense 16-bit operations of one SM",
           {1, 1e7});
  keys.add("operand_bytes_per_cycle", &operand_bytes_per_cycle, "bytes/cycle",
           "the rate at which wgmma reads shared memory", {1, 1e6});
  keys.cycles("latency", &latency, "from a wgmma's last cycle on the tensor cores until a wait for it ends");
  keys.add("queue_depth", &queue_depth, "instructions",
           "wgmmas that may wait for the tensor cores before their warp stalls", {0, 1e6});
}

MatrixUnit::Timing MatrixUnit::run(int quarter, const op::MatrixMultiply& multiply, Cycles now) {
  constexpr std::int64_t kRows = 64;
  // A multiply and an add for each 2 bytes of K. B is read again for each 64 rows.
  const auto operations = static_cast<double>(multiply.m * multiply.n * multiply.k_bytes);
  const std::int64_t passes = multiply.m / kRows;
  const auto operand_bytes =
      static_cast<double>(passes * (multiply.n + (multiply.a_in_shared ? kRows : 0)) * multiply.k_bytes);
  const Cycles duration =
      std::max(operations / config_.operations_per_cycle, operand_bytes / config_.operand_bytes_per_cycle);
  const Cycles end = cores_[quarter].book(now, duration);
  return {std::max(now, end - duration * (1 + config_.queue_depth)), end + config_.latency};
}

}  // namespace tmasim::nvidia
