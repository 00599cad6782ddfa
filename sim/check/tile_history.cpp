#include "sim/check/tile_history.h"

namespace tmasim::check {

void TileHistory::insert(std::ptrdiff_t place, const Access& access, const PackedTile& tile) {
  entries_.insert(entries_.begin() + place, {tile, access});
  const auto index = static_cast<std::uint16_t>(std::min<std::ptrdiff_t>(place, UINT16_MAX));
  const auto reached =
      static_cast<std::int16_t>(std::min(ceil_div(tile.bounds().end, std::int64_t{1} << kPageBits), kPages));
  const std::uint16_t step = entries_.size() <= UINT16_MAX ? 1 : 0;
  for (std::int16_t page = 0; page < kPages; ++page) {
    const std::uint16_t first = first_by_page_[page];
    const std::uint16_t moved = first + step;
    const std::uint16_t if_later = page < reached ? index : moved;
    first_by_page_[page] = first < index ? first : if_later;
  }
}

}  // namespace tmasim::check
