#include "sim/check/shared_history.h"

namespace tmasim::check {
namespace {

bool has_unknown_values(const op::LaneAccess& store) {
  if (store.data == nullptr) return true;
  bool unknown = false;
  for_each_bit(store.mask, [&](int lane) { unknown |= store.data->unknown[lane] != 0; });
  return unknown;
}

}  // namespace

template <class Shape>
bool SharedHistory::check_tiles(const TileHistory& history, const Access& access, const LocalClock& clock,
                                const Shape& shape) const {
  bool unknown = false;
  history.for_each_unknown(clock, shape.bounds, [&](const Access& earlier, const SharedTile& tile) {
    unknown = true;
    check_tile(earlier, TileBytes(tile), access, clock, shape);
  });
  return unknown;
}

template <class Shape>
[[gnu::noinline]] void SharedHistory::check_tile(const Access& earlier, const TileBytes& tile, const Access& access,
                                                 const LocalClock& clock, const Shape& shape) const {
  if (!earlier.mode.conflicts_with(access.mode)) return;
  if (const auto address = shape.find([&](Word word) { return tile.bits_at(word.index); })) {
    report_.conflict({Space::kShared, *address, earlier, access, clock.at(earlier.stamp.slot)});
  }
}

template <class Shape>
void SharedHistory::check_lanes(const CompactVector<LaneHistory>& histories, const Access& access,
                                const LocalClock& clock, const Shape& shape,
                                const op::LaneAccess* compiled_store) const {
  for (const LaneHistory& history : histories) {
    const Access& newest = history.newest();
    const Epoch known = clock.at(newest.stamp.slot, view_needed(Space::kShared, newest.mode, access.mode));
    if (known >= newest.stamp.epoch || !newest.mode.conflicts_with(access.mode)) continue;
    const auto touch = history.find(shape, known);
    if (!touch) continue;
    // Compilers store one value from several warps with one instruction.
    if (compiled_store != nullptr && touch->access.origin.site == access.origin.site &&
        has_unknown_values(*compiled_store))
      continue;
    report_.conflict({Space::kShared, touch->address, touch->access, access, clock.at(newest.stamp.slot)});
  }
}

template <class Shape>
[[gnu::noinline]] void SharedHistory::track_definition(const Access& access, const Shape& shape) {
  if (access.mode.writes) {
    defined_.add(shape);
  } else if (const auto address = defined_.first_missing(shape)) {
    report_.unwritten_read(access, *address);
  }
}

void SharedHistory::lanes_accessed(const Access& access, const LocalClock& clock, const event::SharedAccess& lanes) {
  if (exit_) return report_.outlives_cta(access, *exit_);
  const LaneBytes bytes = patterns_.bytes_of(lanes.access, lanes.access.mask, {lanes.lowest, lanes.end});
  check_tiles(tile_writes_, access, clock, bytes);
  if (access.mode.writes) {
    check_tiles(tile_reads_, access, clock, bytes);
    check_lanes(lane_reads_, access, clock, bytes);
  }
  const auto* compiled_store =
      report_.kernel.compiled && lanes.access.kind == AccessKind::kWrite ? &lanes.access : nullptr;
  // Writes of one known value do not race with each other.
  if (lanes.unchanged == 0) {
    check_lanes(lane_writes_, access, clock, bytes, compiled_store);
  } else if (const LaneMask changed = lanes.access.mask & ~lanes.unchanged) {
    check_lanes(lane_writes_, access, clock, patterns_.bytes_of(lanes.access, changed, bytes.bounds), compiled_store);
  }
  if (history_of(access).record(access, bytes)) track_definition(access, bytes);
}

[[gnu::flatten]] void SharedHistory::tile_accessed(const Access& access, const LocalClock& clock,
                                                   const SharedTile& tile, bool wholly_used) {
  if (exit_) return report_.outlives_cta(access, *exit_);
  const TileBytes bytes(tile);
  check_tiles(tile_writes_, access, clock, bytes);
  check_lanes(lane_writes_, access, clock, bytes);
  if (access.mode.writes) {
    check_tiles(tile_reads_, access, clock, bytes);
    check_lanes(lane_reads_, access, clock, bytes);
    forget_awaited(bytes.bounds);
  }
  TileHistory& history = access.mode.writes ? tile_writes_ : tile_reads_;
  if (history.record(access, bytes) && wholly_used) track_definition(access, bytes);
}

// Flattened, so that each choice that the mode settles is made by the compiler.
[[gnu::flatten]] void SharedHistory::operands_read(const Origin& wgmma, Stamp stamp, const LocalClock& clock,
                                                   std::span<const SharedTile> operands) {
  const Access access{wgmma, stamp, {Agent::kMatrix}};
  if (std::cmp_less_equal(awaited_.size(), wgmma.warp)) awaited_.resize(wgmma.warp + 1);
  AwaitedOperands& awaited = awaited_[wgmma.warp];
  for (std::size_t index = 0; index < operands.size(); ++index) {
    const TileBytes bytes(operands[index]);
    const AwaitedOperands::value_type bounds{bytes.bounds.begin, bytes.bounds.end};
    auto& last = awaited[index % awaited.size()];
    if (last != bounds && !check_tiles(tile_writes_, access, clock, bytes)) last = bounds;
    check_lanes(lane_writes_, access, clock, bytes);
    if (tile_reads_.record(access, bytes)) track_definition(access, bytes);
  }
}

void SharedHistory::forget_awaited(ByteRange written) {
  for (AwaitedOperands& awaited : awaited_) {
    for (auto& bounds : awaited) {
      if (written.overlaps({bounds.first, bounds.second})) bounds = {};
    }
  }
}

LaneHistory& SharedHistory::history_of(const Access& access) {
  CompactVector<LaneHistory>& histories = access.mode.writes ? lane_writes_ : lane_reads_;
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
  exit_ = std::make_unique<Origin>(exit);
  const auto require_done = [&](const Access& access) {
    // Compiled pipelines routinely end with cp.async copies that nothing waits for.
    if (!clock.knows(access.stamp) && access.mode.agent != Agent::kLaneCopy) report_.outlives_cta(access, exit);
  };
  for (const TileHistory* history : {&tile_writes_, &tile_reads_}) {
    history->for_each_unknown(clock, {0, INT32_MAX},
                              [&](const Access& access, const SharedTile&) { require_done(access); });
  }
  for (const auto* histories : {&lane_writes_, &lane_reads_}) {
    for (const LaneHistory& history : *histories) require_done(history.newest());
  }
  for (const Access& signal : signals_) require_done(signal);
}

}  // namespace tmasim::check
