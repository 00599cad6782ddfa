#include "models/amx/tile_rules.h"

#include <fmt/core.h>

#include "models/intel/rules.h"

namespace tmasim::amx {
namespace {

constexpr int kBytesField = 16;  // 16 bits a tile
constexpr int kRowsField = 48;   // 8 bits a tile

[[noreturn]] void reject(const std::string& cause, std::string help) {
  throw Fault(rules::kIllegalTileConfig, cause + " (#GP)", std::move(help));
}

[[noreturn]] void unusable(const std::string& cause, std::string help) {
  throw Fault(rules::kUnusableTile, cause + " (#UD)", std::move(help));
}

void check_shape(std::size_t tile, const TileShape& shape) {
  if (shape.rows < 0 || shape.rows > kMostRows) {
    reject(fmt::format("tile {} has {} rows; a tile has 0 to {}", tile, shape.rows, kMostRows),
           "spread the rows over more tiles");
  }
  if (shape.bytes < 0 || shape.bytes > kRowBytes) {
    reject(fmt::format("tile {} has {} bytes a row; a row has 0 to {}", tile, shape.bytes, kRowBytes),
           "spread the columns over more tiles");
  }
  if ((shape.rows == 0) != (shape.bytes == 0)) {
    reject(fmt::format("tile {} has {} rows of {} bytes", tile, shape.rows, shape.bytes),
           "make both 0 for an unused tile, or neither");
  }
}

void check_movable(const TileShape& shape) {
  if (shape.bytes % 4 == 0) return;
  unusable(fmt::format("the tile's rows have {} bytes, which is not a multiple of 4", shape.bytes),
           fmt::format("configure {} bytes a row", round_up(shape.bytes, 4)));
}

}  // namespace

TileConfig checked_config(const TileConfig& config) {
  if (config.palette == 0) return {};
  if (config.palette != 1)
    reject(fmt::format("there is no palette {}", config.palette), "use 1, or 0 to release the tiles");
  if (config.start_row < 0 || config.start_row > UINT8_MAX) {
    reject(fmt::format("start_row {} is not within 0 to 255", config.start_row), "it is 0 unless a move is to resume");
  }
  for (std::size_t tile = 0; tile < kTiles; ++tile) check_shape(tile, config.shapes[tile]);
  return config;
}

TileConfig decode_config(ConfigImage image) {
  const auto field = [&](std::int64_t offset) { return std::to_integer<std::int64_t>(image[offset]); };
  TileConfig config{field(0), field(1)};
  for (std::int64_t tile = 0; tile < kTiles; ++tile) {
    config.shapes[tile] = {field(kRowsField + tile), field(kBytesField + 2 * tile) | field(kBytesField + 2 * tile + 1)
                                                                                         << 8};
  }
  std::array<std::byte, kConfigBytes> canonical{};
  encode_config(config, canonical);
  const auto reserved = std::ranges::mismatch(image, canonical).in1 - image.begin();
  if (config.palette == 1 && reserved < kConfigBytes) {
    reject(fmt::format("reserved byte {} of the configuration is {}, not 0", reserved, field(reserved)),
           fmt::format("clear all {} bytes before filling in the fields", kConfigBytes));
  }
  return checked_config(config);
}

void encode_config(const TileConfig& config, ConfigImage image) {
  std::ranges::fill(image, std::byte{0});
  image[0] = static_cast<std::byte>(config.palette);
  image[1] = static_cast<std::byte>(config.start_row);
  for (std::size_t tile = 0; tile < kTiles; ++tile) {
    image[kBytesField + 2 * tile] = static_cast<std::byte>(config.shapes[tile].bytes);
    image[kBytesField + 2 * tile + 1] = static_cast<std::byte>(config.shapes[tile].bytes >> 8);
    image[kRowsField + tile] = static_cast<std::byte>(config.shapes[tile].rows);
  }
}

const TileShape& valid_tile(const TileConfig& config, std::int64_t tile) {
  if (config.palette == 0) unusable("no tiles are configured", "configure them first, and again after a release");
  if (tile < 0 || tile >= kTiles)
    unusable(fmt::format("there is no tile {}", tile), fmt::format("use 0 to {}", kTiles - 1));
  if (config.shapes[tile].rows == 0) {
    unusable(fmt::format("tile {} is configured with 0 rows", tile), "give it rows and bytes in the configuration");
  }
  return config.shapes[tile];
}

void check_multiply(const TileConfig& config, const std::array<std::int64_t, 3>& tiles) {
  const TileShape& sum = valid_tile(config, tiles[0]);
  const TileShape& left = valid_tile(config, tiles[1]);
  const TileShape& right = valid_tile(config, tiles[2]);
  if (tiles[0] == tiles[1] || tiles[0] == tiles[2] || tiles[1] == tiles[2]) {
    unusable(fmt::format("the multiply names tiles {}, {} and {}", tiles[0], tiles[1], tiles[2]),
             "use three different tiles");
  }
  check_movable(sum);
  if (sum.rows != left.rows || sum.bytes != right.bytes || left.bytes != 4 * right.rows) {
    unusable(fmt::format("{} rows of {} bytes times {} rows of {} bytes do not give {} rows of {} bytes", left.rows,
                         left.bytes, right.rows, right.bytes, sum.rows, sum.bytes),
             "the sum has the rows of a and the bytes of b, and b has a row for every 4 bytes of a's");
  }
}

GlobalBox Rows::box() const {
  const GlobalAddress lowest = std::min(address, address_of(count - 1));
  const Bytes step = std::abs(stride);
  if (count == 1 || step <= bytes) return {lowest, (count - 1) * step + bytes};
  return {lowest, bytes, count, step};
}

Rows rows_of(const Move& move, const TileShape& shape, std::int64_t start_row) {
  check_movable(shape);
  if (start_row >= shape.rows) {
    unusable(fmt::format("start_row is {}, but the tile has {} rows", start_row, shape.rows),
             "start_row is 0 unless a move is to resume");
  }
  constexpr std::int64_t kFar = std::int64_t{1} << 56;
  const auto address = static_cast<GlobalAddress>(static_cast<std::uint64_t>(move.address) +
                                                  static_cast<std::uint64_t>(move.stride) * start_row);
  return {start_row, shape.rows - start_row, shape.bytes, std::clamp(address, -kFar, kFar),
          std::clamp(move.stride, -kFar, kFar)};
}

}  // namespace tmasim::amx
