// The tensor maps that one SM has fetched. An entry stays as it was fetched, however the map is edited afterwards,
// until an acquire fence drops it or it is the least recently used.
#pragma once

#include <algorithm>
#include <vector>

#include "models/core/tensor_map.h"

namespace tmasim::nvidia {

class DescriptorCache {
 public:
  struct Entry {
    GlobalAddress address = 0;
    std::uint64_t last_use = 0;
    Cycles arrives = 0;
    TensorMap map;
  };

  explicit DescriptorCache(std::int64_t capacity) : capacity_(static_cast<std::size_t>(capacity)) {}

  const Entry* find(GlobalAddress address) {
    const auto entry = std::ranges::find(entries_, address, &Entry::address);
    if (entry == entries_.end()) return nullptr;
    entry->last_use = ++uses_;
    return &*entry;
  }

  const Entry& insert(GlobalAddress address, const TensorMap& map, Cycles arrives) {
    if (entries_.size() == capacity_) entries_.erase(std::ranges::min_element(entries_, {}, &Entry::last_use));
    return entries_.emplace_back(Entry{address, ++uses_, arrives, map});
  }

  // Returns whether it held the map.
  bool drop(GlobalAddress address) {
    return std::erase_if(entries_, [&](const Entry& entry) { return entry.address == address; }) > 0;
  }

 private:
  std::size_t capacity_;
  std::vector<Entry> entries_;
  std::uint64_t uses_ = 0;
};

}  // namespace tmasim::nvidia
