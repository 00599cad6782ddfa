#include "sim/ptx/kernel_choice.h"

#include <boost/core/demangle.hpp>
#include <fmt/core.h>

namespace tmasim::ptx {

const Function& choose_kernel(const Module& module, const std::string& name, const Place& named_at) {
  std::vector<std::string_view> kernels;
  std::vector<std::string_view> matches;
  for (const auto& [known, function] : module.functions) {
    if (!function.entry) continue;
    if (known == name) return function;
    kernels.push_back(known);
    const bool mangled = known.starts_with("_Z");
    if (name.empty() || (mangled && boost::core::demangle(std::string(known).c_str()).find(name) != std::string::npos))
      matches.push_back(known);
  }
  if (kernels.empty())
    module.fail(module.source.text().size(), "the file ends without a kernel (.entry); is it cut off?");
  if (matches.size() == 1) return module.functions.at(matches[0]);
  if (matches.empty()) {
    throw InputError(named_at,
                     fmt::format("{} has no kernel '{}'; {}", module.source.name(), name, suggest_name(kernels, name)));
  }
  std::string listed;
  for (const std::string_view match : matches) listed += fmt::format("\n  {}", match);
  throw InputError(named_at, fmt::format("name one of these kernels of {}:{}", module.source.name(), listed));
}

std::optional<std::array<std::int64_t, 3>> extent_directive(const Function& kernel, std::string_view name) {
  const auto found = kernel.directives.find(name);
  if (found == kernel.directives.end()) return std::nullopt;
  std::array<std::int64_t, 3> extent{1, 1, 1};
  std::copy_n(found->second.begin(), std::min(found->second.size(), extent.size()), extent.begin());
  return extent;
}

}  // namespace tmasim::ptx
