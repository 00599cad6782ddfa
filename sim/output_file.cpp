#include <atomic>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fmt/core.h>
#include <optional>
#include <random>
#include <sys/stat.h>
#include <unistd.h>
#include <utility>

#include "sim/files.h"

namespace tmasim {
namespace {

namespace fs = std::filesystem;

std::atomic<const char*> unfinished = nullptr;

// The file to replace, which may not exist yet. Nothing for a pipe or a device, nor for a name such as /dev/stdout:
// that may stand for a log to which the shell appends.
std::optional<fs::path> file_to_replace(fs::path path) {
  constexpr int kMostLinks = 40;
  std::error_code error;
  if (path == "-" || fs::is_other(path, error)) return std::nullopt;
  for (int links = 0; fs::is_symlink(path, error); ++links) {
    if (links == kMostLinks || fs::equivalent(path.parent_path(), "/dev/fd", error)) return std::nullopt;
    path = path.parent_path() / fs::read_symlink(path, error);
  }
  return path;
}

}  // namespace

OutputFile::OutputFile(std::string path) : path_(std::move(path)) {
  if (const auto target = file_to_replace(path_)) {
    open_beside(*target);
  } else {
    file_ = path_ == "-" ? stdout : std::fopen(path_.c_str(), "ab");
  }
  if (file_ == nullptr) fail();
}

void OutputFile::open_beside(const std::string& target) {
  struct stat earlier {};
  const bool replaces = stat(target.c_str(), &earlier) == 0;
  if (replaces && S_ISDIR(earlier.st_mode)) errno = EISDIR;
  if (replaces ? S_ISDIR(earlier.st_mode) || access(target.c_str(), W_OK) != 0 : errno != ENOENT) return;
  target_ = target;
  temporary_ = fs::path(target).replace_filename(fmt::format("tmasim-{:08x}.part", std::random_device()()));
  unfinished = temporary_.c_str();
  file_ = std::fopen(temporary_.c_str(), "wbx");
  if (file_ == nullptr) unfinished = nullptr;
  // A private file stays private.
  if (file_ != nullptr && replaces) fchmod(fileno(file_), earlier.st_mode & ACCESSPERMS);
}

OutputFile::~OutputFile() {
  if (file_ != nullptr && file_ != stdout) std::fclose(file_);
  if (!temporary_.empty()) std::remove(temporary_.c_str());
  unfinished = nullptr;
}

void OutputFile::require_writable(const std::string& path) {
  // Opening a pipe would wait for its reader, and closing it would end the reader's input.
  if (file_to_replace(path)) const OutputFile trial(path);
}

void OutputFile::remove_unfinished() {
  if (const char* path = unfinished) unlink(path);
}

void OutputFile::write(std::string_view bytes) {
  if (!bytes.empty() && std::fwrite(bytes.data(), 1, bytes.size(), file_) != bytes.size()) fail();
}

void OutputFile::commit() {
  std::FILE* file = std::exchange(file_, nullptr);
  if ((file == stdout ? std::fflush(file) : std::fclose(file)) != 0) fail();
  if (!temporary_.empty() && std::rename(temporary_.c_str(), target_.c_str()) != 0) fail();
  temporary_.clear();
}

void OutputFile::fail() const {
  const char* cause = std::strerror(errno);
  throw InputError(fmt::format("cannot write {}: {}", path_ == "-" ? "to standard output" : "'" + path_ + "'", cause));
}

void write_file(const std::string& path, std::string_view bytes) {
  OutputFile file(path);
  file.write(bytes);
  file.commit();
}

}  // namespace tmasim
