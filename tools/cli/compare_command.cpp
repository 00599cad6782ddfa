#include <fmt/core.h>

#include "sim/files.h"
#include "sim/replay/comparison.h"
#include "tools/cli/command.h"
#include "tools/cli/terminal.h"

namespace tmasim::cli {
namespace {

class CompareCommand final : public Command {
 public:
  std::vector<Option> options() override {
    return {{"recordings", &paths_, "FILE|FOLDER", "what exported programs printed; - is standard input", true},
            {"--config", &config_, "NAME|FILE", "a built-in machine (default h100) or a YAML file"},
            {"--set", &settings_, "KEY=VALUE", "override a config value"}};
  }

  int run() override {
    int count = 0;
    int failed = 0;
    for (const std::string& path : paths_) {
      for (const replay::Recording& recording : replay::read_recordings(path)) {
        ++count;
        failed += matches(recording) ? 0 : 1;
      }
    }
    if (count > 1) write_file("-", fmt::format("{} recordings, {} with different bytes or an error\n", count, failed));
    return failed > 0 ? kProgramError : kClean;
  }

 private:
  [[nodiscard]] bool matches(const replay::Recording& recording) const {
    RunRequest request = recording.request();
    if (!config_.empty()) request.config.name = config_;
    request.config.overrides = settings_;
    const replay::Comparison comparison = [&] {
      const ProgressLine progress(request);
      return replay::compare(recording, request);
    }();
    write_file("-", replay::render_comparison(recording, comparison));
    return comparison.bytes_match() && !comparison.report.has(Severity::kError);
  }

  std::vector<std::string> paths_;
  std::string config_;
  Settings settings_;
};

const Registration<CompareCommand> kRegistration{"compare", "Set recordings from a GPU beside their simulations",
                                                 "  tmasim compare gemm.json\n"
                                                 "  tmasim compare recordings/ --config h200"};

}  // namespace
}  // namespace tmasim::cli
