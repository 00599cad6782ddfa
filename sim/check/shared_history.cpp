#include "sim/check/shared_history.h"

namespace tmasim::check {

namespace {

ByteRange bounds_of(const LaneBytes& lanes) { return lanes.bounds; }
ByteRange bounds_of(const PackedTile& tile) { return tile.bounds(); }
LaneBytes bytes_of(const LaneBytes& lanes, LaneMask left_out = 0) { return lanes.without(left_out); }
TileBytes bytes_of(const PackedTile& tile, LaneMask /*left_out*/ = 0) { return tile.bytes(); }

bool may_meet(const TouchLayer& layer, const LaneBytes& lanes, TouchCatalog& catalog) {
  return layer.may_meet(lanes, catalog);
}
bool may_meet(const TouchLayer& layer, const PackedTile& tile, TouchCatalog& /*catalog*/) {
  return layer.touches().bytes.meets(tile.bounds());
}

bool is_own(const LaneHistory& history, const Access& access) {
  return history.newest().stamp.slot == access.stamp.slot && history.newest().mode == access.mode;
}

}  // namespace

template <class Shape>
void SharedHistory::check_tiles(const TileHistory& history, const Access& access, const LocalClock& clock,
                                const Shape& shape) const {
  history.for_each_unknown(clock, bounds_of(shape), [&](const Access& earlier, const PackedTile& tile) {
    check_tile(earlier, tile, access, clock, shape);
  });
}

template <class Shape>
[[gnu::noinline]] void SharedHistory::check_tile(const Access& earlier, const PackedTile& tile, const Access& access,
                                                 const LocalClock& clock, const Shape& shape) const {
  if (!earlier.mode.conflicts_with(access.mode)) return;
  const TileBytes bytes = tile.bytes();
  if (const auto address = bytes_of(shape).find([&](Word word) { return bytes.bits_at(word.index); })) {
    report_.conflict({Space::kShared, *address, earlier, access, clock.at(earlier.stamp.slot)});
  }
}

template <class Shape>
[[gnu::noinline]] std::uint64_t SharedHistory::check_lanes(const Lanes& lanes, const Access& access,
                                                           const LocalClock& clock, const Shape& shape,
                                                           Excuses excuses) const {
  const std::uint64_t zones = bounds_of(shape).zones();
  std::uint64_t unknown_zones = 0;
  const auto meets = [&](const TouchLayer& layer) {
    unknown_zones |= layer.zones();
    return (layer.zones() & zones) != 0 && may_meet(layer, shape, catalog_);
  };
  for (const LaneHistory& history : lanes.histories) {
    const Access& newest = history.newest();
    const Epoch known = clock.at(newest.slot_for(access.mode));
    if (known >= newest.stamp.epoch || !newest.mode.conflicts_with(access.mode) ||
        !history.may_meet_after(known, meets))
      continue;
    unknown_zones = UINT64_MAX;
    check_history(history, known, access, clock, shape, excuses);
  }
  return unknown_zones;
}

void SharedHistory::check_lanes_under(const Lanes& lanes, const Access& access, const LocalClock& clock,
                                      const PackedTile& tile) const {
  if (lanes.zones != 0 && (lanes.zones & tile.bounds().zones()) != 0) check_lanes(lanes, access, clock, tile);
}

template <class Shape>
[[gnu::noinline]] void SharedHistory::check_history(const LaneHistory& history, Epoch known, const Access& access,
                                                    const LocalClock& clock, const Shape& shape,
                                                    Excuses excuses) const {
  const auto meeting = history.meeting_after(known, bytes_of(shape, excuses.unchanged));
  if (!meeting) return;
  const Access& earlier = meeting->access;
  if (!excuses.blind || earlier.origin.site != access.origin.site)
    report_.conflict({Space::kShared, meeting->address, earlier, access, clock.at(earlier.stamp.slot)});
}

template <class Shape>
void SharedHistory::track_definition(const Access& access, const Shape& shape) {
  if (defined_.covers(bounds_of(shape))) return;
  if (access.mode.writes) {
    defined_.add(bytes_of(shape));
  } else if (const auto address = defined_.first_missing(bytes_of(shape))) {
    report_.unwritten_read(access, *address);
  }
}

[[gnu::flatten]] void SharedHistory::lanes_accessed(const Access& access, const LocalClock& clock,
                                                    const SharedLanes& lanes) {
  if (exit_) return report_.outlives_cta(access, *exit_);
  const LaneBytes& bytes = lanes.bytes;
  Lanes& alike = access.mode.writes ? lane_writes_ : lane_reads_;
  LaneHistory& own = alike.history_of(access, report_.kernel, catalog_);
  const std::uint64_t zones = bytes.bounds.zones();
  const auto check_unless_known = [&](const Lanes& others, LaneHistory::Unknown& unknown, Excuses excuses) {
    if ((zones & (unknown.version == others.version ? unknown.zones : others.zones)) != 0)
      unknown = {others.version, check_lanes(others, access, clock, bytes, excuses)};
  };
  check_tiles(tile_writes_, access, clock, bytes);
  if (access.mode.writes) {
    check_tiles(tile_reads_, access, clock, bytes);
    check_unless_known(lane_reads_, own.unknown_reads, {});
  }
  if (lanes.unchanged == 0 || lanes.unchanged != bytes.lanes->shape.lanes)
    check_unless_known(lane_writes_, own.unknown_writes, {lanes.unchanged, lanes.blind_store});
  const std::uint64_t zones_before = own.newest().stamp.epoch == access.stamp.epoch ? own.zones() : 0;
  const bool added = own.record(lanes.origin, access.stamp.epoch, bytes, catalog_);
  alike.version += own.zones() != zones_before ? 1 : 0;
  if (!added) return;
  alike.zones |= zones;
  track_definition(access, bytes);
}

void SharedHistory::tile_read(const Access& access, const LocalClock& clock, const PackedTile& tile, bool wholly_used) {
  if (exit_) return report_.outlives_cta(access, *exit_);
  check_tiles(tile_writes_, access, clock, tile);
  check_lanes_under(lane_writes_, access, clock, tile);
  if (tile_reads_.record(access, tile) && wholly_used) track_definition(access, tile);
}

void SharedHistory::tile_written(const Access& access, const LocalClock& clock, const PackedTile& tile) {
  if (exit_) return report_.outlives_cta(access, *exit_);
  check_tiles(tile_writes_, access, clock, tile);
  check_lanes_under(lane_writes_, access, clock, tile);
  check_tiles(tile_reads_, access, clock, tile);
  check_lanes_under(lane_reads_, access, clock, tile);
  if (tile_writes_.record(access, tile)) track_definition(access, tile);
}

// Flattened, so that each choice that the mode settles is made by the compiler.
[[gnu::flatten]] void SharedHistory::operands_read(const Origin& wgmma, Stamp stamp, const LocalClock& clock,
                                                   std::span<const PackedTile> operands) {
  const Access access{wgmma, stamp, {Agent::kMatrix}};
  for (const PackedTile& tile : operands) tile_read(access, clock, tile, true);
}

LaneHistory& SharedHistory::Lanes::history_of(const Access& access, const Kernel& kernel, const TouchCatalog& catalog) {
  const std::uint8_t hint = hints[access.stamp.slot % hints.size()];
  return hint < histories.size() && is_own(histories[hint], access) ? histories[hint]
                                                                    : find_history(access, kernel, catalog);
}

[[gnu::noinline]] LaneHistory& SharedHistory::Lanes::find_history(const Access& access, const Kernel& kernel,
                                                                  const TouchCatalog& catalog) {
  const auto own = std::ranges::find_if(histories, [&](const LaneHistory& history) { return is_own(history, access); });
  hints[access.stamp.slot % hints.size()] = static_cast<std::uint8_t>(own - histories.begin());
  if (own != histories.end()) return *own;
  histories.reserve(kernel.warps.size());
  return histories.emplace_back(access, catalog);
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
  for (const TileHistory* history : {&tile_writes_, &tile_reads_}) {
    history->for_each_unknown(clock, {0, INT32_MAX},
                              [&](const Access& access, const PackedTile&) { require_done(access); });
  }
  for (const Lanes* lanes : {&lane_writes_, &lane_reads_}) {
    for (const LaneHistory& history : lanes->histories) require_done(history.newest());
  }
  for (const Access& signal : signals_) require_done(signal);
}

}  // namespace tmasim::check
