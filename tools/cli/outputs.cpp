#include "tools/cli/outputs.h"

#include <algorithm>
#include <filesystem>
#include <fmt/core.h>

#include "sim/files.h"

namespace tmasim::cli {
namespace {

namespace fs = std::filesystem;

bool same_file(const std::string& output, const std::string& other) {
  std::error_code error;
  if (fs::exists(output, error)) return fs::is_regular_file(output, error) && fs::equivalent(output, other, error);
  return fs::weakly_canonical(fs::absolute(output), error) == fs::weakly_canonical(fs::absolute(other), error);
}

}  // namespace

void check_outputs(const std::vector<std::string>& outputs, const std::vector<std::string>& inputs) {
  if (std::ranges::count(outputs, "-") > 1) throw InputError("only one output can go to standard output");
  if (std::ranges::count(outputs, "") > 0) throw InputError("an output needs a file name");
  for (const std::string& output : outputs) {
    if (output == "-") continue;
    const auto replaces = [&](const std::string& input) {
      return same_file(output, input == "-" ? "/dev/stdin" : input);
    };
    if (std::ranges::any_of(inputs, replaces))
      throw InputError(fmt::format("the output '{}' is also an input; choose another name", output));
    OutputFile::require_writable(output);
    if (std::ranges::count_if(outputs, [&](const std::string& other) { return same_file(output, other); }) > 1)
      throw InputError(fmt::format("two outputs are both named '{}'", output));
  }
}

}  // namespace tmasim::cli
