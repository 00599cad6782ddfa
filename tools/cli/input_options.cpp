#include "tools/cli/input_options.h"

#include <filesystem>

#include "sim/files.h"
#include "tools/cli/outputs.h"

namespace tmasim::cli {
std::vector<Option> InputOptions::options() {
  return {{"input", &request_.input.path, "FILE",
           "a trace (or - for standard input), a kernel launch (.yaml) or MLIR (.mlir)", true},
          {"--config", &request_.config.name, "NAME|FILE",
           "a built-in machine (default h100; `tmasim config` lists them) or a YAML file"},
          {"--set", &settings_, "KEY=VALUE", "override a trace's param or, with a dotted key, a config value"},
          {"--entry", &request_.input.entry, "NAME", "the MLIR function to run"},
          {"--arg", &request_.input.arguments, "N=VALUE",
           "give an MLIR argument a value, a shape, a .npy file or a tensor map"},
          {"--max-steps", &request_.limits.max_steps, "COUNT",
           "end a run that executes more statements than this, over all warps"}};
}

RunRequest InputOptions::request() const {
  if (request_.limits.max_steps < 1) throw InputError("--max-steps must be at least 1");
  RunRequest request = request_;
  for (const auto& [key, value] : settings_) request.set(key, value);
  // A run may load its input twice, and a pipe can be read only once.
  const std::string& path = request.input.path;
  if (std::error_code absent; path == "-" || std::filesystem::is_fifo(path, absent))
    request.input.text = read_file(path);
  return request;
}

void InputOptions::check(const std::vector<std::string>& outputs, const Program& program, const Config& config) const {
  std::vector<std::string> inputs{request_.input.path};
  for (const auto* files : {&program.files_read, &config.files_read})
    inputs.insert(inputs.end(), files->begin(), files->end());
  check_outputs(outputs, inputs);
}

}  // namespace tmasim::cli
