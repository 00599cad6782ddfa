#include "sim/check/shared_history.h"

namespace tmasim::check {

template <class Shape>
void SharedHistory::check_tiles(const TileRecords& records, const Access& access, const LocalClock& clock,
                                const Shape& shape) const {
  const auto too_low = [&](const TileRecord& old) {
    return old.bytes.bounds.begin + records.longest <= shape.bounds.begin;
  };
  for (auto old = std::ranges::partition_point(records.sorted, too_low);
       old != records.sorted.end() && old->bytes.bounds.begin < shape.bounds.end; ++old) {
    const Access& earlier = old->access;
    if (clock.knows(earlier.stamp) || old->bytes.bounds.end <= shape.bounds.begin) continue;
    if (!earlier.mode.conflicts_with(access.mode)) continue;
    if (const auto address = shape.find([&](Word word) { return old->bytes.bits_at(word.index); })) {
      report_.conflict({Space::kShared, *address, earlier, access, clock.at(earlier.stamp.slot)});
    }
  }
}

template <class Shape>
void SharedHistory::check_lanes(const LaneHistory& history, const Access& access, const LocalClock& clock,
                                const Shape& shape) const {
  const Access& newest = history.newest();
  const Epoch known = clock.at(newest.stamp.slot, view_needed(Space::kShared, newest.mode, access.mode));
  if (known >= newest.stamp.epoch || !newest.mode.conflicts_with(access.mode)) return;
  if (const auto touch = history.find(shape, known)) {
    // Compilers store one value from several warps with one instruction.
    if (access.blind && touch->access.origin.site == access.origin.site) return;
    report_.conflict({Space::kShared, touch->address, touch->access, access, clock.at(newest.stamp.slot)});
  }
}

template <class Shape>
void SharedHistory::track_definition(const Access& access, const Shape& shape) {
  if (access.mode.writes) {
    defined_.add_all(shape);
  } else if (const auto address = shape.find([&](Word word) { return ~defined_.bits_at(word.index); })) {
    report_.unwritten_read(access, *address);
  }
}

void SharedHistory::lanes_accessed(const Access& access, const LocalClock& clock, const event::SharedAccess& lanes) {
  if (exit_) return report_.outlives_cta(access, *exit_);
  const LaneBytes bytes(lanes.access, lanes.access.mask, {lanes.lowest, lanes.end});
  check_tiles(tile_writes_, access, clock, bytes);
  if (access.mode.writes) {
    check_tiles(tile_reads_, access, clock, bytes);
    for (const LaneHistory& history : lane_reads_) check_lanes(history, access, clock, bytes);
  }
  const auto check_lane_writes = [&](const LaneBytes& contested) {
    for (const LaneHistory& history : lane_writes_) check_lanes(history, access, clock, contested);
  };
  // Writes of one known value do not race with each other.
  if (lanes.unchanged == 0) {
    check_lane_writes(bytes);
  } else {
    check_lane_writes({lanes.access, lanes.access.mask & ~lanes.unchanged, bytes.bounds});
  }
  if (history_of(access).record(access, bytes)) track_definition(access, bytes);
}

void SharedHistory::tile_accessed(const Access& access, const LocalClock& clock, const SharedTile& tile,
                                  bool wholly_used) {
  if (exit_) return report_.outlives_cta(access, *exit_);
  const TileBytes bytes(tile);
  check_tiles(tile_writes_, access, clock, bytes);
  for (const LaneHistory& history : lane_writes_) check_lanes(history, access, clock, bytes);
  if (access.mode.writes) {
    check_tiles(tile_reads_, access, clock, bytes);
    for (const LaneHistory& history : lane_reads_) check_lanes(history, access, clock, bytes);
  }
  if (record(access, bytes) && wholly_used) track_definition(access, bytes);
}

bool SharedHistory::record(const Access& access, const TileBytes& bytes) {
  TileRecords& records = access.mode.writes ? tile_writes_ : tile_reads_;
  // A plain write stands in for the earlier writes of its tile: they were ordered before it, or have been reported.
  const bool exclusive = access.mode.writes && !access.mode.strong;
  auto place = std::ranges::lower_bound(records.sorted, bytes.bounds.begin, {},
                                        [](const TileRecord& old) { return old.bytes.bounds.begin; });
  for (; place != records.sorted.end() && place->bytes.bounds.begin == bytes.bounds.begin; ++place) {
    const Access& old = place->access;
    if (place->bytes.tile != bytes.tile) continue;
    if (!exclusive && (old.stamp.slot != access.stamp.slot || old.mode != access.mode)) continue;
    place->access = access;
    return false;
  }
  records.sorted.insert(place, {bytes, access});
  records.longest = std::max(records.longest, bytes.bounds.end - bytes.bounds.begin);
  return true;
}

LaneHistory& SharedHistory::history_of(const Access& access) {
  std::vector<LaneHistory>& histories = access.mode.writes ? lane_writes_ : lane_reads_;
  for (LaneHistory& history : histories) {
    if (history.newest().stamp.slot == access.stamp.slot && history.newest().mode == access.mode) return history;
  }
  return histories.emplace_back(access);
}

void SharedHistory::signalled(const Access& remote_update) {
  if (exit_) return report_.outlives_cta(remote_update, *exit_);
  keep_newest(signals_, remote_update);
}

void SharedHistory::exited(const Origin& exit, const LocalClock& clock) {
  exit_ = exit;
  const auto require_done = [&](const Access& access) {
    // Compiled pipelines routinely end with cp.async copies that nothing waits for.
    if (!clock.knows(access.stamp) && access.mode.agent != Agent::kLaneCopy) report_.outlives_cta(access, exit);
  };
  for (const TileRecords* records : {&tile_writes_, &tile_reads_}) {
    for (const TileRecord& record : records->sorted) require_done(record.access);
  }
  for (const auto* histories : {&lane_writes_, &lane_reads_}) {
    for (const LaneHistory& history : *histories) require_done(history.newest());
  }
  for (const Access& signal : signals_) require_done(signal);
}

ByteSet stated_shared_bytes(const Kernel& kernel) {
  ByteSet bytes;
  for (const Buffer& buffer : kernel.buffers) {
    if (buffer.space != Space::kShared || !buffer.fill.stated) continue;
    // No SM has this much, so the machine refuses such a launch before any access.
    constexpr Bytes kBeyondAnySm = 64 * kMiB;
    if (buffer.end() > kBeyondAnySm) break;
    bytes.add_all(TileBytes({buffer.address, round_up(buffer.size, SharedTile::kChunkBytes)}));
  }
  return bytes;
}

}  // namespace tmasim::check
