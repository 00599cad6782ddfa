// What a front end makes of the user's input.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>

#include "models/core/chip.h"
#include "sim/source_map.h"

namespace tmasim {

using Settings = std::vector<std::pair<std::string, std::string>>;

// Bytes for buffers to start with, in place of their fills. Zeros follow.
using BufferContents = std::map<std::string, std::shared_ptr<const std::string>>;

struct Input {
  std::string path;                   // its extension chooses the front end; other files are found relative to it
  std::optional<std::string> text{};  // used in place of the file's contents
  Settings params{};                  // a trace's `param`s
  std::string entry{};                // an MLIR function
  Settings arguments{};               // ... and its arguments
};

struct LoadRequest {
  const Input& input;
  const Chip& chip;
  std::set<std::string> observed;            // buffers whose final bytes are wanted; the caller reports unknown names
  bool track_everything = false;             // a first run threw SkippedBytesNeeded
  const BufferContents* contents = nullptr;  // for a front end that reads buffers while it loads
  const RunLimits* limits = nullptr;         // ... or runs host code
};

struct Expectation {
  std::size_t buffer = 0;
  std::uint32_t crc32 = 0;
  SiteId site = 0;
};

struct Program {
  // On the heap, so that the kernel may point at it.
  std::unique_ptr<SourceMap> sources = std::make_unique<SourceMap>();
  std::unique_ptr<Kernel> kernel;
  std::vector<std::string> regions;  // by op::Region::id
  std::vector<Expectation> expectations;
  std::vector<std::string> files_read;  // every file that the result depends on
  // Host code that follows the launch, such as a copy back. It runs only if the launch completed.
  std::function<void(GlobalMemory&)> after_run;
  std::map<std::string, std::string> rule_notes;  // by rule: a sentence for the help of its findings
  bool contents_applied = false;                  // the front end has used LoadRequest::contents itself
  Settings config_overrides;                      // what the input says of the machine, such as its clock
};

}  // namespace tmasim
