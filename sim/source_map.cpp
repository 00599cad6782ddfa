#include "sim/source_map.h"

#include <algorithm>

namespace tmasim {

SourceFile::SourceFile(std::string name, std::string text) : name_(std::move(name)), text_(std::move(text)) {
  // Editors on Windows put a byte-order mark first.
  if (constexpr std::string_view kMark = "\xEF\xBB\xBF"; text_.starts_with(kMark)) text_.erase(0, kMark.size());
  // A carriage return alone also ends a line; otherwise a first comment would swallow the whole file.
  for (auto at = text_.find('\r'); at != std::string::npos; at = text_.find('\r', at + 1)) {
    if (text_[at + 1] != '\n') text_[at] = '\n';
  }
  line_starts_.push_back(0);
  for (auto end = text_.find('\n'); end != std::string::npos; end = text_.find('\n', end + 1))
    line_starts_.push_back(end + 1);
}

std::string_view SourceFile::line(int number) const {
  if (number < 1 || number > line_count()) return {};
  const auto rest = std::string_view(text_).substr(line_starts_[number - 1]);
  return rest.substr(0, rest.find_first_of("\r\n"));
}

std::pair<int, int> SourceFile::line_and_column(std::size_t offset) const {
  const auto line = std::ranges::upper_bound(line_starts_, offset) - line_starts_.begin();
  return {static_cast<int>(line), static_cast<int>(offset - line_starts_[line - 1]) + 1};
}

Place SourceFile::place_of(std::size_t offset) const {
  const auto [line, column] = line_and_column(offset);
  return {name_, line, column};
}

}  // namespace tmasim
