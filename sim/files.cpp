#include "sim/files.h"

#include <array>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fmt/core.h>
#include <memory>
#include <unistd.h>
#include <utility>

namespace tmasim {

namespace fs = std::filesystem;

namespace {
thread_local const FileSnapshot* snapshot = nullptr;

bool replaying() { return snapshot != nullptr && snapshot->mode == FileSnapshot::kReplay; }
}  // namespace

FileSnapshot::FileSnapshot(Files& contents, Mode use) : files(contents), mode(use) { snapshot = this; }
FileSnapshot::~FileSnapshot() { snapshot = nullptr; }

bool file_exists(const std::string& path) { return replaying() ? snapshot->files.contains(path) : fs::exists(path); }

std::string read_file(const std::string& path, Bytes limit, const Place& named_at) {
  const auto refuse = [&](std::string_view why) {
    return InputError(named_at, fmt::format("cannot read '{}': {}", path, why));
  };
  if (replaying()) {
    if (!file_exists(path)) throw refuse("it could not be read when the sweep began");
    return snapshot->files.at(path);
  }
  const auto too_large = [&] { return refuse(fmt::format("it is larger than the limit of {} MiB", limit / kMiB)); };
  const auto close = [](std::FILE* file) { return file == stdin ? 0 : std::fclose(file); };
  const std::unique_ptr<std::FILE, decltype(close)> file(path == "-" ? stdin : std::fopen(path.c_str(), "rb"), close);
  if (!file) throw refuse(std::strerror(errno));
  std::string text;
  std::error_code not_regular;
  if (const auto size = fs::file_size(path, not_regular); !not_regular) {
    if (std::cmp_greater(size, limit)) throw too_large();
    text.reserve(size);
  }
  std::array<char, 64 * kKiB> piece{};
  while (const std::size_t count = std::fread(piece.data(), 1, piece.size(), file.get())) {
    text.append(piece.data(), count);
    if (std::ssize(text) > limit) throw too_large();
  }
  if (std::ferror(file.get()) != 0) throw refuse(std::strerror(errno));
  if (snapshot != nullptr) snapshot->files[path] = text;
  return text;
}

std::string resolve_path(const std::string& path, const std::string& named_in) {
  return (fs::path(named_in).parent_path() / path).string();
}

OutputFile::OutputFile(std::string path) : path_(std::move(path)) {
  std::error_code error;
  if (path_ == "-") {
    file_ = stdout;
  } else if (const auto status = fs::status(path_, error); fs::exists(status) && !fs::is_regular_file(status)) {
    file_ = std::fopen(path_.c_str(), "wb");
  } else {
    target_ = fs::exists(status) ? fs::canonical(path_).string() : path_;
    temporary_ = fmt::format("{}.{}.part", target_, getpid());
    file_ = std::fopen(temporary_.c_str(), "wb");
  }
  if (file_ == nullptr) fail();
}

OutputFile::~OutputFile() {
  if (file_ != nullptr && file_ != stdout) std::fclose(file_);
  if (!temporary_.empty()) std::remove(temporary_.c_str());
}

void OutputFile::write(std::string_view bytes) {
  if (std::fwrite(bytes.data(), 1, bytes.size(), file_) != bytes.size()) fail();
}

void OutputFile::commit() {
  std::FILE* file = std::exchange(file_, nullptr);
  if ((file == stdout ? std::fflush(file) : std::fclose(file)) != 0) fail();
  if (!temporary_.empty() && std::rename(temporary_.c_str(), target_.c_str()) != 0) fail();
  temporary_.clear();
}

void OutputFile::fail() const {
  const std::string what = path_ == "-" ? "to standard output" : "'" + path_ + "'";
  throw InputError(fmt::format("cannot write {}: {}", what, std::strerror(errno)));
}

void write_file(const std::string& path, std::string_view bytes) {
  OutputFile file(path);
  file.write(bytes);
  file.commit();
}

}  // namespace tmasim
