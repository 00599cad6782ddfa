#include <filesystem>
#include <fmt/core.h>

#include "sim/files.h"
#include "sim/ptx/launch.h"
#include "tools/cli/command.h"
#include "tools/cli/outputs.h"

namespace tmasim::cli {
namespace {

namespace fs = std::filesystem;

class InitCommand final : public Command {
 public:
  std::vector<Option> options() override {
    return {{"ptx", &ptx_, "FILE", "a compiled kernel, as from nvcc -ptx", true},
            {"--kernel", &kernel_, "NAME", "which kernel, if the file has several; part of a C++ name will do"},
            {"-o,--output", &output_, "FILE|-", "the launch file to write; by default launch.yaml, beside the PTX"},
            {"--force", &force_, "", "replace the launch file if it exists"}};
  }

  int run() override {
    if (output_.empty()) output_ = fs::path(ptx_).replace_filename("launch.yaml");
    const bool to_file = output_ != "-";
    std::error_code ignored;
    const fs::path named_as = fs::proximate(ptx_, fs::absolute(output_).parent_path(), ignored);
    const std::string text = launch_template(ptx_, kernel_, to_file && !named_as.empty() ? named_as.string() : ptx_);
    check_outputs({output_}, {ptx_});
    if (to_file && !force_ && fs::is_regular_file(output_, ignored)) {
      throw InputError({output_}, "the file exists; choose another with --output, or replace it with --force");
    }
    write_file(output_, text);
    if (to_file) write_file("-", fmt::format("Wrote {0}. Replace each FILL_IN in it, then: tmasim run {0}\n", output_));
    return kClean;
  }

 private:
  std::string ptx_;
  std::string kernel_;
  std::string output_;
  bool force_ = false;
};

const Registration<InitCommand> kRegistration{
    "init", "Write a launch file for a PTX kernel, with its parameters to fill in",
    "  tmasim init kernel.ptx\n  tmasim init kernels.ptx --kernel gemm --output gemm.yaml"};

}  // namespace
}  // namespace tmasim::cli
