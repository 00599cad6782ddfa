#include "sim/ptx/sites.h"

#include <filesystem>

#include "sim/files.h"

namespace tmasim::ptx {

Sites::Sites(Program& program, std::uint32_t file, const Module& module, const Function& kernel)
    : program_(program), file_(file), module_(module) {
  if (kernel.user_line < 0) return;
  const std::string_view path = path_of(module.user_lines[kernel.user_line]);
  kernel_folder_ = path.substr(0, path.rfind('/') + 1);
}

std::string_view Sites::path_of(const UserLine& line) const {
  const auto found = module_.user_files.find(line.file);
  return found == module_.user_files.end() ? std::string_view() : found->second;
}

// Code from outside the kernel's folder, such as libcu++, is blamed on its caller.
bool Sites::in_library(const UserLine& line) const {
  const std::string_view path = path_of(line);
  return kernel_folder_.empty() ? path.find('/') != std::string::npos : !path.starts_with(kernel_folder_);
}

// The source serves only to be quoted, so a kernel runs without it. It may have been moved along with the PTX.
std::string Sites::read_if_present(const std::string& path) {
  constexpr Bytes kLargestSource = 16 * kMiB;
  for (const std::string& name : {path, std::filesystem::path(path).filename().string()}) {
    const std::string candidate = resolve_path(name, module_.source.name());
    if (std::error_code absent; !std::filesystem::is_regular_file(candidate, absent)) continue;
    try {
      std::string text = read_file(candidate, kLargestSource);
      program_.files_read.push_back(candidate);
      return text;
    } catch (const InputError&) {
      continue;
    }
  }
  return {};
}

std::uint32_t Sites::user_file(const UserLine& line) {
  auto& files = program_.sources->files;
  const auto [entry, fresh] = user_files_.emplace(path_of(line), files.size());
  if (const std::string path(entry->first); fresh) files.emplace_back(path, read_if_present(path));
  return entry->second;
}

const UserLine* Sites::user_line(const Statement& statement, const UserLine* caller) const {
  constexpr int kDeepestInlining = 200;
  if (statement.user_line < 0) return caller;
  const auto is_foreign = [&](const UserLine& line) { return line.line == 0 || in_library(line); };
  const UserLine* line = &module_.user_lines[statement.user_line];
  for (int depth = 0; depth < kDeepestInlining && line->inlined_at >= 0 && is_foreign(*line); ++depth)
    line = &module_.user_lines[line->inlined_at];
  if (caller != nullptr && is_foreign(*line)) return caller;
  return line->line > 0 && !path_of(*line).empty() ? line : nullptr;
}

SiteId Sites::add(const Statement& statement, const UserLine* line) {
  const auto [known, fresh] = known_.try_emplace({&statement, line});
  if (!fresh) return known->second;
  const auto [number, column] = module_.source.line_and_column(statement.at);
  const std::size_t rest_of_line = module_.source.line(number).size() + 1 - column;
  Site site{file_, number, column, static_cast<int>(std::min(statement.length, rest_of_line))};
  if (line != nullptr) {
    site.user_file = user_file(*line);
    site.user_line = static_cast<int>(line->line);
  }
  return known->second = program_.sources->add(site);
}

}  // namespace tmasim::ptx
