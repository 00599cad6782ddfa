#include "models/nvidia/copy_rules.h"

#include <fmt/core.h>

#include "models/nvidia/box_walk.h"
#include "models/nvidia/rules.h"

namespace tmasim::nvidia {
namespace {

using enum ElementType;
using TypeSet = std::uint32_t;

constexpr TypeSet set_of(std::initializer_list<ElementType> types) {
  TypeSet set = 0;
  for (const ElementType type : types) set |= 1U << static_cast<int>(type);
  return set;
}

// The types that each kind of copy can reduce, for add, min and max, inc and dec, and the bitwise operations.
struct ReducibleTypes {
  TypeSet add, extreme, step, bitwise;
};
constexpr TypeSet kOrdered = set_of({kU32, kS32, kU64, kS64, kF16, kBf16});
constexpr ReducibleTypes kTensorReductions{
    set_of({kU32, kS32, kU64, kF16, kBf16, kF32, kF32Ftz, kF64, kTf32, kTf32Ftz}), kOrdered, set_of({kU32}),
    set_of({kU32, kS32, kU64})};
constexpr ReducibleTypes kBulkReductions{set_of({kU32, kS32, kU64, kF16, kBf16, kF32, kF64}), kOrdered, set_of({kU32}),
                                         set_of({kU32, kS32, kU64, kS64})};
constexpr ReducibleTypes kPeerReductions{set_of({kU32, kS32, kU64}), set_of({kU32, kS32}), set_of({kU32}),
                                         set_of({kU32, kS32})};

void check_reduction(ReduceOp op, ElementType type, const ReducibleTypes& table) {
  const std::array<TypeSet, kReduceOpNames.size()> by_op{table.add,  table.extreme, table.extreme, table.step,
                                                         table.step, table.bitwise, table.bitwise, table.bitwise};
  const TypeSet legal = by_op[static_cast<std::size_t>(op)];
  if ((legal & set_of({type})) != 0) return;
  std::string help = legal == 0 ? "only atomics have this operation" : fmt::format("here, {} takes:", name_of(op));
  for_each_bit(legal, [&](int index) { help += fmt::format(" {}", kElementTypeNames[index]); });
  throw Fault(rules::kIllegalReduction, fmt::format("this copy cannot reduce {} with {}", name_of(type), name_of(op)),
              help);
}

void require_aligned(std::string_view what, std::int64_t address, Bytes alignment) {
  if (const Bytes past = address & (alignment - 1); past != 0) {
    throw Fault(rules::kMisaligned, fmt::format("the {} is {} bytes past a multiple of {}", what, past, alignment),
                fmt::format("move it back by {} bytes, or forward by {}", past, alignment - past));
  }
}

[[noreturn]] void reject_operand(std::string message, std::string help = {}) {
  throw Fault(rules::kIllegalOperand, std::move(message), std::move(help));
}

[[noreturn]] void reject_coordinate(int index, std::int64_t value, std::string_view why, std::string help) {
  throw Fault(rules::kIllegalCoordinate, fmt::format("coords[{}] is {}, {}", index, value, why), std::move(help));
}

void check_mode(const TensorMap& map, const op::TensorCopy& copy, const Features& features) {
  const bool stores = copy.direction == Direction::kStore;
  if (copy.mode && *copy.mode != map.mode) {
    reject_operand(
        fmt::format("the instruction's mode is {}, but the map's is {}", name_of(*copy.mode), name_of(map.mode)));
  }
  if (copy.four_rows) {
    features.require(Feature::kGather4, stores ? "scatter4" : "gather4");
    if (map.mode != MapMode::kTiled || map.rank != 2 || map.box[1] != 1) {
      reject_operand("gather4 and scatter4 need a tiled map of rank 2 whose box[1] is 1");
    }
    if (copy.reduce) throw Fault(rules::kNotModelled, "a reduction with scatter4 is not modelled");
  }
  if (copy.cta_group != 1) {
    if (copy.cta_group != 2) reject_operand(fmt::format("cta_group is {}, but must be 1 or 2", copy.cta_group));
    features.require(Feature::kCtaPair, "cta_group=2");
  }
  if (map.interleave != Interleave::kNone && (map.wide() || is_packed(map.type))) {
    throw Fault(rules::kNotModelled, "interleave together with a wide im2col mode or a packed type is not modelled");
  }
  if (stores && map.wide()) reject_operand("the wide im2col modes can only load");
  if (stores && map.type == kB4x16P64) reject_operand("dtype b4x16_p64 can only be loaded");
  if (stores && map.swizzle == Swizzle::k128BAtom32BFlip8B)
    reject_operand("swizzle 128B_atom_32B_flip_8B can only load");
  if (!stores && map.type == kB6x16P32 && map.swizzle == Swizzle::k128BAtom64B) {
    reject_operand("dtype b6x16_p32 with swizzle 128B_atom_64B can only be stored");
  }
}

void check_coordinates(const TensorMap& map, const op::TensorCopy& copy) {
  if (const int wanted = copy.four_rows ? kMaxRank : map.rank; copy.coordinate_count != wanted) {
    reject_operand(fmt::format("the copy has {} coordinates, but needs {}", copy.coordinate_count, wanted));
  }
  for (int dim = 0; dim < map.rank; ++dim) {
    if (map.dims[dim] > UINT32_MAX) {
      reject_operand(
          fmt::format("dims[{}] is {}, which the driver accepts but the hardware does not", dim, map.dims[dim]),
          "a dimension of 2147483648 works");
    }
  }
  for (int index = 0; index < copy.coordinate_count; ++index) {
    const std::int64_t value = copy.coordinates[index];
    if (value < INT32_MIN || value > INT32_MAX)
      reject_coordinate(index, value, "which does not fit 32 bits", "move the map's base instead");
    if (value < 0 && copy.direction == Direction::kStore) {
      reject_coordinate(index, value, "but a store's coordinates must be at least 0",
                        "only loads may start before the tensor");
    }
  }
  const std::int64_t inner = copy.coordinates[0];
  const std::int64_t step = is_padded(map.type) ? 128 : 128 / bits_of(map.type);
  if (map.interleave == Interleave::kNone && (inner & (step - 1)) != 0) {
    reject_coordinate(
        0, inner,
        fmt::format("which is byte {}, not a multiple of {} bytes", inner * bits_of(map.type) / 8.0,
                    step * bits_of(map.type) / 8),
        fmt::format("the nearest legal coordinates are {} and {}", inner & -step, (inner & -step) + step));
  }
}

void check_offsets(const TensorMap& map, const op::TensorCopy& copy) {
  int wanted = map.wide() ? 2 : map.rank - 2;
  if (map.mode == MapMode::kTiled || copy.direction == Direction::kStore) wanted = 0;
  if (copy.offset_count != 0 && copy.offset_count != wanted) {
    reject_operand(fmt::format("the copy has {} offsets, but takes {}", copy.offset_count, wanted));
  }
  for (int index = 0; index < copy.offset_count; ++index) {
    constexpr std::array<std::int64_t, kMaxSpatialRank> kLimits{65536, 256, 32};
    std::int64_t limit = kLimits[wanted - 1];
    if (map.wide()) limit = index == 0 && map.mode == MapMode::kIm2colW ? 512 : 32;
    if (copy.offsets[index] < 0 || copy.offsets[index] >= limit) {
      reject_operand(fmt::format("offsets[{}] is {}, but must be from 0 to {}", index, copy.offsets[index], limit - 1));
    }
  }
}

void check_window(const TensorMap& map, const op::TensorCopy& copy) {
  for (int index = 0; index < map.corner_count(); ++index) {
    const int dim = first_spatial_dim(map) + index;
    const std::int64_t start = copy.coordinates[dim];
    const std::int64_t last = map.dims[dim] + map.upper[index] - 1;
    if ((start < map.lower[index] && !map.wide()) || start > last) {
      reject_coordinate(dim, start,
                        fmt::format("outside the map's corners, which allow {} to {}", map.lower[index], last),
                        "start inside the window, and reach further with offsets");
    }
    if (copy.direction == Direction::kStore && (map.lower[index] < 0 || map.upper[index] > 0)) {
      reject_operand(
          fmt::format(
              "an im2col store's window must lie inside the tensor, but lower[{0}] is {1} and upper[{0}] is {2}", index,
              map.lower[index], map.upper[index]),
          "keep lower at 0 or more, and upper at 0 or less");
    }
  }
}

bool repeats_a_row(const op::TensorCopy& copy) {
  auto rows = copy.coordinates;
  std::sort(rows.begin() + 1, rows.end());
  return std::adjacent_find(rows.begin() + 1, rows.end()) != rows.end();
}

// Whether an im2col_w halo needs a pixel beyond the end of the window.
bool halo_passes_window(const TensorMap& map, const op::TensorCopy& copy) {
  const auto pixels_from = [&](std::int64_t w) {
    return ceil_div(map.dims[1] + map.upper[0] - w, map.element_strides[1]);
  };
  const std::int64_t in_first_image = pixels_from(copy.coordinates[1]);
  const std::int64_t in_others = std::max<std::int64_t>(pixels_from(map.lower[0]), 1);
  const std::int64_t end = in_first_image + round_up(std::max<std::int64_t>(map.pixels - in_first_image, 0), in_others);
  return map.pixels + copy.offsets[0] > end;
}

}  // namespace

void check_tensor_copy(const TensorMap& map, const op::TensorCopy& copy, const Features& features) {
  features.require(Feature::kTma, "a tensor copy");
  check_mode(map, copy, features);
  check_coordinates(map, copy);
  check_offsets(map, copy);
  if (map.mode != MapMode::kTiled) check_window(map, copy);
  if (copy.reduce) check_reduction(*copy.reduce, map.type, kTensorReductions);
  if (copy.direction != Direction::kPrefetch)
    require_aligned("shared address of a tensor copy", copy.shared.offset, 128);
}

void check_bulk_copy(const op::BulkCopy& copy, const Features& features) {
  constexpr Bytes kUnit = 16;
  features.require(Feature::kTma, "a bulk copy");
  if (copy.size < 0 || copy.size > INT32_MAX)
    reject_operand(fmt::format("the size is {} bytes, but must be from 0 to {}", copy.size, INT32_MAX));
  if (copy.size % kUnit != 0) {
    reject_operand(
        fmt::format("the size is {} bytes, which is not a multiple of {}", copy.size, kUnit),
        fmt::format("the nearest legal sizes are {} and {}", copy.size & -kUnit, round_up(copy.size, kUnit)));
  }
  const bool peer = copy.direction == Direction::kPeer;
  require_aligned(peer ? "source address" : "global address", peer ? copy.peer_source : copy.global, kUnit);
  if (copy.direction != Direction::kPrefetch) require_aligned("shared address", copy.shared.offset, kUnit);
  if (copy.reduce) check_reduction(*copy.reduce, copy.type, peer ? kPeerReductions : kBulkReductions);
  if (copy.byte_mask) {
    features.require(Feature::kByteMask, "cp_mask");
    if (*copy.byte_mask < 0 || *copy.byte_mask > UINT16_MAX)
      reject_operand(fmt::format("cp_mask is {}, which does not fit 16 bits", *copy.byte_mask));
  }
}

std::string_view assumption_behind(const TensorMap& map, const op::TensorCopy& copy) {
  if (copy.direction == Direction::kPrefetch) return {};
  if (map.swizzle == Swizzle::k128BAtom32BFlip8B)
    return "the flip_8B swizzle exchanges halves on the odd 128-byte lines";
  if (map.mode == MapMode::kIm2colW128 && copy.offsets[0] != 0) {
    return "an im2col_w128 halo follows its own group of 32 pixels, and wraps to the next image as other pixels do";
  }
  if (map.mode == MapMode::kIm2colW && halo_passes_window(map, copy))
    return "an im2col_w halo wraps to the next image as other pixels do";
  if (copy.four_rows && copy.direction == Direction::kStore && repeats_a_row(copy))
    return "when scatter4 names a row twice, the later slot wins";
  if (map.type == kB6x16P32) {
    return copy.direction == Direction::kStore ? "6-bit values are packed from the low bit up"
                                               : "the gaps of a padded load keep their bytes";
  }
  if (map.type == kB4x16P64) return "the gaps of a padded load keep their bytes";
  return {};
}

}  // namespace tmasim::nvidia
