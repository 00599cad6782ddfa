// The latest asynchronous reads, or writes, of each tile of one CTA's shared memory.
#pragma once

#include "models/memory/address_hash.h"
#include "sim/check/access.h"
#include "sim/check/byte_set.h"

namespace tmasim::check {

class TileHistory {
 public:
  // Returns whether the tile is new, as opposed to touched again.
  bool record(const Access& access, const TileBytes& bytes) {
    const Key key = key_of(access, bytes);
    // A plain write stands in for the earlier writes of its tile: they were ordered before it, or have been reported.
    const bool exclusive = access.mode.writes && !access.mode.strong;
    Key* const end = keys_.data() + keys_.size();
    Key* old = keys_.data() + first_near(bytes.bounds.begin);
    while (old != end && old->tile < key.tile) ++old;
    for (; old != end && old->tile == key.tile; ++old) {
      const bool same_slot = old->stamp.slot == key.stamp.slot;
      if (!exclusive && !same_slot) continue;
      // The warps of a warpgroup read one operand under one stamp.
      if (same_slot && old->stamp.epoch == key.stamp.epoch) return false;
      old->stamp = key.stamp;
      latest_[old - keys_.data()] = {access.origin, access.barrier};
      return false;
    }
    insert(old - keys_.data(), key, access, bytes.tile);
    return true;
  }

  // Calls visit(access, tile) for each access within `bounds` that the clock does not know.
  template <class Visit>
  void for_each_unknown(const LocalClock& clock, ByteRange bounds, Visit&& visit) const {
    const Key* const end = keys_.data() + keys_.size();
    for (const Key* old = keys_.data() + first_near(bounds.begin - longest_ + 1);
         old != end && old->begin() < bounds.end; ++old) {
      if (old->end() <= bounds.begin || clock.knows(old->stamp)) continue;
      const std::ptrdiff_t place = old - keys_.data();
      visit(Access{latest_[place].origin, old->stamp, shapes_[place].mode, latest_[place].barrier},
            shapes_[place].tile);
    }
  }

 private:
  static constexpr int kPageBits = 11;
  static constexpr std::int64_t kPages = 128;

  // All that is read while nothing races. The host's cache misses are most of the checker's cost, so it is small.
  struct Key {
    // From the top: the first and the last bound, in 20 bits of chunks each; and a hash of the tile and the mode, which
    // tells apart the few that have the same bounds.
    std::uint64_t tile;
    Stamp stamp;

    [[nodiscard]] std::int64_t begin() const { return static_cast<std::int64_t>(tile >> 44) * SharedTile::kChunkBytes; }
    [[nodiscard]] std::int64_t end() const {
      return static_cast<std::int64_t>(tile >> 24 & 0xFFFFF) * SharedTile::kChunkBytes;
    }
  };
  struct Latest {
    Origin origin;
    std::int32_t barrier;
  };
  struct Shape {
    Mode mode;
    SharedTile tile;
  };

  static Key key_of(const Access& access, const TileBytes& bytes) {
    const SharedTile& tile = bytes.tile;
    const auto chunks = [](std::int64_t bound) { return static_cast<std::uint64_t>(bound) / SharedTile::kChunkBytes; };
    const int kind =
        static_cast<int>(access.mode.agent) << 4 | static_cast<int>(tile.swizzle) << 1 | (access.mode.strong ? 1 : 0);
    const std::uint64_t shape =
        tile.rows << 44 ^ tile.row_bytes << 28 ^ tile.pitch << 12 ^ (tile.offset - bytes.bounds.begin) << 4 ^ kind;
    return {chunks(bytes.bounds.begin) << 44 | chunks(bytes.bounds.end) << 24 | scatter(shape) >> 40, access.stamp};
  }
  // No key before this one begins at or after the address.
  [[nodiscard]] std::size_t first_near(std::int64_t address) const {
    return first_by_page_[std::clamp<std::int64_t>(address >> kPageBits, 0, kPages - 1)];
  }
  void insert(std::ptrdiff_t place, const Key& key, const Access& access, const SharedTile& tile);

  CompactVector<Key> keys_;  // in order, as are the next two
  CompactVector<Latest> latest_;
  CompactVector<Shape> shapes_;
  Bytes longest_ = 0;
  std::array<std::uint16_t, kPages> first_by_page_{};  // how many keys begin before each, as far as 16 bits go
};

}  // namespace tmasim::check
