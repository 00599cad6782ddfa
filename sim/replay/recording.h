// What an exported program measured on a GPU.
#pragma once

#include "sim/run.h"

namespace tmasim::replay {

struct Recording {
  std::string path;  // of the file that holds it
  std::string name;
  std::string device;
  std::string trace;
  Settings params;
  std::optional<std::int64_t> cycles;
  std::map<std::string, std::int64_t> regions;
  std::map<std::string, std::uint32_t> checksums;

  // The run that it records. Files that the trace names are looked for beside the recording.
  [[nodiscard]] RunRequest request() const;
};

// The JSON object that a recording starts as, without its closing brace.
std::string start_recording(const std::string& name, const std::string& trace, const Settings& params);

// A file holds JSON objects, one after another or in an array; a folder gives those of its .json and .jsonl files.
// Throws InputError.
std::vector<Recording> read_recordings(const std::string& path);

}  // namespace tmasim::replay
