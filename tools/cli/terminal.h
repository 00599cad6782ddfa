// Colour, progress and Ctrl-C.
#pragma once

#include "sim/run.h"

namespace tmasim::cli {

// Whether standard output is a terminal, and NO_COLOR is not set.
bool wants_colour();

// From now on, Ctrl-C, a kill or a hang-up removes the unfinished output and ends the process at once; and a closed
// pipe or a limit on a file's size is an error of the write, which is reported.
void handle_signals();

// While it lives, a run of that request which has lasted a second shows its progress, if standard error is a terminal.
class ProgressLine {
 public:
  explicit ProgressLine(RunRequest& request);
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine();
};

RunResult run_with_progress(RunRequest request);

}  // namespace tmasim::cli
