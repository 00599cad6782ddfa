#include <fmt/core.h>

#include "sim/files.h"
#include "sim/report/report_json.h"
#include "sim/report/report_text.h"
#include "tools/cli/input_options.h"
#include "tools/cli/terminal.h"
#include "tools/cli/view_options.h"

namespace tmasim::cli {
namespace {

class RunCommand final : public Command {
 public:
  std::vector<Option> options() override {
    std::vector<Option> all = input_.options();
    all.insert(all.end(),
               {{"--json", &json_, "FILE|-", "write the report as JSON; with -, standard output holds nothing else"},
                {"--dump", &dumps_, "BUFFER=FILE",
                 "write a buffer's final bytes (CTA 0's, if shared): raw, or NumPy for .npy"},
                {"--no-check", &no_check_, "", "skip the hazard checker"},
                {"--warnings-as-errors", &strict_, "", "exit with status 1 on a warning too"}});
    std::ranges::copy(views_.options(), std::back_inserter(all));
    return all;
  }

  int run() override {
    RunRequest request = input_.request();
    request.check = !no_check_;
    for (const auto& [buffer, path] : dumps_) request.observed.insert(buffer);
    const std::vector<std::string> paths = outputs();
    request.prepare = [&](const Program& program, const Config& config, Observers& /*observers*/) {
      input_.check(paths, program, config);
    };
    views_.attach(request);
    const RunResult result = run_with_progress(std::move(request));

    const Report& report = result.report;
    if (std::ranges::count(paths, "-") == 0) write_file("-", render_text(report, wants_colour()));
    if (!json_.empty()) write_file(json_, render_json(report));
    write_dumps(result);
    views_.write(result);
    return report.has(Severity::kError) || (strict_ && report.has(Severity::kWarning)) ? kProgramError : kClean;
  }

 private:
  [[nodiscard]] std::vector<std::string> outputs() const {
    std::vector<std::string> paths = views_.paths();
    paths.push_back(json_);
    for (const auto& [buffer, path] : dumps_) {
      if (path.empty()) throw InputError(fmt::format("--dump {}= needs a file name", buffer));
      paths.push_back(path);
    }
    std::erase(paths, "");
    return paths;
  }

  void write_dumps(const RunResult& result) const {
    for (const auto& [name, path] : dumps_) {
      if (result.report.completed) {
        result.buffers->dump(result.buffers->find(name), path);
      } else {
        fmt::print(stderr, "tmasim: '{}' was not written, because the run did not finish\n", path);
      }
    }
  }

  InputOptions input_;
  ViewOptions views_;
  std::string json_;
  Settings dumps_;
  bool no_check_ = false;
  bool strict_ = false;
};

const Registration<RunCommand> kRegistration{
    "run", "Simulate and check a trace, a kernel launch or an MLIR file",
    "  tmasim run traces/gemm.trace\n"
    "  tmasim run traces/gemm.trace --set stages=3 --config h200 --json report.json\n"
    "  tmasim run traces/gemm.trace --html gemm.html --timeline gemm.json --cta 0\n"
    "  tmasim run traces/transpose.trace --dump tile=tile.npy"};

}  // namespace
}  // namespace tmasim::cli
