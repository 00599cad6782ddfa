#include "sim/files.h"

#include <array>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fmt/core.h>
#include <memory>
#include <utility>

namespace tmasim {

namespace fs = std::filesystem;

namespace {
thread_local const FileSnapshot* snapshot = nullptr;

bool replaying() { return snapshot != nullptr && snapshot->mode == FileSnapshot::kReplay; }
}  // namespace

FileSnapshot::FileSnapshot(Files& contents, Mode use) : files(contents), mode(use) { snapshot = this; }
FileSnapshot::~FileSnapshot() { snapshot = nullptr; }

bool file_exists(const std::string& path) {
  std::error_code unreachable;
  return replaying() ? snapshot->files.contains(path) : fs::exists(path, unreachable);
}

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
  const std::string resolved = fs::path(named_in).parent_path() / path;
  // Only the command line can name standard input.
  return resolved == "-" ? "./-" : resolved;
}

}  // namespace tmasim
