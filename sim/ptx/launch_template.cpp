#include <algorithm>
#include <fmt/core.h>

#include "sim/files.h"
#include "sim/ptx/kernel_choice.h"
#include "sim/ptx/launch.h"
#include "sim/ptx/special_registers.h"
#include "sim/ptx/used_names.h"

namespace tmasim {
namespace {

using namespace ptx;

std::string quoted(std::string_view text) {
  std::string result = "\"";
  for (const char letter : text) {
    const bool plain = letter != '"' && letter != '\\' && static_cast<unsigned char>(letter) >= ' ';
    result += plain ? std::string(1, letter) : fmt::format("\\x{:02X}", static_cast<int>(letter));
  }
  return result + '"';
}

// nvcc does not mark pointers, but converts each before using it.
bool is_pointer(const Variable& parameter, const std::vector<Statement>& body) {
  std::string_view loaded_into;
  for (const Statement& statement : body) {
    const auto& operands = statement.operands;
    if (operands.size() != 2) continue;
    if (!operands[1].items.empty() && operands[1].items[0].name == parameter.name) loaded_into = operands[0].name;
    if (statement.word.starts_with("cvta.to.global") && operands[1].name == loaded_into) return true;
  }
  return parameter.pointer;
}

}  // namespace

std::string launch_template(const std::string& ptx_path, const std::string& kernel, const std::string& named_as) {
  const SourceFile source(ptx_path, read_file(ptx_path));
  const Module module = parse_module(source);
  const Function& function = choose_kernel(module, kernel, {ptx_path});

  std::string buffers;
  std::string arguments;
  for (std::size_t index = 0; const Variable& parameter : function.parameters) {
    const std::string buffer = fmt::format("arg{}", index);
    std::string value = "FILL_IN";
    std::string meaning =
        fmt::format("{} of {} bytes", parameter.type.is_float() ? "a float" : "an integer", parameter.size);
    const bool is_map = parameter.size == kTensorMapBytes && parameter.alignment >= 64;
    const bool is_address = is_pointer(parameter, function.body);
    if (is_map) {
      value = fmt::format(
          "{{base: {}, dtype: FILL_IN, dims: [FILL_IN], strides: [FILL_IN], box: [FILL_IN], swizzle: none}}", buffer);
      meaning = "a tensor map, innermost dimension first, strides in bytes";
    } else if (parameter.array) {
      value = "{struct: {bytes: FILL_IN, fields: []}}";
      meaning = fmt::format("a struct of {} bytes; a field is {{offset: N, value: MAP or BUFFER}}", parameter.size);
    } else if (is_address) {
      value = buffer;
      meaning = "a buffer's address, or 0";
    }
    if (is_map || value == buffer)
      buffers += fmt::format("  {}: {{size: FILL_IN, fill: random({})}}\n", buffer, index + 1);
    arguments += fmt::format("  - {}  # {}: {}\n", value, index++, meaning);
  }

  auto block = extent_directive(function, ".reqntid");
  if (!block) block = extent_directive(function, ".maxntid");
  std::string text = fmt::format(
      "# Replace each FILL_IN, then: tmasim run THIS_FILE\nptx: {}\nkernel: {}\ngrid: [FILL_IN, 1, 1]\nblock: {}\n",
      quoted(named_as), quoted(function.name), block ? to_text(*block) : "[FILL_IN, 1, 1]");
  if (const auto cluster = extent_directive(function, ".reqnctapercluster"))
    text += fmt::format("cluster: {}\n", to_text(*cluster));
  const auto is_dynamic = [](const Variable* variable) {
    return variable->space == StateSpace::kShared && variable->size == 0;
  };
  if (std::ranges::any_of(find_used_names(module, function).variables, is_dynamic))
    text += "shared_bytes: FILL_IN  # dynamic shared memory\n";
  return text + "# registers: 32  # a thread's, from ptxas -v; they limit how many CTAs share an SM\nbuffers:\n" +
         buffers + "args:\n" + arguments;
}

}  // namespace tmasim
