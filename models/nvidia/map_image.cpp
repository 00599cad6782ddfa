#include "models/nvidia/map_image.h"

#include <fmt/core.h>
#include <limits>

namespace tmasim::nvidia {
namespace {

// Counts are stored less one, so that zero bytes mean 1.
struct Image {
  std::int64_t base;
  std::array<std::int64_t, kMaxRank - 1> strides;
  std::array<std::uint32_t, kMaxRank> dims;
  std::array<std::int32_t, kMaxRank> box;
  std::array<std::int16_t, kMaxRank> element_strides;
  std::array<std::int16_t, kMaxSpatialRank> lower;
  std::array<std::int16_t, kMaxSpatialRank> upper;
  std::uint16_t channels;
  std::uint16_t pixels;
  std::uint8_t rank;
  MapMode mode;
  ElementType type;
  Interleave interleave;
  Swizzle swizzle;
  L2Promotion l2_promotion;
  OobFill oob_fill;
  std::array<std::uint8_t, 15> zeros;
};
static_assert(sizeof(Image) == kTensorMapBytes);

template <class To, class From, std::size_t kSize>
void convert(std::array<To, kSize>& to, const std::array<From, kSize>& from, int bias) {
  std::ranges::transform(from, to.begin(), [&](std::int64_t value) { return static_cast<To>(value + bias); });
}

template <class Enum>
bool named(Enum value) {
  return static_cast<std::size_t>(value) < names(value).size();
}

std::int64_t require_range(std::string_view what, std::int64_t value, std::int64_t least, std::int64_t most) {
  if (value >= least && value <= most) return value;
  throw Fault(rules::kIllegalOperand,
              fmt::format("tensormap.replace got {} {}, but takes {} to {}", what, value, least, most));
}

template <class Enum>
Enum require_named(std::int64_t value, std::size_t count = names(Enum{}).size()) {
  return static_cast<Enum>(require_range("the value", value, 0, static_cast<std::int64_t>(count) - 1));
}

// Keeps a huge value illegal, rather than letting it wrap to a legal one.
std::int64_t saturated(std::int64_t value, std::int64_t most) { return std::clamp(value, -most, most); }

}  // namespace

void encode_map(const TensorMap& map, ByteBlock& block, Bytes offset) {
  Image image{};
  image.base = map.base;
  image.strides = map.strides;
  convert(image.dims, map.dims, -1);
  convert(image.box, map.box, -1);
  convert(image.element_strides, map.element_strides, -1);
  convert(image.lower, map.lower, 0);
  convert(image.upper, map.upper, 0);
  image.channels = static_cast<std::uint16_t>(map.channels);
  image.pixels = static_cast<std::uint16_t>(map.pixels);
  image.rank = static_cast<std::uint8_t>(map.rank - 1);
  image.mode = map.mode;
  image.type = map.type;
  image.interleave = map.interleave;
  image.swizzle = map.swizzle;
  image.l2_promotion = map.l2_promotion;
  image.oob_fill = map.oob_fill;
  std::memcpy(block.data() + offset, &image, sizeof image);
  block.set_known(offset, sizeof image, true);
}

std::optional<TensorMap> decode_map(const ByteBlock& block, Bytes offset) {
  Image image{};
  std::memcpy(&image, block.data() + offset, sizeof image);
  if (!block.known(offset, sizeof image) || image.zeros != decltype(image.zeros){} || !named(image.mode) ||
      !named(image.type) || !named(image.interleave) || !named(image.swizzle) || !named(image.l2_promotion) ||
      !named(image.oob_fill)) {
    return std::nullopt;
  }
  TensorMap map{.mode = image.mode,
                .type = image.type,
                .rank = image.rank + 1,
                .base = image.base,
                .strides = image.strides,
                .interleave = image.interleave,
                .swizzle = image.swizzle,
                .l2_promotion = image.l2_promotion,
                .oob_fill = image.oob_fill,
                .channels = image.channels,
                .pixels = image.pixels};
  convert(map.dims, image.dims, 1);
  convert(map.box, image.box, 1);
  convert(map.element_strides, image.element_strides, 1);
  convert(map.lower, image.lower, 0);
  convert(map.upper, image.upper, 0);
  return map;
}

void replace_field(TensorMap& map, MapField field, std::int64_t ordinal, std::int64_t value) {
  if (map.mode != MapMode::kTiled) {
    throw Fault(rules::kIllegalOperand,
                fmt::format("tensormap.replace edits tiled maps, but this one is {}", name_of(map.mode)));
  }
  const auto element = [&](auto& list) -> auto& {
    return list[require_range("the index", ordinal, 0, std::ssize(list) - 1)];
  };
  switch (field) {
    case MapField::kBase: map.base = value; break;
    case MapField::kRank: map.rank = static_cast<int>(require_range("the rank", value, 1, UINT8_MAX)); break;
    case MapField::kBox: element(map.box) = saturated(value, INT32_MAX); break;
    case MapField::kDim: element(map.dims) = require_range("the dimension", value, 0, UINT32_MAX); break;
    case MapField::kStride: element(map.strides) = value; break;
    case MapField::kElementStride: element(map.element_strides) = saturated(value, INT16_MAX); break;
    case MapField::kType: map.type = require_named<ElementType>(value); break;
    case MapField::kInterleave: map.interleave = require_named<Interleave>(value); break;
    case MapField::kSwizzle: map.swizzle = require_named<Swizzle>(value); break;
    case MapField::kOobFill: map.oob_fill = require_named<OobFill>(value); break;
    case MapField::kSwizzleAtom:
      require_range("the atom", value, 0, 3);
      if (map.swizzle >= Swizzle::k128B) {
        map.swizzle = static_cast<Swizzle>(static_cast<int>(Swizzle::k128B) + value);
      } else if (value != 0) {
        throw Fault(rules::kNotModelled, "setting a swizzle atom before the 128B swizzle itself is not modelled");
      }
      break;
  }
}

}  // namespace tmasim::nvidia
