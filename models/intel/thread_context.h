// One hardware thread's view of memory: it moves bytes, and tells the observers.
#pragma once

#include <map>

#include "models/core/chip.h"
#include "models/memory/global_memory.h"
#include "models/memory/lane_patterns.h"
#include "models/memory/set_cache.h"
#include "models/memory/shared_memory.h"

namespace tmasim::intel {

// What the threads of a run share.
struct RunContext {
  explicit RunContext(const Launch& of);

  const Launch& launch;
  bool moves_bytes;  // some buffer is tracked, so loads must fetch their values
  std::map<std::pair<const Rule*, SiteId>, Finding> warnings;  // worded once each
  LanePatterns patterns;

  // Scratch for the instruction being executed. Thousands of threads take turns, so their own would not stay in cache.
  std::vector<LineNumber> lines;
  std::vector<GlobalBox> boxes;
  ByteBlock row{CacheConfig::kLineBytes};
  ByteBlock image;
};

class ThreadContext {
 public:
  ThreadContext(RunContext& shared_run, SharedMemory& shared_memory, std::int64_t on_site, std::int64_t in_slot)
      : run(shared_run), site(on_site), slot(in_slot), shared_(shared_memory) {}

  [[nodiscard]] const Kernel& kernel() const { return run.launch.kernel; }
  [[nodiscard]] const Observers& observers() const { return run.launch.observers; }

  // `describe` returns a Finding with a message and help.
  template <class Describe>
  void warn(const Rule& rule, Describe&& describe) {
    const auto [entry, fresh] = run.warnings.try_emplace({&rule, origin.site});
    if (fresh) {
      entry->second = describe();
      entry->second.rule = &rule;
      entry->second.labels = {{origin}};
    }
    observers()(&Observer::found, entry->second);
  }

  // Both take bytes inside `buffer`. write() skips a buffer that is not tracked.
  void read(const Buffer& buffer, GlobalAddress address, Bytes size, ByteBlock& into, Bytes offset) const {
    run.launch.memory.read(buffer, address, size, into, offset);
  }
  void write(const Buffer& buffer, GlobalAddress address, Bytes size, const ByteBlock& from, Bytes offset) const;
  void announce(const Buffer& buffer, const GlobalBox& box, AccessKind kind) const {
    observers()(&Observer::global_accessed, {origin, buffer, box, kind});
  }
  // Counts a block message or a tile move among the copies. To the checker it is an ordinary access.
  void announce_copy(Direction direction, Bytes bytes, std::int64_t requests, Cycles issued, Cycles finished,
                     const LatencyBreakdown& latency) const {
    observers()(&Observer::copy_finished, {origin, direction, bytes, requests, issued, issued, finished, latency});
  }

  // Both check the lanes, of which one at least must be active, and move their bytes.
  void access_global(const op::LaneAccess& access);
  BankCost access_shared(const op::LaneAccess& access, const BankCounter& count);

  RunContext& run;
  const std::int64_t site;
  const std::int64_t slot;  // among the site's threads
  Origin origin;

 private:
  void access_buffer(const op::LaneAccess& access, LaneMask mask, const Buffer& buffer);
  void announce_flags(const op::LaneAccess& access, bool after) const;

  SharedMemory& shared_;
};

// Adds the lines under the active lanes to `lines`, which stays sorted and free of repeats.
void add_lines(const op::LaneAccess& access, std::vector<LineNumber>& lines);

}  // namespace tmasim::intel
