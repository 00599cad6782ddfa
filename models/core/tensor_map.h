// A TMA descriptor, with the fields that the CUDA driver's encoders take. Dimension 0 is the innermost.
#pragma once

#include "models/core/element_type.h"
#include "models/core/swizzle.h"
#include "models/core/units.h"

namespace tmasim {

constexpr int kMaxRank = 5;
constexpr int kMaxSpatialRank = kMaxRank - 2;
constexpr Bytes kTensorMapBytes = 128;

enum class MapMode : std::uint8_t { kTiled, kIm2col, kIm2colW, kIm2colW128 };
inline constexpr auto kMapModeNames = std::to_array<std::string_view>({"tiled", "im2col", "im2col_w", "im2col_w128"});
constexpr Names names(MapMode) { return kMapModeNames; }

enum class Interleave : std::uint8_t { kNone, k16B, k32B };
inline constexpr auto kInterleaveNames = std::to_array<std::string_view>({"none", "16B", "32B"});
constexpr Names names(Interleave) { return kInterleaveNames; }

enum class L2Promotion : std::uint8_t { kNone, k64B, k128B, k256B };
inline constexpr auto kL2PromotionNames = std::to_array<std::string_view>({"none", "64B", "128B", "256B"});
constexpr Names names(L2Promotion) { return kL2PromotionNames; }

enum class OobFill : std::uint8_t { kZero, kNan };
inline constexpr auto kOobFillNames = std::to_array<std::string_view>({"zero", "nan"});
constexpr Names names(OobFill) { return kOobFillNames; }

// Fields are wide enough to hold illegal values, so that the rules can quote them.
struct TensorMap {
  MapMode mode = MapMode::kTiled;
  ElementType type = ElementType::kU8;
  int rank = 1;
  GlobalAddress base = 0;
  std::array<std::int64_t, kMaxRank> dims{1, 1, 1, 1, 1};
  std::array<Bytes, kMaxRank - 1> strides{};  // of dimensions 1 and up
  std::array<std::int64_t, kMaxRank> box{1, 1, 1, 1, 1};
  std::array<std::int64_t, kMaxRank> element_strides{1, 1, 1, 1, 1};
  Interleave interleave = Interleave::kNone;
  Swizzle swizzle = Swizzle::kNone;
  L2Promotion l2_promotion = L2Promotion::kNone;
  OobFill oob_fill = OobFill::kZero;

  // The im2col modes have these in place of `box`. The wide modes use only the first corner, W.
  std::array<std::int64_t, kMaxSpatialRank> lower{};
  std::array<std::int64_t, kMaxSpatialRank> upper{};
  std::int64_t channels = 0;
  std::int64_t pixels = 0;

  bool operator==(const TensorMap&) const = default;

  [[nodiscard]] bool wide() const { return mode == MapMode::kIm2colW || mode == MapMode::kIm2colW128; }
  [[nodiscard]] int corner_count() const { return wide() ? 1 : rank - 2; }
  [[nodiscard]] std::int64_t inner_elements() const { return mode == MapMode::kTiled ? box[0] : channels; }
  [[nodiscard]] Bytes inner_bytes() const { return inner_elements() * bits_of(type) / 8; }
  [[nodiscard]] Bytes interleave_bytes() const {
    return interleave == Interleave::kNone ? 0 : Bytes{8} << static_cast<int>(interleave);
  }
  [[nodiscard]] Bytes promotion_bytes() const {
    return l2_promotion == L2Promotion::kNone ? 0 : Bytes{32} << static_cast<int>(l2_promotion);
  }
};

// The fields that `tensormap.replace` can edit.
enum class MapField : std::uint8_t {
  kBase,
  kRank,
  kBox,
  kDim,
  kStride,
  kElementStride,
  kType,
  kInterleave,
  kSwizzle,
  kSwizzleAtom,
  kOobFill,
};
inline constexpr auto kMapFieldNames =
    std::to_array<std::string_view>({"base", "rank", "box", "dims", "strides", "element_strides", "dtype", "interleave",
                                     "swizzle", "swizzle_atom", "oob_fill"});
constexpr Names names(MapField) { return kMapFieldNames; }

}  // namespace tmasim
