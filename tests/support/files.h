// Files for tests: the project's own, and a folder to write in.
#pragma once

#include <string>
#include <string_view>

namespace tmasim::test {

std::string source_path(std::string_view relative);

// A fresh folder, removed with everything in it.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  [[nodiscard]] std::string path(std::string_view name) const;
  // Returns the file's path.
  std::string write(std::string_view name, std::string_view contents) const;

 private:
  std::string root_;
};

}  // namespace tmasim::test
