#include "sim/check/grid.h"

namespace tmasim::check {
namespace {

// Any pitch gives the same verdicts. The tensor's own keeps each box in one piece.
Bytes pitch_for(const Buffer& buffer, const GlobalBox& box, const TensorMap* map) {
  if (box.rows > 1 && box.stride > box.row_bytes) return box.stride;
  if (map != nullptr && map->rank > 1 && map->strides[0] > 0) return map->strides[0];
  return buffer.size;
}

}  // namespace

bool Grid::has_unknown_values(const op::LaneAccess& store) {
  if (store.data == nullptr) return true;
  bool unknown = false;
  for_each_bit(store.mask, [&](int lane) { unknown |= store.data->unknown[lane] != 0; });
  return unknown;
}

GlobalArchive& Grid::archive_of(const Buffer& buffer, const GlobalBox& box, const TensorMap* map) {
  std::unique_ptr<GlobalArchive>& archive = archives_[&buffer - kernel.buffers.data()];
  if (archive == nullptr) archive = std::make_unique<GlobalArchive>(report, buffer, pitch_for(buffer, box, map));
  return *archive;
}

Copy Grid::note(const event::CopyIssued& copy) {
  Bytes used = copy.bytes;
  if (copy.direction == Direction::kStore) {
    used = 0;
    for (const GlobalBox& box : copy.global) used += box.rows * box.row_bytes;
  }
  const bool may_change = !copy.global.empty() && !copy.buffer->read_only;
  return {copy.origin,
          copy.direction,
          copy.reduces,
          used >= copy.bytes,
          static_cast<std::int32_t>(copy.bytes),
          may_change ? &archive_of(*copy.buffer, copy.global[0], copy.map) : nullptr,
          copy.map == nullptr || maps.is_constant(copy.map_address) ? 0 : copy.map_address};
}

void Grid::finish() const {
  for (const std::unique_ptr<GlobalArchive>& archive : archives_) {
    if (archive != nullptr) archive->finish();
  }
}

}  // namespace tmasim::check
