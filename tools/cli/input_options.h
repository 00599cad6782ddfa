// The options that name an input and a machine, which several commands share.
#pragma once

#include "sim/run.h"
#include "tools/cli/command.h"

namespace tmasim::cli {

class InputOptions {
 public:
  std::vector<Option> options();
  [[nodiscard]] RunRequest request() const;
  // check_outputs(), against every file that the run reads.
  void check(const std::vector<std::string>& outputs, const Program& program, const Config& config) const;

 private:
  RunRequest request_;
  Settings settings_;
};

}  // namespace tmasim::cli
