// The tags of a set-associative cache that evicts its least recently used line. It knows nothing of time or data.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "models/core/parameters.h"
#include "models/core/units.h"

namespace tmasim {

using LineNumber = std::int64_t;  // an address divided by the line size

struct CacheConfig {
  static constexpr Bytes kLineBytes = 64;

  Bytes size = 0;
  std::int64_t ways = 0;
  Cycles latency = 0;

  [[nodiscard]] std::int64_t sets() const { return size / kLineBytes / ways; }
  void declare(const ParameterSection& section, Bytes largest);
  // Throws ImpossibleConfig.
  void validate(const std::string& section) const;
};

constexpr LineNumber line_of(GlobalAddress address) { return address / CacheConfig::kLineBytes; }

class SetCache {
 public:
  enum class Keep : std::uint8_t { kNormally, kBriefly };  // a line kept briefly is its set's next victim

  explicit SetCache(const CacheConfig& config);

  [[nodiscard]] std::int64_t set_of(LineNumber line) const { return set_mask_ >= 0 ? line & set_mask_ : line % sets_; }

  // If the line is present, makes it the most recently used.
  bool touch(LineNumber line, bool dirties = false);
  // The line must be absent. Returns the line that it evicts, if that was dirty.
  std::optional<LineNumber> insert(LineNumber line, bool dirty = false, Keep keep = Keep::kNormally);
  // Returns whether the line was dirty.
  bool erase(LineNumber line);
  // Marks every line clean, and returns those that were dirty.
  std::vector<LineNumber> clean();
  void drop_clean_lines();
  void drop_all();

 private:
  using Entry = std::int64_t;  // 0 if empty; the low bit marks a dirty line
  struct Free {
    void operator()(Entry* entries) const { std::free(entries); }
  };

  static constexpr Entry entry_of(LineNumber line) { return (line + 1) << 1; }
  static constexpr LineNumber line_in(Entry entry) { return (entry >> 1) - 1; }
  // Most recently used first, and empty ways last.
  std::span<Entry> ways_of(std::int64_t set) { return {entries_.get() + set * ways_, static_cast<std::size_t>(ways_)}; }

  std::int64_t sets_;
  std::int64_t set_mask_;  // negative unless the sets are a power of two
  std::int64_t ways_;
  std::int64_t dirty_lines_ = 0;
  std::unique_ptr<Entry, Free> entries_;  // from calloc, so that untouched sets take no host memory
};

}  // namespace tmasim
