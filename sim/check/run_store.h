// Holds the closed runs of all clusters in one global buffer, and the models that they share.
#pragma once

#include <deque>

#include "sim/check/run.h"

namespace tmasim::check {

class RunStore {
 public:
  // The result never moves.
  const ClosedRun& add(std::int32_t cluster, const Run& run);

  [[nodiscard]] const std::deque<ClosedRun>& runs() const { return runs_; }
  [[nodiscard]] Bytes footprint() const { return footprint_; }

 private:
  const Run& model_of(const Run& run);

  std::deque<ClosedRun> runs_;
  std::deque<Run> models_;
  std::vector<const Run*> recent_models_;  // by hash
  Bytes footprint_ = 0;
};

}  // namespace tmasim::check
