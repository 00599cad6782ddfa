// Enters statements into the source map, each with the user's own line where the PTX records one.
#pragma once

#include "sim/ptx/syntax.h"

namespace tmasim::ptx {

class Sites {
 public:
  // `file` is the module's index in `sources`.
  Sites(SourceMap& sources, std::uint32_t file, const Module& module, const Function& kernel);

  SiteId add(const Statement& statement);

 private:
  [[nodiscard]] std::string path_of(const UserLine& line) const;
  [[nodiscard]] bool in_library(const UserLine& line) const;
  std::uint32_t user_file(const UserLine& line);

  SourceMap& sources_;
  std::uint32_t file_;
  const Module& module_;
  std::string kernel_folder_;
  std::map<std::int64_t, std::uint32_t> user_files_;
  std::map<const Statement*, SiteId> known_;  // a function's statements are decoded at each call
};

}  // namespace tmasim::ptx
