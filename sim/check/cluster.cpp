#include "sim/check/cluster.h"

namespace tmasim::check {

Cluster::Cluster(Grid& grid, std::int32_t number)
    : order(grid.kernel, static_cast<std::int32_t>(number * grid.kernel.cluster_size)),
      flag_order(number),
      grid_(grid),
      number_(number),
      first_cta_(static_cast<std::int32_t>(number * grid.kernel.cluster_size)) {
  shared_.reserve(grid.kernel.cluster_size);
  while (std::ssize(shared_) < grid.kernel.cluster_size)
    shared_.emplace_back(grid.report, grid.touches, grid.stated_bytes);
}

BarrierHistory& Cluster::find_barrier(BarrierId id) {
  if (const auto known = barriers_.find({id.rank, id.offset}); known != barriers_.end()) return known->second;
  barrier_span_ = barrier_span_.hull({id.offset, id.offset + kBarrierBytes});
  return barriers_.try_emplace({id.rank, id.offset}, grid_.kernel, grid_.report.log, id, order.new_slot())
      .first->second;
}

template <class Shape>
void Cluster::overwrite_barriers(const Origin& write, std::int32_t rank, const Shape& shape) {
  const auto first = static_cast<std::int32_t>(shape.bounds.begin - kBarrierBytes + 1);
  const auto end = barriers_.lower_bound({rank, static_cast<std::int32_t>(shape.bounds.end)});
  for (auto barrier = barriers_.lower_bound({rank, first}); barrier != end; ++barrier) {
    const ByteRange bytes{barrier->first.second, barrier->first.second + kBarrierBytes};
    if (shape.find([&](Word word) { return bytes.bits_at(word.index); })) barrier->second.overwritten(write);
  }
}

void Cluster::copy_issued(const Copy& copy, std::span<const PackedTile> tiles, std::span<const event::Landing> landings,
                          std::span<const GlobalBox> rows) {
  const Origin& origin = copy.origin;
  WarpClock& warp = order.warp(origin);
  const bool stores = copy.direction == Direction::kStore;
  const Access reader = stores ? Access{origin, order.bulk_source_stamp(origin), {Agent::kStore}}
                               : land(copy, tiles.back(), landings, warp);
  if (copy.direction != Direction::kLoad)
    shared_[rank_of(origin)].tile_read(reader, warp.clock.local, tiles.front(), copy.wholly_used);
  if (copy.archive != nullptr) {
    touch_global(stores ? Access{origin, order.bulk_write_stamp(origin), {Agent::kStore, true, copy.reduces}} : reader,
                 *copy.archive, rows);
  }
  if (copy.editable_map != 0) grid_.maps.used(actor(origin), copy.editable_map, reader.stamp);
  if (!stores) warp.tick();
}

Access Cluster::land(const Copy& copy, const PackedTile& destination, std::span<const event::Landing> landings,
                     WarpClock& warp) {
  const Agent agent = copy.direction == Direction::kLoad ? Agent::kLoad : Agent::kPeerCopy;
  const std::int32_t offset = landings[0].barrier.offset;
  Stamp stamp;
  std::uint32_t ranks = 0;
  for (const event::Landing& landing : landings) {
    stamp = barrier(landing.barrier).copy_aimed(copy.origin, warp, copy.bytes);
    const Access writer{copy.origin, stamp, {agent, true, copy.reduces}, stamp.slot, offset};
    shared_[landing.rank].tile_written(writer, warp.clock.local, destination);
    if (destination.bounds().overlaps(barrier_span_))
      overwrite_barriers(copy.origin, landing.rank, destination.bytes());
    ranks |= 1U << landing.rank;
  }
  // Each such stamp lengthens every clock, and only a read of something that may change needs one.
  if (landings.size() > 1 && (copy.archive != nullptr || copy.editable_map != 0)) {
    stamp = order.multicast_stamp(copy.origin, offset, ranks);
    for (const event::Landing& landing : landings) barrier(landing.barrier).holds_for(stamp);
  }
  return {copy.origin, stamp, {agent}, stamp.slot, offset};
}

void Cluster::shared_accessed(const SharedLanes& lanes) {
  const Origin& origin = lanes.origin;
  const WarpClock& warp = order.warp(origin);
  const Access access = lanes.mode.agent == Agent::kLaneCopy
                            ? Access{origin, order.lane_copy_stamp(origin), lanes.mode, order.lane_copy_echo(origin)}
                            : Access{origin, warp.now, lanes.mode, order.echo(origin, Fence::kShared)};
  shared_[lanes.rank].lanes_accessed(access, warp.clock.local, lanes);
  if (lanes.mode.writes && lanes.bytes.bounds.overlaps(barrier_span_))
    overwrite_barriers(origin, lanes.rank, lanes.bytes);
}

void Cluster::global_accessed(const GlobalLanes& lanes) {
  const Origin& origin = lanes.origin;
  Access access{origin, lanes.mode.agent == Agent::kLaneCopy ? order.lane_copy_stamp(origin) : order.warp(origin).now,
                lanes.mode};
  if (lanes.mode.writes) access.echo = order.echo(origin, Fence::kGlobal);
  touch_global(access, *lanes.archive, {&lanes.box, 1}, lanes.unchanged);
}

void Cluster::touch_global(const Access& access, GlobalArchive& archive, std::span<const GlobalBox> boxes,
                           bool unchanged) {
  grid_.rects.clear();
  for (const GlobalBox& box : boxes) archive.append_rects(box, grid_.rects);
  const auto known = std::ranges::find(global_, &archive, &GlobalHistory::archive);
  GlobalHistory& history = known != global_.end() ? *known : global_.emplace_back(archive, number_);
  history.accessed(access, order.warp(access.origin).clock, grid_.rects, unchanged);
}

void Cluster::matrix_issued(const Origin& origin, std::span<const PackedTile> operands) {
  shared_[rank_of(origin)].operands_read(origin, order.matrix_stamp(origin), order.warp(origin).clock.local, operands);
}

void Cluster::barrier_updated(const Origin& origin, BarrierId id, const BarrierChange& change) {
  WarpClock& warp = order.warp(origin);
  if (id.rank != rank_of(origin)) shared_[id.rank].signalled({origin, warp.now, {Agent::kSignal}});
  BarrierHistory& history = barrier(id);
  if (change.after_lane_copies) history.holds_for(order.close_lane_copies(origin));
  history.updated(origin, warp, change);
}

void Cluster::cta_ended(const Origin& last_exit) {
  for (auto& [place, history] : barriers_) {
    if (history.id().rank == rank_of(last_exit)) history.cta_ended();
  }
  shared_[rank_of(last_exit)].exited(last_exit, order.ended(last_exit.cta).local);
}

void Cluster::close() {
  for (GlobalHistory& history : global_) history.close();
  closed_ = true;
}

}  // namespace tmasim::check
