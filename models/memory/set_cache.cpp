#include "models/memory/set_cache.h"

#include <algorithm>
#include <fmt/core.h>
#include <new>

namespace tmasim {

void CacheConfig::declare(const ParameterSection& section, Bytes largest) {
  section.add("size", &size, "bytes", "capacity", {kLineBytes, static_cast<double>(largest)});
  section.add("ways", &ways, "lines", "associativity", {1, 256});
  section.cycles("latency", &latency, "from a load's issue to its result, when it hits here");
}

void CacheConfig::validate(const std::string& section) const {
  if (size % (ways * kLineBytes) == 0) return;
  throw ImpossibleConfig({section + ".size", section + ".ways"},
                         fmt::format("{}.size is {} bytes, which is not a multiple of {} ways of {} bytes", section,
                                     size, ways, kLineBytes));
}

SetCache::SetCache(const CacheConfig& config)
    : sets_(config.sets()),
      set_mask_(std::has_single_bit(static_cast<std::uint64_t>(sets_)) ? sets_ - 1 : -1),
      ways_(config.ways),
      entries_(static_cast<Entry*>(std::calloc(sets_ * ways_, sizeof(Entry)))) {
  if (!entries_) throw std::bad_alloc();
}

bool SetCache::touch(LineNumber line, bool dirties) {
  const auto ways = ways_of(set_of(line));
  const Entry wanted = entry_of(line) | 1;
  const auto found = std::ranges::find_if(ways, [&](Entry entry) { return (entry | 1) == wanted; });
  if (found == ways.end()) return false;
  const Entry entry = dirties ? wanted : *found;
  dirty_lines_ += entry - *found;
  std::copy_backward(ways.begin(), found, found + 1);
  ways.front() = entry;
  return true;
}

std::optional<LineNumber> SetCache::insert(LineNumber line, bool dirty, Keep keep) {
  const auto ways = ways_of(set_of(line));
  const Entry victim = ways.back();
  const Entry entry = entry_of(line) | (dirty ? 1 : 0);
  if (keep == Keep::kBriefly) {
    *std::find(ways.begin(), ways.end() - 1, 0) = entry;
  } else {
    std::copy_backward(ways.begin(), ways.end() - 1, ways.end());
    ways.front() = entry;
  }
  dirty_lines_ += (entry & 1) - (victim & 1);
  return (victim & 1) != 0 ? std::optional(line_in(victim)) : std::nullopt;
}

bool SetCache::erase(LineNumber line) {
  if (!touch(line)) return false;
  const auto ways = ways_of(set_of(line));
  const Entry dirty = ways.front() & 1;
  dirty_lines_ -= dirty;
  *std::copy(ways.begin() + 1, ways.end(), ways.begin()) = 0;
  return dirty != 0;
}

std::vector<LineNumber> SetCache::clean() {
  std::vector<LineNumber> written;
  for (Entry* entry = entries_.get(); dirty_lines_ > 0; ++entry) {
    if ((*entry & 1) == 0) continue;
    written.push_back(line_in(--*entry));
    --dirty_lines_;
  }
  return written;
}

void SetCache::drop_clean_lines() {
  for (std::int64_t set = 0; set < sets_; ++set) {
    std::ranges::fill(std::ranges::remove_if(ways_of(set), [](Entry entry) { return (entry & 1) == 0; }), 0);
  }
}

void SetCache::drop_all() {
  std::fill_n(entries_.get(), sets_ * ways_, 0);
  dirty_lines_ = 0;
}

}  // namespace tmasim
