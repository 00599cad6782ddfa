// Sweeps are written once, in the Python package. This command parses the options and becomes that program.
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fmt/core.h>
#include <unistd.h>

#include "tools/cli/command.h"

#ifndef TMASIM_DEFAULT_PYTHON
#define TMASIM_DEFAULT_PYTHON "python3"
#endif

namespace tmasim::cli {
namespace {

// Looks first for the package that was built or installed with this program, and never in the current folder.
constexpr const char* kStart = R"python(
import sys
program, *arguments = sys.argv[1:]
sys.path[:1] = [program + "/python", program + "/../lib/tmasim/python"]
try:
    from tmasim.sweeps.command import main
except ImportError as error:
    print(f"tmasim: error: a sweep needs tmasim's Python package, which {sys.executable} cannot import ({error})",
          "Build with -DTMASIM_PYTHON=ON (on Debian that needs python3-dev and pybind11-dev), or `pip install` the",
          "checkout. The variable TMASIM_PYTHON chooses another interpreter.", sep="\n", file=sys.stderr)
    sys.exit(2)
except KeyboardInterrupt:
    sys.exit(130)
sys.exit(main(arguments))
)python";

class SweepCommand final : public Command {
 public:
  std::vector<Option> options() override {
    return {{"sweep", &sweep_, "FILE.yaml", "the input, and the values to try", true},
            {"-o,--output", &output_, "FILE",
             "a .csv or .jsonl file (default: the sweep's name with .csv, here); a sweep resumes from FILE.journal"},
            {"--plot", &plot_, "FILE", "draw the points and the Pareto front, as .png, .svg or .pdf"},
            {"-j,--jobs", &jobs_, "COUNT", "how many processes to use (default: one for each core)"},
            {"--scheduler", &scheduler_, "ADDRESS", "run the points on this Dask cluster"},
            {"--config", &config_, "NAME|FILE", "a machine, in place of the sweep's"},
            {"--set", &settings_, "KEY=VALUE", "fix a param or a config value, even one that the sweep varies"}};
  }

  int run() override {
    const char* chosen = std::getenv("TMASIM_PYTHON");
    const std::string python = chosen != nullptr ? chosen : TMASIM_DEFAULT_PYTHON;
    const std::string folder = std::filesystem::canonical("/proc/self/exe").parent_path();
    std::vector<std::string> words{python,     "-c",    kStart, folder,
                                   sweep_,     output_, plot_,  jobs_ == kUnset ? "" : std::to_string(jobs_),
                                   scheduler_, config_};
    for (const auto& [key, value] : settings_) words.push_back(fmt::format("{}={}", key, value));
    std::vector<char*> arguments(words.size() + 1);
    std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
    execvp(python.c_str(), arguments.data());
    throw InputError(
        fmt::format("a sweep needs Python 3.10 or later, but '{}' cannot be started: {}; the variable "
                    "TMASIM_PYTHON chooses another interpreter",
                    python, std::strerror(errno)));
  }

 private:
  static constexpr std::int64_t kUnset = INT64_MIN;

  std::string sweep_;
  std::string output_;
  std::string plot_;
  std::int64_t jobs_ = kUnset;
  std::string scheduler_;
  std::string config_;
  Settings settings_;
};

const Registration<SweepCommand> kRegistration{
    "sweep", "Run a grid of params and config values, and rank the points",
    "  tmasim sweep traces/stream.sweep.yaml --plot stream.png\n"
    "  tmasim sweep traces/engine.sweep.yaml --config h200 --output engine.jsonl\n"
    "  tmasim sweep traces/stream.sweep.yaml --scheduler tcp://HOST:8786"};

}  // namespace
}  // namespace tmasim::cli
