// Enters statements into the source map, each with the user's own line where the PTX records one.
#pragma once

#include "sim/program.h"
#include "sim/ptx/syntax.h"

namespace tmasim::ptx {

class Sites {
 public:
  // `file` is the module's index among the program's sources.
  Sites(Program& program, std::uint32_t file, const Module& module, const Function& kernel);

  // The user's line to blame for a statement, given that of the call which reached it. Either may be null.
  [[nodiscard]] const UserLine* user_line(const Statement& statement, const UserLine* caller) const;
  SiteId add(const Statement& statement, const UserLine* line);

 private:
  [[nodiscard]] std::string_view path_of(const UserLine& line) const;
  [[nodiscard]] bool in_library(const UserLine& line) const;
  std::string read_if_present(const std::string& path);
  std::uint32_t user_file(const UserLine& line);

  Program& program_;
  std::uint32_t file_;
  const Module& module_;
  std::string kernel_folder_;
  std::map<std::string_view, std::uint32_t> user_files_;
  std::map<std::pair<const Statement*, const UserLine*>, SiteId>
      known_;  // a function's statements are decoded at each call
};

}  // namespace tmasim::ptx
