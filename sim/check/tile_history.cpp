#include "sim/check/tile_history.h"

namespace tmasim::check {

void TileHistory::insert(std::ptrdiff_t place, const Key& key, const Access& access, const SharedTile& tile) {
  keys_.insert(keys_.begin() + place, key);
  latest_.insert(latest_.begin() + place, {access.origin, access.barrier});
  shapes_.insert(shapes_.begin() + place, {access.mode, tile});
  longest_ = std::max(longest_, key.end() - key.begin());
  if (keys_.size() > UINT16_MAX) return;
  for (std::int64_t page = (key.begin() >> kPageBits) + 1; page < kPages; ++page) ++first_by_page_[page];
}

}  // namespace tmasim::check
