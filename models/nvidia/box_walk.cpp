#include "models/nvidia/box_walk.h"

#include <utility>

namespace tmasim::nvidia {
namespace {

constexpr std::int64_t kGatheredRows = 4;
constexpr std::int64_t kWidePixels = 128;
constexpr std::int64_t kWideGroup = 32;

using Indices = std::array<std::int64_t, kMaxRank>;

// An interleaved copy has one unit a row if it is im2col, or has an element stride on dimension 0.
bool rows_are_units(const TensorMap& map) {
  return map.interleave != Interleave::kNone && (map.mode != MapMode::kTiled || map.element_strides[0] > 1);
}

// How many indices of `dim` a tiled copy visits.
std::int64_t visits(const TensorMap& map, int dim) {
  if (map.interleave != Interleave::kNone && dim == map.rank - 2) return 1;
  return map.element_strides[dim] == 1 ? map.box[dim] : ceil_div(map.box[dim], map.element_strides[dim]);
}

std::int64_t count_rows(const TensorMap& map, const op::TensorCopy& copy) {
  switch (map.mode) {
    case MapMode::kIm2col: return map.pixels;
    case MapMode::kIm2colW: return map.pixels + copy.offsets[0];
    case MapMode::kIm2colW128: return kWidePixels + kWidePixels / kWideGroup * copy.offsets[0];
    case MapMode::kTiled: break;
  }
  if (copy.four_rows) return kGatheredRows;
  std::int64_t rows = 1;
  for (int dim = rows_are_units(map) ? 0 : 1; dim < map.rank; ++dim) rows *= visits(map, dim);
  return rows;
}

class Walker {
 public:
  Walker(const TensorMap& map, const op::TensorCopy& copy, CopyLayout& layout)
      : map_(map), copy_(copy), layout_(layout) {}

  void walk() {
    if (!rows_are_units(map_)) clip_row();
    if (copy_.four_rows) return walk_four_rows();
    switch (map_.mode) {
      case MapMode::kTiled: return walk_tiled();
      case MapMode::kIm2col: return walk_im2col();
      default: return walk_wide();
    }
  }

 private:
  // Bytes from the start of dimension 0 to `index`.
  [[nodiscard]] Bytes inner_offset(std::int64_t index) const {
    return map_.interleave != Interleave::kNone ? index * map_.interleave_bytes() : index * bits_of(map_.type) / 8;
  }
  [[nodiscard]] Bytes stride_of(int dim) const { return dim == 0 ? map_.interleave_bytes() : map_.strides[dim - 1]; }

  void clip_row() {
    const Bytes start = inner_offset(copy_.coordinates[0]);
    const Bytes tensor_end = inner_offset(map_.dims[0]);
    const Bytes limit =
        copy_.direction == Direction::kStore ? round_up(tensor_end, SharedTile::kChunkBytes) : tensor_end;
    const Bytes end = std::min(start + layout_.row_bytes, limit);
    first_column_ = std::max<Bytes>(start, 0);
    lead_ = std::min(first_column_ - start, layout_.row_bytes);
    inside_ = std::max<Bytes>(end - first_column_, 0);
    overrun_ = inside_ > 0 ? std::max<Bytes>(end - tensor_end, 0) : 0;
  }

  void add_outside(std::int64_t rows) {
    if (rows == 0) return;
    if (!layout_.runs.empty() && layout_.runs.back().inside == 0) {
      layout_.runs.back().rows += rows;
    } else {
      layout_.runs.push_back({.first_row = next_row_, .rows = rows});
    }
    next_row_ += rows;
  }

  void add_inside(GlobalAddress address, Bytes stride, std::int64_t rows) {
    layout_.overrun = overrun_;
    const std::int64_t first_row = std::exchange(next_row_, next_row_ + rows);
    if (!layout_.runs.empty() && layout_.runs.back().inside != 0) {
      RowRun& last = layout_.runs.back();
      const Bytes step = address - (last.address + (last.rows - 1) * last.stride);
      if (step >= 0 && (last.rows == 1 || step == last.stride) && (rows == 1 || step == stride)) {
        last.stride = step;
        last.rows += rows;
        return;
      }
    }
    layout_.runs.push_back({first_row, rows, address, stride, lead_, inside_});
  }

  // Adds `count` rows that step along `along` from `at`, with the outer dimensions fixed.
  void add_line(int along, const Indices& at, std::int64_t count) {
    // A map may describe far more than memory holds. Saturating keeps such an address outside every buffer.
    constexpr __int128 kFarAway = __int128{1} << 61;
    if (along >= map_.rank) return inside_ == 0 ? add_outside(1) : add_inside(map_.base + first_column_, 0, 1);
    __int128 address = __int128{map_.base} + first_column_;
    bool inside = inside_ > 0;
    for (int dim = along + 1; dim < map_.rank; ++dim) {
      inside &= at[dim] >= 0 && at[dim] < map_.dims[dim];
      address += __int128{at[dim]} * stride_of(dim);
    }
    const std::int64_t step = map_.element_strides[along];
    const auto rows_below = [&](std::int64_t index) {
      return std::clamp<std::int64_t>(step == 1 ? index - at[along] : ceil_div(index - at[along], step), 0, count);
    };
    const std::int64_t first = rows_below(0);
    const std::int64_t end = rows_below(map_.dims[along]);
    if (!inside || first >= end) return add_outside(count);
    add_outside(first);
    address += __int128{at[along] + first * step} * stride_of(along);
    add_inside(static_cast<GlobalAddress>(std::min(address, kFarAway)), step * stride_of(along), end - first);
    add_outside(count - end);
  }

  void walk_tiled() {
    const int along = rows_are_units(map_) ? 0 : 1;
    const std::int64_t count = along < map_.rank ? visits(map_, along) : 1;
    Indices at = copy_.coordinates;
    Indices visited{};
    while (next_row_ < layout_.tile.rows) {
      add_line(along, at, count);
      for (int dim = along + 1; dim < map_.rank; ++dim) {
        at[dim] += map_.element_strides[dim];
        if (++visited[dim] < visits(map_, dim)) break;
        visited[dim] = 0;
        at[dim] = copy_.coordinates[dim];
      }
    }
  }

  void walk_four_rows() {
    for (int slot = 1; slot <= kGatheredRows; ++slot) add_line(1, {0, copy_.coordinates[slot]}, 1);
  }

  void walk_im2col() {
    const int w = first_spatial_dim(map_);
    const int corners = map_.corner_count();
    const auto limit = [&](int corner) { return map_.dims[w + corner] + map_.upper[corner]; };
    Indices at = copy_.coordinates;
    while (next_row_ < layout_.tile.rows) {
      Indices read = at;
      for (int corner = 0; corner < corners; ++corner) read[w + corner] += copy_.offsets[corner];
      add_line(w, read, std::min(ceil_div(limit(0) - at[w], map_.element_strides[w]), layout_.tile.rows - next_row_));
      for (int corner = 0; corner < corners; ++corner) {
        at[w + corner] = map_.lower[corner];
        const bool last = corner + 1 == corners;
        const int next = last ? map_.rank - 1 : w + corner + 1;
        at[next] += map_.element_strides[next];
        if (last || at[next] < limit(corner + 1)) break;
      }
    }
  }

  // Adds `count` pixels along W, moving on to the next image at the window's end.
  void add_wide_pixels(Indices& at, std::int64_t count) {
    const std::int64_t shift = copy_.offsets[1];
    const std::int64_t limit = map_.dims[1] + map_.upper[0] + shift;
    while (count > 0) {
      const std::int64_t taken = std::min(ceil_div(limit - at[1], map_.element_strides[1]), count);
      add_line(1, at, taken);
      count -= taken;
      at[1] += taken * map_.element_strides[1];
      if (at[1] >= limit) {
        at[1] = map_.lower[0] + shift;
        ++at[map_.rank - 1];
      }
    }
  }

  // A halo repeats the pixels that the walk would visit next.
  void walk_wide() {
    const std::int64_t group = map_.mode == MapMode::kIm2colW ? map_.pixels : kWideGroup;
    Indices at = copy_.coordinates;
    at[1] += copy_.offsets[1];
    while (next_row_ < layout_.tile.rows) {
      add_wide_pixels(at, group);
      Indices halo = at;
      add_wide_pixels(halo, copy_.offsets[0]);
    }
  }

  const TensorMap& map_;
  const op::TensorCopy& copy_;
  CopyLayout& layout_;
  std::int64_t next_row_ = 0;
  Bytes first_column_ = 0;
  Bytes lead_ = 0;
  Bytes inside_ = layout_.row_bytes;
  Bytes overrun_ = 0;
};

}  // namespace

void shape_copy(const TensorMap& map, const op::TensorCopy& copy, CopyLayout& layout) {
  const bool interleaved = map.interleave != Interleave::kNone;
  layout.row_bytes =
      interleaved ? map.interleave_bytes() * (rows_are_units(map) ? 1 : map.inner_elements()) : map.inner_bytes();
  const Bytes shared_row = is_padded(map.type) ? map.inner_elements() : layout.row_bytes;
  const Bytes pitch = interleaved ? shared_row : std::max(shared_row, swizzle_span(map.swizzle));
  layout.tile = {copy.shared.offset, shared_row, count_rows(map, copy), pitch, map.swizzle};
  layout.overrun = 0;
  layout.runs.clear();
}

void walk_box(const TensorMap& map, const op::TensorCopy& copy, CopyLayout& layout) {
  shape_copy(map, copy, layout);
  Walker(map, copy, layout).walk();
}

void walk_bulk(const op::BulkCopy& copy, CopyLayout& layout) {
  layout.tile = {copy.shared.offset, copy.size, 1, copy.size};
  layout.row_bytes = copy.size;
  layout.overrun = 0;
  layout.runs.assign(1, {.address = copy.global, .inside = copy.size});
}

}  // namespace tmasim::nvidia
