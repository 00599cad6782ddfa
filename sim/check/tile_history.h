// The latest asynchronous reads, or writes, of each tile of one CTA's shared memory.
#pragma once

#include "sim/check/access.h"
#include "sim/check/byte_set.h"

namespace tmasim::check {

class TileHistory {
 public:
  // Returns whether the tile is new, as opposed to touched again.
  bool record(const Access& access, const TileBytes& bytes);

  // Calls visit(access, tile) for each access within `bounds` that the clock does not know.
  template <class Visit>
  void for_each_unknown(const LocalClock& clock, ByteRange bounds, Visit&& visit) const {
    for (auto key = first_from(bounds.begin - longest_ + 1); key != keys_.end() && key->begin < bounds.end; ++key) {
      if (key->end <= bounds.begin || clock.knows(key->stamp)) continue;
      visit(records_[key->record].access, records_[key->record].tile);
    }
  }

 private:
  // All that a search needs while nothing races, kept small for the sake of the host's cache.
  struct Key {
    std::int32_t begin;
    std::int32_t end;
    Stamp stamp;
    std::uint32_t record;
  };
  struct Record {
    SharedTile tile;
    Access access;
  };

  [[nodiscard]] std::vector<Key>::const_iterator first_from(std::int64_t begin) const {
    return std::ranges::lower_bound(keys_, begin, {}, &Key::begin);
  }

  std::vector<Key> keys_;  // by first byte
  std::vector<Record> records_;
  Bytes longest_ = 0;
};

}  // namespace tmasim::check
