// Colour, progress and Ctrl-C.
#pragma once

#include <chrono>
#include <exception>

#include "models/core/chip.h"

namespace tmasim::cli {

// Whether standard output is a terminal, and NO_COLOR is not set.
bool wants_colour();

struct Interrupted : std::exception {};

// While it lives, Ctrl-C makes update() throw Interrupted, so that files being written are cleaned up; a second one
// ends the process at once. A run that has lasted a second shows its progress, if standard error is a terminal.
class ProgressLine {
 public:
  ProgressLine();
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine();

  void update(const Progress& progress);
  void clear();
  static void throw_if_interrupted();

 private:
  std::chrono::steady_clock::time_point next_update_;
  bool shown_ = false;
};

}  // namespace tmasim::cli
