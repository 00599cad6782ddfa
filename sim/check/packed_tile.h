// A SharedTile that lies within shared memory, in the form that the checker stores and compares.
#pragma once

#include "sim/check/byte_set.h"

namespace tmasim::check {

class PackedTile {
 public:
  explicit PackedTile(const SharedTile& tile)
      : begin_(static_cast<std::int32_t>(tile.lower_bound())),
        end_(static_cast<std::int32_t>(tile.upper_bound())),
        shape_(kRowBytes.put(tile.row_bytes) | kPitch.put(tile.rows > 1 ? tile.pitch : 0) |
               kHead.put(tile.offset - begin_) | kTail.put(end_ - tile.end()) |
               kSwizzle.put(static_cast<std::int64_t>(tile.swizzle))) {}

  bool operator==(const PackedTile&) const = default;
  [[nodiscard]] ByteRange bounds() const { return {begin_, end_}; }
  // Its high bits are the good ones.
  [[nodiscard]] std::uint64_t shape_hash(std::uint64_t salt) const { return (shape_ + salt) * 0x9E3779B97F4A7C15ULL; }
  [[nodiscard]] TileBytes bytes() const {
    SharedTile tile{begin_ + kHead.get(shape_), kRowBytes.get(shape_), 1, kPitch.get(shape_),
                    static_cast<Swizzle>(kSwizzle.get(shape_))};
    if (tile.pitch > 0) tile.rows += (end_ - kTail.get(shape_) - tile.end()) / tile.pitch;
    return TileBytes(tile);
  }

 private:
  struct Field {
    int first;
    int bits;

    [[nodiscard]] std::uint64_t put(std::int64_t value) const { return static_cast<std::uint64_t>(value) << first; }
    [[nodiscard]] std::int64_t get(std::uint64_t word) const {
      return static_cast<std::int64_t>(word >> first & ((std::uint64_t{1} << bits) - 1));
    }
  };
  // A tile is smaller than the largest shared memory, 8 MiB.
  static constexpr Field kRowBytes{0, 23};
  static constexpr Field kPitch{23, 23};
  static constexpr Field kHead{46, 7};  // what the bounds add at either end
  static constexpr Field kTail{53, 7};
  static constexpr Field kSwizzle{60, 3};

  std::int32_t begin_;
  std::int32_t end_;
  std::uint64_t shape_;
};

}  // namespace tmasim::check
