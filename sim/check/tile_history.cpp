#include "sim/check/tile_history.h"

namespace tmasim::check {

void TileHistory::insert(std::ptrdiff_t place, const Access& access, const PackedTile& tile) {
  entries_.insert(entries_.begin() + place, {tile, access});
  const auto index = static_cast<std::uint16_t>(std::min<std::ptrdiff_t>(place, UINT16_MAX));
  const std::int64_t reached = std::min(ceil_div(tile.bounds().end, std::int64_t{1} << kPageBits), kPages);
  for (std::uint16_t& first : std::span(first_by_page_).first(reached)) first = std::min(first, index);
  if (entries_.size() > UINT16_MAX) return;
  for (std::uint16_t& first : std::span(first_by_page_).subspan(reached)) first += first >= index ? 1 : 0;
}

}  // namespace tmasim::check
