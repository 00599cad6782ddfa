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
    std::size_t place = first_near(key.begin);
    for (; place < keys_.size() && keys_[place].begin <= key.begin; ++place) {
      Key& old = keys_[place];
      if (old.shape != key.shape || old.begin != key.begin || old.end != key.end) continue;
      if (!exclusive && old.stamp.slot != key.stamp.slot) continue;
      old.stamp = key.stamp;
      details_[place].origin = access.origin;
      details_[place].barrier = access.barrier;
      return false;
    }
    insert(place, key, access, bytes.tile);
    return true;
  }

  // Calls visit(access, tile) for each access within `bounds` that the clock does not know.
  template <class Visit>
  void for_each_unknown(const LocalClock& clock, ByteRange bounds, Visit&& visit) const {
    const auto begin = static_cast<int>(bounds.begin / kChunk);
    const auto end = static_cast<int>((bounds.end + kChunk - 1) / kChunk);
    for (std::size_t place = first_near(begin - longest_ + 1); place < keys_.size(); ++place) {
      const Key& old = keys_[place];
      if (old.begin >= end) return;
      if (old.end <= begin || clock.knows(old.stamp)) continue;
      const Details& details = details_[place];
      visit(Access{details.origin, old.stamp, details.mode, details.barrier}, details.tile);
    }
  }

 private:
  static constexpr Bytes kChunk = SharedTile::kChunkBytes;
  static constexpr int kPageBits = 8;  // of a count of chunks
  static constexpr std::size_t kMostUnindexed = 16;

  // All that is read while nothing races. The host's cache misses are most of the checker's cost, so it is small.
  struct Key {
    std::uint64_t begin : 20;  // in chunks
    std::uint64_t end : 20;
    std::uint64_t shape : 24;  // a hash of the tile and the mode, which tells apart the few that have the same bounds
    Stamp stamp;
  };
  struct Details {
    Origin origin;
    std::int32_t barrier;
    Mode mode;
    SharedTile tile;
  };

  static Key key_of(const Access& access, const TileBytes& bytes) {
    const SharedTile& tile = bytes.tile;
    const auto kind =
        static_cast<int>(access.mode.agent) << 4 | static_cast<int>(tile.swizzle) << 1 | (access.mode.strong ? 1 : 0);
    const std::uint64_t fields =
        tile.rows << 44 ^ tile.row_bytes << 28 ^ tile.pitch << 12 ^ (tile.offset - bytes.bounds.begin) << 4 ^ kind;
    return {static_cast<std::uint64_t>(bytes.bounds.begin) / kChunk,
            static_cast<std::uint64_t>(bytes.bounds.end) / kChunk, scatter(fields) >> 40, access.stamp};
  }
  // No key before this one begins at or after the chunk.
  [[nodiscard]] std::size_t first_near(std::int64_t chunk) const {
    if (first_by_page_.empty() || chunk < 0) return 0;
    return first_by_page_[std::min<std::size_t>(chunk >> kPageBits, first_by_page_.size() - 1)];
  }
  void insert(std::size_t place, const Key& key, const Access& access, const SharedTile& tile);

  CompactVector<Key> keys_;  // by first byte
  CompactVector<Details> details_;
  CompactVector<std::uint32_t> first_by_page_;
  std::int32_t longest_ = 0;
};

}  // namespace tmasim::check
