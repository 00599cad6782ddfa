#include "sim/trace/work_estimate.h"

namespace tmasim::trace {

void WorkEstimate::add(NodeId id) {
  using enum Operator;
  const Node& node = nodes_[id];
  if (counted_.empty() || node.operand_count() == 0 || node.loop_depth < counted_.size() ||
      !counted_.back().insert(id).second)
    return;
  for (int index = 0; index < node.operand_count(); ++index) add(node.parts[index]);

  if (node.op == kBarrierIndex) return;
  ++work_.operators;
  if (node.op != kDivide && node.op != kRemainder && node.op != kCeilDivide) return;
  const Node& divisor = nodes_[node.parts[1]];
  if (divisor.op != kConstant || !std::has_single_bit(static_cast<std::uint64_t>(divisor.value))) ++work_.divisions;
}

}  // namespace tmasim::trace
