#include "sim/check/tile_history.h"

namespace tmasim::check {

void TileHistory::insert(std::size_t place, const Access& access, const TileBytes& bytes) {
  const auto narrow = [](std::int64_t value) { return static_cast<std::int32_t>(value); };
  const auto [begin, end] = bytes.bounds;
  const SharedTile& tile = bytes.tile;
  Record record{narrow(begin),     narrow(end),        narrow(tile.offset), narrow(tile.row_bytes),
                narrow(tile.rows), narrow(tile.pitch), tile.swizzle};
  record.set(access);
  records_.insert(records_.begin() + static_cast<std::ptrdiff_t>(place), record);
  longest_ = std::max(longest_, end - begin);
  if (records_.size() <= kMostUnindexed) return;

  first_by_page_.clear();
  for (std::uint32_t index = 0; index < records_.size(); ++index) {
    const auto page = static_cast<std::size_t>(records_[index].begin >> kPageBits);
    if (page >= first_by_page_.size()) first_by_page_.resize(page + 1, index);
  }
}

}  // namespace tmasim::check
