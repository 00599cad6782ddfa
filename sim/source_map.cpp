#include "sim/source_map.h"

#include <algorithm>
#include <span>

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
  const std::size_t begin = line_starts_[number - 1];
  const std::size_t end = number < line_count() ? line_starts_[number] - 1 : text_.size();
  const auto line = std::string_view(text_).substr(begin, end - begin);
  return line.substr(0, line.size() - (line.ends_with('\r') ? 1 : 0));
}

std::pair<int, int> SourceFile::line_and_column(std::size_t offset, int near_line) const {
  constexpr int kNear = 8;
  std::span starts(line_starts_);
  if (near_line + kNear < line_count() && starts[near_line - 1] <= offset && offset < starts[near_line + kNear])
    starts = starts.subspan(near_line, kNear);
  const auto line = std::to_address(std::ranges::upper_bound(starts, offset)) - line_starts_.data();
  return {static_cast<int>(line), static_cast<int>(offset - line_starts_[line - 1]) + 1};
}

Place SourceFile::place_of(std::size_t offset) const {
  const auto [line, column] = line_and_column(offset);
  return {name_, line, column};
}

}  // namespace tmasim
