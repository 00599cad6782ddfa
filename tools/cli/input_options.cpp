#include "tools/cli/input_options.h"

#include <filesystem>
#include <fmt/core.h>

#include "sim/files.h"

namespace tmasim::cli {
namespace {

namespace fs = std::filesystem;

bool same_file(const std::string& left, const std::string& right) {
  if (left == "-" || right == "-") return false;
  if (fs::exists(left)) return fs::is_regular_file(left) && fs::exists(right) && fs::equivalent(left, right);
  return fs::weakly_canonical(fs::absolute(left)) == fs::weakly_canonical(fs::absolute(right));
}

}  // namespace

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
  RunRequest request = request_;
  for (const auto& [key, value] : settings_) request.set(key, value);
  // A run may load its input twice, and a pipe can be read only once.
  const std::string& path = request.input.path;
  if (path == "-" || fs::is_fifo(path)) request.input.text = read_file(path);
  return request;
}

void refuse_overwrites(const std::vector<std::string>& outputs, const Program& program, const Config& config) {
  if (std::ranges::count(outputs, "-") > 1) throw InputError("only one output can go to standard output");
  for (const std::string& output : outputs) {
    const auto is_output = [&](const std::string& path) { return same_file(output, path); };
    if (std::ranges::any_of(program.files_read, is_output) || std::ranges::any_of(config.files_read, is_output)) {
      throw InputError(fmt::format("the output '{}' is also an input; choose another name", output));
    }
    if (std::ranges::count_if(outputs, is_output) > 1)
      throw InputError(fmt::format("two outputs are both named '{}'", output));
  }
}

}  // namespace tmasim::cli
