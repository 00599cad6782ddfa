#include "sim/check/tile_history.h"

namespace tmasim::check {

bool TileHistory::record(const Access& access, const TileBytes& bytes) {
  const auto [begin, end] = bytes.bounds;
  // A plain write stands in for the earlier writes of its tile: they were ordered before it, or have been reported.
  const bool exclusive = access.mode.writes && !access.mode.strong;
  auto key = keys_.begin() + (first_from(begin) - keys_.cbegin());
  for (; key != keys_.end() && key->begin == begin; ++key) {
    if (key->end != end || (!exclusive && key->stamp.slot != access.stamp.slot)) continue;
    Record& old = records_[key->record];
    if (old.tile != bytes.tile || (!exclusive && old.access.mode != access.mode)) continue;
    key->stamp = access.stamp;
    old.access = access;
    return false;
  }
  keys_.insert(key, {static_cast<std::int32_t>(begin), static_cast<std::int32_t>(end), access.stamp,
                     static_cast<std::uint32_t>(records_.size())});
  records_.push_back({bytes.tile, access});
  longest_ = std::max(longest_, end - begin);
  return true;
}

}  // namespace tmasim::check
