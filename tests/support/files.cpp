#include "tests/support/files.h"

#include <cstdlib>
#include <filesystem>

#include "sim/files.h"

namespace tmasim::test {

std::string source_path(std::string_view relative) { return TMASIM_SOURCE_DIR "/" + std::string(relative); }

ScratchFolder::ScratchFolder() : root_(std::filesystem::temp_directory_path() / "tmasim-XXXXXX") {
  if (mkdtemp(root_.data()) == nullptr) throw std::runtime_error("cannot make " + root_);
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(root_, ignored);
}

std::string ScratchFolder::path(std::string_view name) const { return root_ + '/' + std::string(name); }

std::string ScratchFolder::write(std::string_view name, std::string_view contents) const {
  write_file(path(name), contents);
  return path(name);
}

}  // namespace tmasim::test
