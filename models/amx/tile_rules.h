// The configurations that ldtilecfg accepts, and the tiles and rows that instructions may use (Intel's Software
// Developer's Manual, volume 2). Every function throws Fault where the hardware raises #GP or #UD.
#pragma once

#include <span>

#include "models/amx/instruction.h"
#include "models/core/kernel.h"

namespace tmasim::amx {

constexpr Bytes kConfigBytes = 64;
using ConfigImage = std::span<std::byte, kConfigBytes>;

// The state that loading `config` leaves.
TileConfig checked_config(const TileConfig& config);
TileConfig decode_config(ConfigImage image);
void encode_config(const TileConfig& config, ConfigImage image);

const TileShape& valid_tile(const TileConfig& config, std::int64_t tile);
void check_multiply(const TileConfig& config, const std::array<std::int64_t, 3>& tiles);

// The rows that one load or store moves, in order.
struct Rows {
  std::int64_t first = 0;  // in the tile
  std::int64_t count = 0;
  Bytes bytes = 0;
  GlobalAddress address = 0;  // of row `first`
  Bytes stride = 0;

  [[nodiscard]] GlobalAddress address_of(std::int64_t index) const { return address + index * stride; }
  [[nodiscard]] bool overlap() const { return count > 1 && std::abs(stride) < bytes; }
  [[nodiscard]] GlobalBox box() const;
};

// A stride too large for any buffer is clamped, so that the rows' addresses do not overflow.
Rows rows_of(const Move& move, const TileShape& shape, std::int64_t start_row);

}  // namespace tmasim::amx
