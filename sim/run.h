// The library's entry point: from an input and a config to a result.
#pragma once

#include "sim/config/config.h"
#include "sim/final_buffers.h"
#include "sim/report/report.h"

namespace tmasim {

struct RunRequest {
  Input input;
  ConfigSource config{};
  std::set<std::string> observed{};  // buffers whose final bytes are wanted
  BufferContents contents{};
  bool check = true;  // run the hazard checker
  RunLimits limits{};
  // Called before each attempt at the run, to add observers or to refuse it. A run that finds that it needs bytes which
  // it skipped makes a second attempt.
  std::function<void(const Program&, const Config&, Observers&)> prepare{};

  // A dotted key, or clock_mhz, sets a config value; any other sets a trace's param.
  void set(std::string key, std::string value);
};

struct RunResult {
  Report report;
  Config config;
  Program program;
  // If the run completed, the observed buffers hold no unknown byte.
  std::unique_ptr<FinalBuffers> buffers;
};

// Picks the front end by the input's extension. Throws InputError.
Program load_program(const LoadRequest& request);

// Throws InputError for unusable input; what is wrong with the simulated program is in the report's findings.
// It uses a SystemC context of its own, so a process can make any number of runs, but only one at a time.
RunResult run(const RunRequest& request);

}  // namespace tmasim
