// The lines on which a comment, `# tmasim: ignore RULE, RULE`, silences rules.
#pragma once

#include <set>
#include <tuple>

#include "sim/source_map.h"

namespace tmasim {

class SilencedLines {
 public:
  // Throws InputError for a name that is no rule, or one that cannot be silenced.
  explicit SilencedLines(const SourceMap& sources);

  [[nodiscard]] bool silences(const Rule& rule, const Site& site) const {
    return entries_.contains({site.file, site.line, &rule}) ||
           entries_.contains({site.user_file, site.user_line, &rule});
  }

 private:
  void read_comment(std::uint32_t file_index, const SourceFile& file, std::size_t offset);

  std::set<std::tuple<std::uint32_t, int, const Rule*>> entries_;  // file, line, rule
};

}  // namespace tmasim
