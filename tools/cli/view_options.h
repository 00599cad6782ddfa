// The options that ask for pictures of a run.
#pragma once

#include "sim/views/views.h"
#include "tools/cli/command.h"

namespace tmasim::cli {

class ViewOptions {
 public:
  std::vector<Option> options();
  // Empty for a view that is not wanted.
  [[nodiscard]] std::vector<std::string> paths() const { return {paths_.begin(), paths_.end()}; }
  // Records nothing unless a view is wanted.
  void attach(RunRequest& request);
  void write(const RunResult& result);

 private:
  std::array<std::string, views::kViews.size()> paths_;
  std::vector<std::string> ctas_;
  views::RecordingLimits limits_;
  std::optional<views::Recording> recording_;
};

}  // namespace tmasim::cli
