// What a thread asks of the AMX unit. Operands are unchecked.
#pragma once

#include <optional>
#include <variant>

#include "models/core/byte_block.h"

namespace tmasim::amx {

constexpr std::int64_t kTiles = 8;
constexpr std::int64_t kMostRows = 16;
constexpr Bytes kRowBytes = 64;
constexpr Bytes kTileBytes = kMostRows * kRowBytes;

struct TileShape {
  std::int64_t rows = 0;
  Bytes bytes = 0;  // of a row: `colsb`
  bool operator==(const TileShape&) const = default;
};

struct TileConfig {
  std::int64_t palette = 0;
  std::int64_t start_row = 0;
  std::array<TileShape, kTiles> shapes{};
  bool operator==(const TileConfig&) const = default;
};

// ldtilecfg and sttilecfg, of a 64-byte image in memory.
struct ConfigMove {
  bool stores = false;
  GlobalAddress address = 0;
};

// A tile that a compiler allocates and configures, whose kTileBytes the front end holds.
struct CompilerTile {
  TileShape shape;
  ByteBlock* bytes = nullptr;
};

// tileloadd, tileloaddt1 and tilestored.
struct Move {
  bool stores = false;
  std::variant<std::int64_t, CompilerTile> tile{};
  GlobalAddress address = 0;
  Bytes stride = 0;
  bool streaming = false;  // the T1 hint
};

struct Zero {
  std::int64_t tile = 0;
};

// Any tdp* instruction. It takes time, and leaves the accumulator unknown.
struct Multiply {
  std::optional<std::array<std::int64_t, 3>> tiles{};  // the accumulator and the factors, unless a compiler holds them
  Cycles sum_ready = 0;                                // of a compiler's accumulator
};

// A TileConfig is ldtilecfg of its image. One of palette 0 is also tilerelease.
struct Instruction : std::variant<TileConfig, ConfigMove, Move, Zero, Multiply> {
  using variant::variant;
};

}  // namespace tmasim::amx
