// The latest asynchronous reads, or writes, of each tile of one CTA's shared memory.
#pragma once

#include "sim/check/access.h"
#include "sim/check/byte_set.h"

namespace tmasim::check {

class TileHistory {
 public:
  // Returns whether the tile is new, as opposed to touched again.
  bool record(const Access& access, const TileBytes& bytes) {
    // A plain write stands in for the earlier writes of its tile: they were ordered before it, or have been reported.
    const bool exclusive = access.mode.writes && !access.mode.strong;
    std::size_t place = first_near(bytes.bounds.begin);
    for (; place < records_.size() && records_[place].begin <= bytes.bounds.begin; ++place) {
      Record& old = records_[place];
      if (!old.holds(bytes.tile)) continue;
      if (!exclusive && (old.stamp.slot != access.stamp.slot || old.mode != access.mode)) continue;
      old.set(access);
      return false;
    }
    insert(place, access, bytes);
    return true;
  }

  // Calls visit(access, tile) for each access within `bounds` that the clock does not know.
  template <class Visit>
  void for_each_unknown(const LocalClock& clock, ByteRange bounds, Visit&& visit) const {
    for (const Record& old : std::span(records_).subspan(first_near(bounds.begin - longest_ + 1))) {
      if (old.begin >= bounds.end) return;
      if (old.end > bounds.begin && !clock.knows(old.stamp)) [[unlikely]]
        visit(Access{old.origin, old.stamp, old.mode, old.barrier}, old.tile());
    }
  }

 private:
  static constexpr int kPageBits = 11;
  static constexpr std::size_t kMostUnindexed = 4;

  // A tile and its access, in one line of the host's cache.
  struct alignas(64) Record {
    std::int32_t begin;
    std::int32_t end;
    std::int32_t offset;
    std::int32_t row_bytes;
    std::int32_t rows;
    std::int32_t pitch;
    Swizzle swizzle;
    Mode mode{};
    std::int32_t barrier = 0;
    Stamp stamp{};
    Origin origin{};

    [[nodiscard]] SharedTile tile() const { return {offset, row_bytes, rows, pitch, swizzle}; }
    [[nodiscard]] bool holds(const SharedTile& other) const { return tile() == other; }
    void set(const Access& access) {
      mode = access.mode;
      barrier = access.barrier;
      stamp = access.stamp;
      origin = access.origin;
    }
  };

  // No record before this one begins at or after `address`.
  [[nodiscard]] std::size_t first_near(std::int64_t address) const {
    if (first_by_page_.empty() || address < 0) return 0;
    return first_by_page_[std::min(static_cast<std::size_t>(address >> kPageBits), first_by_page_.size() - 1)];
  }
  void insert(std::size_t place, const Access& access, const TileBytes& bytes);

  std::vector<Record> records_;  // by first byte
  std::vector<std::uint32_t> first_by_page_;
  Bytes longest_ = 0;
};

}  // namespace tmasim::check
