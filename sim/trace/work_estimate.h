// Estimates the scalar instructions that a compiler would make of a trace's expressions: it hoists what does not change
// in the innermost loop, and computes a repeated expression once a turn.
#pragma once

#include <unordered_set>
#include <utility>

#include "models/core/operation.h"
#include "sim/trace/nodes.h"

namespace tmasim::trace {

class WorkEstimate {
 public:
  explicit WorkEstimate(const NodePool& nodes) : nodes_(nodes) {}

  void enter_loop() { counted_.emplace_back(); }
  void leave_loop() { counted_.pop_back(); }
  void add(NodeId id);
  // What was added since the last call.
  ScalarWork take() { return std::exchange(work_, {}); }

 private:
  const NodePool& nodes_;
  std::vector<std::unordered_set<NodeId>> counted_;  // for each open loop
  ScalarWork work_;
};

}  // namespace tmasim::trace
