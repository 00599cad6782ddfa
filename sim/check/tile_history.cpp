#include "sim/check/tile_history.h"

namespace tmasim::check {

void TileHistory::insert(std::size_t place, const Key& key, const Access& access, const SharedTile& tile) {
  keys_.insert(keys_.nth(place), key);
  details_.insert(details_.nth(place), {access.origin, access.barrier, access.mode, tile});
  longest_ = std::max(longest_, key.end - key.begin);
  if (keys_.size() <= kMostUnindexed) return;

  first_by_page_.clear();
  for (std::uint32_t index = 0; index < keys_.size(); ++index) {
    const std::size_t page = keys_[index].begin >> kPageBits;
    if (page >= first_by_page_.size()) first_by_page_.resize(page + 1, index);
  }
}

}  // namespace tmasim::check
