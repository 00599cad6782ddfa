// Where each statement of a program came from, for findings and reports.
#pragma once

#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "models/core/finding.h"
#include "sim/input_error.h"

namespace tmasim {

class SourceFile {
 public:
  SourceFile(std::string name, std::string text);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] int line_count() const { return static_cast<int>(line_starts_.size()); }
  // Without its line ending; empty if there is no such line.
  [[nodiscard]] std::string_view line(int number) const;
  // Quickest if the offset lies a few lines past `near_line`.
  [[nodiscard]] std::pair<int, int> line_and_column(std::size_t offset, int near_line = 1) const;
  [[nodiscard]] Place place_of(std::size_t offset) const;

 private:
  std::string name_;
  std::string text_;
  std::vector<std::uint32_t> line_starts_;
};

struct Site {
  std::uint32_t file = 0;
  int line = 0;
  int column = 1;
  int length = 0;           // of the statement's text; 0 for the rest of the line
  std::uint32_t loops = 0;  // an index into SourceMap::loop_names
  // The user's own line, for generated input that records it (PTX's .loc). That file's text may be empty.
  std::uint32_t user_file = 0;
  int user_line = 0;
};

struct SourceMap {
  std::deque<SourceFile> files;  // the input first; a deque, so that views of the text stay valid
  std::vector<Site> sites;
  std::vector<std::vector<std::string>> loop_names{{}};  // the names of a site's LoopValues

  SiteId add(const Site& site) {
    sites.push_back(site);
    return static_cast<SiteId>(sites.size() - 1);
  }
  [[nodiscard]] Place place_of(SiteId id) const {
    return {files[sites[id].file].name(), sites[id].line, sites[id].column};
  }
  [[nodiscard]] std::string_view line_of(SiteId id) const { return files[sites[id].file].line(sites[id].line); }
};

}  // namespace tmasim
