// A recording beside a simulation of its trace.
#pragma once

#include "sim/replay/recording.h"

namespace tmasim::replay {

struct Comparison {
  struct Row {
    std::string name;
    std::int64_t recorded = 0;
    std::int64_t simulated = 0;
  };

  Report report;
  // Both are empty if the simulation did not finish.
  std::vector<Row> cycles;  // the whole run's, then each region's
  std::vector<Row> checksums;

  [[nodiscard]] bool bytes_match() const;
};

// `request` is the recording's, with any config. Throws InputError.
Comparison compare(const Recording& recording, const RunRequest& request);

std::string render_comparison(const Recording& recording, const Comparison& comparison);

}  // namespace tmasim::replay
