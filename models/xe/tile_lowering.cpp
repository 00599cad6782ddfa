#include "models/xe/tile_lowering.h"

#include <fmt/core.h>

#include "models/intel/rules.h"

namespace tmasim::xe {
namespace {

constexpr Bytes kBaseAlignment = 64;
constexpr std::int64_t kLargestDimension = std::int64_t{1} << 31;
constexpr Bytes kLargestStride = std::int64_t{1} << 40;
constexpr Bytes kFarthestSlice = std::int64_t{1} << 58;

std::int64_t floor_power_of_two(std::int64_t value) {
  return static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(value)));
}

Surface surface_of(const TileCopy& tile) {
  const Bytes width = std::clamp(tile.dims[0], -kLargestStride, kLargestStride) * tile.slice.element_bytes;
  return {tile.base, width, tile.dims[1], tile.rank > 1 ? tile.strides[0] : round_up(width, 16)};
}

Bytes base_alignment(const TileCopy& tile) {
  return tile.realigns_base ? std::max<Bytes>(4, tile.slice.element_bytes) : kBaseAlignment;
}

[[noreturn]] void uncoverable(std::string message, std::string help) {
  throw Fault(rules::kIllegalMessage, "no 2D messages can move the tile: " + std::move(message), std::move(help));
}

void check_size(const TileCopy& tile) {
  Bytes bytes = tile.slice.element_bytes;
  for (const std::int64_t extent :
       {tile.slice.width, tile.slice.height, tile.slice.count, tile.outer[0], tile.outer[1], tile.outer[2]}) {
    if (extent < 1) uncoverable(fmt::format("one of its extents is {}", extent), "make each at least 1");
    if (extent > kLargestTile / bytes) {
      uncoverable(fmt::format("it has more than {} bytes", kLargestTile), "move it in smaller tiles");
    }
    bytes *= extent;
  }
}

void check_outer_dimension(const TileCopy& tile, int dimension) {
  const Bytes stride = tile.strides[dimension - 1];
  if (tile.dims[dimension] < 1 || tile.dims[dimension] > kLargestDimension || stride < -kLargestStride ||
      stride > kLargestStride) {
    throw Fault(rules::kIllegalSurface,
                fmt::format("dimension {} has {} elements, {} bytes apart", dimension, tile.dims[dimension], stride),
                fmt::format("it may have 1 to {} elements, at most {} bytes apart", kLargestDimension, kLargestStride));
  }
  if (tile.dims[dimension] > 1 && stride % base_alignment(tile) != 0) {
    throw Fault(
        rules::kIllegalSurface,
        fmt::format(
            "dimension {}'s stride of {} bytes is folded into the surface's base, which must be a multiple of {}",
            dimension, stride, base_alignment(tile)),
        fmt::format("pad the stride to {} bytes", round_up(stride, base_alignment(tile))));
  }
  check_position(0, tile.coordinates[dimension], 1);
}

}  // namespace

void check_tile(const Kernel& kernel, const TileCopy& tile, const BlockRules& rules) {
  const BlockShape& slice = tile.slice;
  const ShapeLimits limits = limits_of(tile.transfer, slice, rules);
  check_size(tile);
  if (slice.width % limits.least_width != 0) {
    uncoverable(fmt::format("its rows have {} bytes, which is not a multiple of 4", slice.width * slice.element_bytes),
                fmt::format("make it {} elements wide", round_up(slice.width, limits.least_width)));
  }
  if (slice.height % limits.least_height != 0) {
    uncoverable(fmt::format("it has {} rows, and in {} mode rows move {} at a time", slice.height, name_of(slice.mode),
                            limits.least_height),
                fmt::format("make it {} rows high", round_up(slice.height, limits.least_height)));
  }
  check_surface(kernel, surface_of(tile), slice.element_bytes, base_alignment(tile));
  check_position(tile.coordinates[0], tile.coordinates[1], slice.element_bytes);
  for (int dimension = 2; dimension < tile.rank; ++dimension) check_outer_dimension(tile, dimension);
}

TilePieces split_slice(Transfer transfer, const BlockShape& slice, const BlockRules& rules) {
  const ShapeLimits limits = limits_of(transfer, slice, rules);
  // Only a slice near the limits is worth wording a problem for.
  if (slice.width <= limits.most_width && slice.height <= limits.most_height &&
      !shape_problem(transfer, slice, rules)) {
    return {TilePiece{slice}};
  }
  TilePieces pieces;
  BlockShape shape = slice;
  for (std::int64_t y = 0; y < slice.height; y += shape.height) {
    shape.height = floor_power_of_two(std::min(slice.height - y, limits.most_height));
    for (std::int64_t x = 0; x < slice.width * slice.count; x += shape.width * shape.count) {
      const std::int64_t left = slice.width - x % slice.width;  // a piece stays within one block
      shape.width = floor_power_of_two(std::min(left, limits.most_width));
      shape.count = floor_power_of_two(
          std::min({left / shape.width, limits.most_count, kRegisterBytes / (shape.width * shape.element_bytes)}));
      pieces.push_back({shape, x, y});
    }
  }
  return pieces;
}

std::string describe_split(const TilePieces& pieces) {
  std::vector<BlockShape> seen;
  std::string text;
  for (const TilePiece& piece : pieces) {
    const BlockShape& shape = piece.shape;
    if (std::ranges::find(seen, shape) != seen.end()) continue;
    text +=
        fmt::format("{}{} of {}x{}{}", seen.empty() ? "" : ", ", std::ranges::count(pieces, shape, &TilePiece::shape),
                    shape.width, shape.height, shape.count > 1 ? fmt::format("x{}", shape.count) : "");
    seen.push_back(shape);
  }
  return text;
}

std::int64_t slice_count(const TileCopy& tile) { return tile.outer[0] * tile.outer[1] * tile.outer[2]; }

Bytes slice_bytes(const BlockShape& slice) { return slice.element_bytes * slice.width * slice.height * slice.count; }

Bytes dense_offset(const BlockShape& slice, std::int64_t y, std::int64_t x) {
  const std::int64_t column = x % slice.width;
  const std::int64_t packed = packed_rows(slice);
  const std::int64_t index = slice.mode == BlockMode::kTranspose
                                 ? column * slice.height + y
                                 : (y / packed * slice.width + column) * packed + y % packed;
  return ((x - column) * slice.height + index) * slice.element_bytes;
}

std::optional<BlockMessage> slice_message(const TileCopy& tile, std::int64_t slice) {
  BlockMessage message{tile, surface_of(tile), {}, tile.coordinates[0], tile.coordinates[1]};
  auto base = static_cast<std::uint64_t>(tile.base);
  for (int dimension = 2; dimension < tile.rank; ++dimension) {
    const std::int64_t index = tile.coordinates[dimension] + slice % tile.outer[dimension - 2];
    slice /= tile.outer[dimension - 2];
    if (index < 0 || index >= tile.dims[dimension]) return std::nullopt;
    // Saturating, so that a slice far outside every buffer cannot wrap into one.
    const Bytes stride = tile.strides[dimension - 1];
    base += std::min(index, kFarthestSlice / std::max<Bytes>(std::abs(stride), 1)) * stride;
  }
  const auto past = static_cast<Bytes>(base % kBaseAlignment);
  message.surface.base = static_cast<GlobalAddress>(base) - past;
  message.surface.width += past;
  message.x += past / tile.slice.element_bytes;
  return message;
}

}  // namespace tmasim::xe
