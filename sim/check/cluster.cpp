#include "sim/check/cluster.h"

namespace tmasim::check {
namespace {

// Any pitch gives the same verdicts. The tensor's own keeps each box in one piece.
Bytes pitch_for(const Buffer& buffer, const GlobalBox& box, const TensorMap* map) {
  if (box.rows > 1 && box.stride > box.row_bytes) return box.stride;
  if (map != nullptr && map->rank > 1 && map->strides[0] > 0) return map->strides[0];
  return buffer.size;
}

}  // namespace

Cluster::Cluster(Grid& grid, std::int32_t number)
    : order(grid.kernel, static_cast<std::int32_t>(number * grid.kernel.cluster_size)),
      grid_(grid),
      number_(number),
      first_cta_(static_cast<std::int32_t>(number * grid.kernel.cluster_size)) {
  shared_.reserve(grid.kernel.cluster_size);
  while (std::ssize(shared_) < grid.kernel.cluster_size)
    shared_.emplace_back(grid.report, grid.patterns, grid.stated_bytes);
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

FlagUser& Cluster::flag_user(const Origin& origin) {
  WarpClock& warp = order.warp(origin);
  return flag_users_.try_emplace(warp.slot, warp, number_).first->second;
}

void Cluster::copy_issued(const event::CopyIssued& copy) {
  if (copy.direction == Direction::kPrefetch) return;
  const Origin& origin = copy.origin;
  WarpClock& warp = order.warp(origin);
  const bool stores = copy.direction == Direction::kStore;
  const Access reader = stores ? Access{origin, order.bulk_source_stamp(origin), {Agent::kStore}} : land(copy, warp);
  if (copy.source) {
    Bytes used = stores ? 0 : copy.bytes;
    for (const GlobalBox& box : copy.global) used += box.rows * box.row_bytes;
    shared_[rank_of(origin)].tile_accessed(reader, warp.clock.local, *copy.source, used >= copy.bytes);
  }
  if (!copy.global.empty() && !copy.buffer->read_only) {
    touch_global(stores ? Access{origin, order.bulk_write_stamp(origin), {Agent::kStore, true, copy.reduces}} : reader,
                 *copy.buffer, copy.global, copy.map);
  }
  if (copy.map != nullptr) grid_.maps.used(actor(origin), copy.map_address, reader.stamp);
  if (!stores) warp.tick();
}

Access Cluster::land(const event::CopyIssued& copy, WarpClock& warp) {
  const Agent agent = copy.direction == Direction::kLoad ? Agent::kLoad : Agent::kPeerCopy;
  Access reader{copy.origin, {}, {agent}};
  std::uint32_t ranks = 0;
  for (const event::Landing& landing : copy.landings) {
    reader.stamp = barrier(landing.barrier).copy_aimed(copy.origin, warp, copy.bytes);
    reader.barrier = landing.barrier.offset;
    const Access writer{copy.origin, reader.stamp, {agent, true, copy.reduces}, reader.barrier};
    shared_[landing.rank].tile_accessed(writer, warp.clock.local, *copy.destination);
    if (const TileBytes tile(*copy.destination); tile.bounds.overlaps(barrier_span_))
      overwrite_barriers(copy.origin, landing.rank, tile);
    ranks |= 1U << landing.rank;
  }
  // Each such stamp lengthens every clock, and only a read of something that may change needs one.
  const bool reads_constants = (copy.buffer == nullptr || copy.buffer->read_only) &&
                               (copy.map == nullptr || grid_.maps.is_constant(copy.map_address));
  if (copy.landings.size() > 1 && !reads_constants) {
    reader.stamp = order.multicast_stamp(copy.origin, reader.barrier, ranks);
    for (const event::Landing& landing : copy.landings) barrier(landing.barrier).holds_for(reader.stamp);
  }
  return reader;
}

void Cluster::shared_accessed(const event::SharedAccess& lanes) {
  const WarpClock& warp = order.warp(lanes.origin);
  const op::LaneAccess& operands = lanes.access;
  const bool strong = operands.kind == AccessKind::kReduce || operands.ordering != op::Ordering::kPlain;
  const Access access =
      lanes.lane_copy ? Access{lanes.origin, order.lane_copy_stamp(lanes.origin), {Agent::kLaneCopy, true}}
                      : Access{lanes.origin, warp.now(), {Agent::kWarp, operands.kind != AccessKind::kRead, strong}};
  shared_[lanes.rank].lanes_accessed(access, warp.clock.local, lanes);
  if (const ByteRange bounds{lanes.lowest, lanes.end}; access.mode.writes && bounds.overlaps(barrier_span_)) {
    overwrite_barriers(lanes.origin, lanes.rank, grid_.patterns.bytes_of(operands, operands.mask, bounds));
  }
}

void Cluster::global_accessed(const event::GlobalAccess& lanes) {
  const Mode mode{Agent::kWarp, lanes.kind != AccessKind::kRead, lanes.strong || lanes.kind == AccessKind::kReduce};
  const Access access = lanes.lane_copy ? Access{lanes.origin, order.lane_copy_stamp(lanes.origin), {Agent::kLaneCopy}}
                                        : Access{lanes.origin, order.warp(lanes.origin).now(), mode};
  touch_global(access, lanes.buffer, {&lanes.box, 1}, nullptr, lanes.unchanged);
}

void Cluster::touch_global(const Access& access, const Buffer& buffer, std::span<const GlobalBox> boxes,
                           const TensorMap* map, bool unchanged) {
  GlobalArchive& archive =
      grid_.archives.try_emplace(&buffer, grid_.report, buffer, pitch_for(buffer, boxes[0], map)).first->second;
  grid_.rects.clear();
  for (GlobalBox box : boxes) {
    box.address -= buffer.address;
    append_rects(box, archive.pitch(), grid_.rects);
  }
  global_.try_emplace(&buffer, archive)
      .first->second.accessed(access, order.warp(access.origin).clock, grid_.rects, unchanged);
}

void Cluster::matrix_issued(const Origin& origin, std::span<const SharedTile> operands) {
  shared_[rank_of(origin)].operands_read(origin, order.matrix_stamp(origin), order.warp(origin).clock.local, operands);
}

void Cluster::barrier_updated(const event::BarrierUpdated& updated) {
  const Origin& origin = updated.origin;
  WarpClock& warp = order.warp(origin);
  if (updated.barrier.rank != rank_of(origin))
    shared_[updated.barrier.rank].signalled({origin, warp.now(), {Agent::kSignal}});
  BarrierHistory& history = barrier(updated.barrier);
  if (updated.update.after_lane_copies) history.holds_for(order.close_lane_copies(origin));
  history.updated(origin, warp, updated.update);
}

void Cluster::cta_ended(const Origin& last_exit) {
  for (auto& [place, history] : barriers_) {
    if (history.id().rank == rank_of(last_exit)) history.cta_ended();
  }
  shared_[rank_of(last_exit)].exited(last_exit, order.ended(last_exit.cta).local);
}

void Cluster::close() {
  for (auto& [buffer, history] : global_) history.close(number_);
}

}  // namespace tmasim::check
