// The latest asynchronous reads, or writes, of each tile of one CTA's shared memory.
#pragma once

#include "sim/check/access.h"
#include "sim/check/packed_tile.h"

namespace tmasim::check {

class TileHistory {
 public:
  // Returns whether the tile is new, as opposed to touched again.
  bool record(const Access& access, const PackedTile& tile) {
    // A plain write stands in for the earlier writes of its tile: they were ordered before it, or have been reported.
    const bool exclusive = access.mode.writes && !access.mode.strong;
    const std::int64_t begin = tile.bounds().begin;
    Entry* const end = entries_.data() + entries_.size();
    Entry* old = entries_.data() + first_near(begin);
    for (; old != end && old->tile.bounds().begin <= begin; ++old) {
      if (old->tile != tile || old->access.mode != access.mode) continue;
      const bool same_slot = old->access.stamp.slot == access.stamp.slot;
      if (!exclusive && !same_slot) continue;
      // The warps of a warpgroup read one operand under one stamp.
      if (!same_slot || old->access.stamp.epoch != access.stamp.epoch) old->access = access;
      return false;
    }
    insert(old - entries_.data(), access, tile);
    return true;
  }

  // Calls visit(access, tile) for each access within `bounds` that the clock does not know.
  template <class Visit>
  void for_each_unknown(const LocalClock& clock, ByteRange bounds, Visit&& visit) const {
    const Entry* const end = entries_.data() + entries_.size();
    for (const Entry* old = entries_.data() + first_near(bounds.begin);
         old != end && old->tile.bounds().begin < bounds.end; ++old) {
      if (!clock.knows(old->access.stamp) && old->tile.bounds().end > bounds.begin) visit(old->access, old->tile);
    }
  }

 private:
  static constexpr int kPageBits = 11;
  static constexpr std::int64_t kPages = 128;

  struct Entry {
    PackedTile tile;
    Access access;
  };

  // No entry before this one reaches the address.
  [[nodiscard]] std::size_t first_near(std::int64_t address) const {
    return first_by_page_[std::min(address >> kPageBits, kPages - 1)];
  }
  void insert(std::ptrdiff_t place, const Access& access, const PackedTile& tile);

  Few<Entry> entries_;                                 // by where they begin
  std::array<std::uint16_t, kPages> first_by_page_{};  // that ends after the page's start, as far as 16 bits go
};

}  // namespace tmasim::check
