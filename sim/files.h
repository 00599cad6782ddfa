// Reading the user's files, and writing results so that they appear whole or not at all.
#pragma once

#include <cstdio>
#include <map>
#include <string>
#include <string_view>

#include "models/core/units.h"
#include "sim/input_error.h"

namespace tmasim {

constexpr Bytes kLargestTextInput = 256 * kMiB;
constexpr Bytes kLargestDataInput = 16 * kGiB;

// `-` is standard input. Throws InputError, at `named_at` if another file named this one.
std::string read_file(const std::string& path, Bytes limit = kLargestTextInput, const Place& named_at = {});

// While one lives, read_file() on this thread keeps a copy of each file that it reads, or else reads only such copies.
// A sweep uses it to hash a run's files and to send them to other machines.
class FileSnapshot {
 public:
  using Files = std::map<std::string, std::string>;
  enum Mode : std::uint8_t { kRecord, kReplay };

  FileSnapshot(Files& contents, Mode use);
  FileSnapshot(const FileSnapshot&) = delete;
  FileSnapshot& operator=(const FileSnapshot&) = delete;
  ~FileSnapshot();

  Files& files;
  const Mode mode;
};

// Whether read_file() would find something there.
bool file_exists(const std::string& path);

// `path`, taken as relative to the folder of the file that named it.
std::string resolve_path(const std::string& path, const std::string& named_in);

// Writes beside `path`, and replaces it on commit(). `-`, a pipe or a device is written directly. Throws InputError.
class OutputFile {
 public:
  explicit OutputFile(std::string path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  // Finds out what it can before a long run, and changes nothing.
  static void require_writable(const std::string& path);
  // Removes what the latest OutputFile has written, unless it was committed. Safe in a signal handler.
  static void remove_unfinished();

  void write(std::string_view bytes);
  void commit();

 private:
  // Leaves file_ null, and the cause in errno, if it fails.
  void open_beside(const std::string& target);
  [[noreturn]] void fail() const;

  std::string path_;
  std::string target_;     // `path_` with links followed
  std::string temporary_;  // empty when writing directly
  std::FILE* file_ = nullptr;
};

void write_file(const std::string& path, std::string_view bytes);

}  // namespace tmasim
