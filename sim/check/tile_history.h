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
    const auto is_superseded = [&](const Entry& old) {
      return old.tile == tile && (exclusive || old.access.stamp.slot == access.stamp.slot) &&
             old.access.mode == access.mode;
    };
    std::uint8_t& hint = hints_[tile.shape_hash(exclusive ? 0 : access.stamp.slot) >> (64 - kHintBits)];
    const std::int64_t begin = tile.bounds().begin;
    const std::size_t near = first_near(begin);
    std::size_t place = near + hint;
    if (place >= entries_.size() || !is_superseded(entries_[place])) {
      for (place = near; place < entries_.size() && entries_[place].tile.bounds().begin <= begin; ++place) {
        if (is_superseded(entries_[place])) break;
      }
      hint = static_cast<std::uint8_t>(place - near);
      if (place == entries_.size() || !is_superseded(entries_[place])) {
        insert(static_cast<std::ptrdiff_t>(place), access, tile);
        return true;
      }
    }
    // The warps of a warpgroup read one operand under one stamp.
    Access& old = entries_[place].access;
    if (old.stamp.slot != access.stamp.slot || old.stamp.epoch != access.stamp.epoch) old = access;
    return false;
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
  static constexpr int kHintBits = 6;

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
  std::array<std::uint8_t, 1 << kHintBits> hints_{};   // by shape and slot, how far into its page an entry last lay
};

}  // namespace tmasim::check
