#include <fmt/core.h>

#include "sim/files.h"
#include "sim/replay/cuda_program.h"
#include "sim/report/report_text.h"
#include "tools/cli/input_options.h"
#include "tools/cli/terminal.h"

namespace tmasim::cli {
namespace {

class ExportCommand final : public Command {
 public:
  std::vector<Option> options() override {
    std::vector<Option> all = input_.options();
    std::erase_if(all, [](const Option& option) { return option.name == "--entry" || option.name == "--arg"; });
    all.front().help = "a trace, or - for standard input";
    all.insert(all.begin(), {"format", &format_, "FORMAT", "cuda", true});
    all.insert(all.end(), {{"-o,--output", &output_, "FILE", "where to write the program (default: standard output)"},
                           {"--force", &force_, "", "do not simulate first, so export even a trace with errors"}});
    return all;
  }

  int run() override {
    if (format_ != "cuda") throw InputError(fmt::format("unknown format '{}'; the only one is cuda", format_));
    const RunRequest request = input_.request();
    const Config config = load_config(request.config);
    const Program program = load_program({request.input, *config.chip, {}});
    input_.check({output_}, program, config);
    if (!force_) {
      const Report report = run_with_progress(request).report;
      if (report.has(Severity::kError)) {
        fmt::print(stderr, "{}tmasim: not exported, because it may hang or fault on a GPU; --force exports it anyway\n",
                   render_text(report, false));
        return kProgramError;
      }
    }
    write_file(output_, replay::write_cuda_program(request.input, program));
    return kClean;
  }

 private:
  InputOptions input_;
  std::string format_;
  std::string output_ = "-";
  bool force_ = false;
};

const Registration<ExportCommand> kRegistration{
    "export", "Write a trace as a CUDA program that records it on a Hopper GPU",
    "  tmasim export cuda traces/gemm.trace --set stages=3 -o gemm.cu\n"
    "  nvcc -gencode arch=compute_90a,code=sm_90a gemm.cu -o gemm && ./gemm > gemm.json\n"
    "  tmasim compare gemm.json"};

}  // namespace
}  // namespace tmasim::cli
