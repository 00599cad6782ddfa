#include "sim/ptx/sites.h"

#include <filesystem>

#include "sim/files.h"

namespace tmasim::ptx {
namespace {

// The source serves only to be quoted, so a kernel runs without it. It may have been moved along with the PTX.
std::string read_if_present(const std::string& path, const std::string& ptx_path) {
  constexpr Bytes kLargestSource = 16 * kMiB;
  for (const std::string& name : {path, std::filesystem::path(path).filename().string()}) {
    const std::string candidate = resolve_path(name, ptx_path);
    std::error_code absent;
    if (candidate == "-" || std::filesystem::file_size(candidate, absent) > kLargestSource) continue;
    try {
      return read_file(candidate);
    } catch (const InputError&) {
      continue;
    }
  }
  return {};
}

}  // namespace

Sites::Sites(SourceMap& sources, std::uint32_t file, const Module& module, const Function& kernel)
    : sources_(sources), file_(file), module_(module) {
  if (kernel.user_line < 0) return;
  const std::string path = path_of(module.user_lines[kernel.user_line]);
  kernel_folder_ = path.substr(0, path.rfind('/') + 1);
}

std::string Sites::path_of(const UserLine& line) const {
  const auto found = module_.user_files.find(line.file);
  return found == module_.user_files.end() ? std::string() : found->second;
}

// Code inlined from outside the kernel's folder, such as libcu++, is blamed on its caller.
bool Sites::in_library(const UserLine& line) const {
  const std::string path = path_of(line);
  return kernel_folder_.empty() ? path.find('/') != std::string::npos : !path.starts_with(kernel_folder_);
}

std::uint32_t Sites::user_file(const UserLine& line) {
  const auto [entry, fresh] = user_files_.emplace(line.file, sources_.files.size());
  if (fresh) sources_.files.emplace_back(path_of(line), read_if_present(path_of(line), module_.source.name()));
  return entry->second;
}

SiteId Sites::add(const Statement& statement) {
  if (const auto found = known_.find(&statement); found != known_.end()) return found->second;
  const Place place = module_.source.place_of(statement.at);
  const std::size_t rest_of_line = module_.source.line(place.line).size() + 1 - place.column;
  Site site{file_, place.line, place.column, static_cast<int>(std::min(statement.length, rest_of_line))};
  if (statement.user_line >= 0) {
    const UserLine* line = &module_.user_lines[statement.user_line];
    while (line->inlined_at >= 0 && (line->line == 0 || in_library(*line)))
      line = &module_.user_lines[line->inlined_at];
    if (line->line > 0 && !path_of(*line).empty()) {
      site.user_file = user_file(*line);
      site.user_line = static_cast<int>(line->line);
    }
  }
  return known_[&statement] = sources_.add(site);
}

}  // namespace tmasim::ptx
