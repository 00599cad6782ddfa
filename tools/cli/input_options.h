// The options that name an input and a machine, which several commands share.
#pragma once

#include "sim/run.h"
#include "tools/cli/command.h"

namespace tmasim::cli {

class InputOptions {
 public:
  std::vector<Option> options();
  [[nodiscard]] RunRequest request() const;

 private:
  RunRequest request_;
  Settings settings_;
};

// Throws InputError if an output would replace a file that the run reads, or another output.
void refuse_overwrites(const std::vector<std::string>& outputs, const Program& program, const Config& config);

}  // namespace tmasim::cli
