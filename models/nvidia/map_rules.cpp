#include "models/nvidia/map_rules.h"

#include <fmt/core.h>

#include "models/nvidia/rules.h"

namespace tmasim::nvidia {
namespace {

constexpr std::int64_t kLargestDim = std::int64_t{1} << 32;
constexpr Bytes kStrideLimit = Bytes{1} << 40;
constexpr std::int64_t kLargestBox = 256;
constexpr std::int64_t kMostPixels = 1024;
constexpr std::int64_t kLargestElementStride = 8;
constexpr Bytes kLargestBoxBytes = 233472;
constexpr std::int64_t kPaddedRowValues = 128;

class MapChecker {
 public:
  explicit MapChecker(const TensorMap& map) : map_(map) {}

  std::vector<Finding> check(const Features& features) && {
    check_features(features);
    if (check_rank()) {
      check_tensor();
      if (map_.mode == MapMode::kTiled ? check_box() : check_window()) check_inner_extent();
      check_type();
    }
    return std::move(findings_);
  }

 private:
  void reject(std::string message, std::string help) {
    findings_.push_back({&rules::kIllegalMap, std::move(message), std::move(help)});
  }

  // `index` is negative for a field that is not a list.
  static std::string field_name(std::string_view field, int index) {
    return index < 0 ? std::string(field) : fmt::format("{}[{}]", field, index);
  }

  bool in_range(std::string_view field, int index, std::int64_t value, std::int64_t least, std::int64_t most) {
    if (value >= least && value <= most) return true;
    reject(fmt::format("{} is {}, but must be from {} to {}", field_name(field, index), value, least, most),
           fmt::format("the nearest legal value is {}", std::clamp(value, least, most)));
    return false;
  }

  void multiple_of(std::string_view field, int index, std::int64_t value, std::int64_t step,
                   std::string_view unit = "") {
    if (value % step == 0) return;
    reject(fmt::format("{} is {}{}, which is not a multiple of {}", field_name(field, index), value, unit, step),
           fmt::format("the next legal value is {}", round_up(value, step)));
  }

  void check_features(const Features& features) {
    const auto require = [&](Feature feature, std::string_view field, std::string_view value) {
      try {
        features.require(feature, fmt::format("{} {}", field, value), rules::kIllegalMap);
      } catch (const Fault& fault) {
        findings_.push_back(fault.finding());
      }
    };
    if (is_packed(map_.type)) require(Feature::kPackedTypes, "dtype", name_of(map_.type));
    if (map_.swizzle > Swizzle::k128B) require(Feature::kSwizzleAtoms, "swizzle", name_of(map_.swizzle));
    if (map_.wide()) require(Feature::kIm2colWide, "mode", name_of(map_.mode));
  }

  bool check_rank() {
    if (map_.rank < 1 || map_.rank > kMaxRank) {
      reject(fmt::format("the rank is {}, but must be from 1 to {}", map_.rank, kMaxRank),
             "merge dimensions that are contiguous in memory");
      return false;
    }
    if (map_.rank < 3 && (map_.mode != MapMode::kTiled || map_.interleave != Interleave::kNone)) {
      reject(fmt::format("the rank is {}, but {} needs at least 3", map_.rank,
                         map_.mode != MapMode::kTiled ? "im2col" : "interleave"),
             "add outer dimensions of size 1");
      return false;
    }
    return true;
  }

  void check_tensor() {
    const Bytes alignment = map_.interleave == Interleave::k32B || is_padded(map_.type) ? 32 : 16;
    if (const Bytes past = map_.base & (alignment - 1); past != 0) {
      reject(fmt::format("the base is {} bytes past a multiple of {}", past, alignment),
             fmt::format("move it back by {} bytes and add them to the coordinates, or forward by {}", past,
                         alignment - past));
    }
    for (int dim = 0; dim < map_.rank; ++dim) {
      in_range("dims", dim, map_.dims[dim], 1, kLargestDim);
      in_range("element_strides", dim, map_.element_strides[dim], 1, kLargestElementStride);
      if (dim > 0 && in_range("strides", dim - 1, map_.strides[dim - 1], 0, kStrideLimit - 1)) {
        multiple_of("strides", dim - 1, map_.strides[dim - 1], alignment, " bytes");
      }
    }
  }

  bool check_box() {
    bool legal = true;
    std::int64_t elements = 1;
    for (int dim = 0; dim < map_.rank; ++dim) {
      legal &= in_range("box", dim, map_.box[dim], 1, kLargestBox);
      // The driver rounds down here, though the copy rounds up.
      if (legal) elements *= map_.box[dim] / std::max<std::int64_t>(map_.element_strides[dim], 1);
    }
    if (legal) check_size(elements);
    return legal;
  }

  void check_size(std::int64_t elements) {
    if (const Bytes bytes = elements * bits_of(map_.type) / 8; bytes > kLargestBoxBytes) {
      reject(fmt::format("the box holds {} bytes, but the limit is {}", bytes, kLargestBoxBytes),
             "split it over several copies");
    }
  }

  bool check_window() {
    constexpr std::array kCornerBits{16, 8, 5};
    const std::int64_t reach = std::int64_t{1} << (kCornerBits[map_.corner_count() - 1] - 1);
    for (int index = 0; index < map_.corner_count(); ++index) {
      bool legal = in_range("lower", index, map_.lower[index], -reach, reach - 1);
      legal &= in_range("upper", index, map_.upper[index], -reach, reach - 1);
      // The driver adds these in 32 bits.
      const auto end = static_cast<std::int32_t>(static_cast<std::uint64_t>(map_.dims[index + 1]) + map_.upper[index]);
      if (legal && end <= map_.lower[index]) {
        reject(fmt::format("the window is empty: dims[{}] + upper[{}] is {}, which is not above lower[{}] = {}",
                           index + 1, index, end, index, map_.lower[index]),
               "lower the lower corner or raise the upper one");
      }
    }
    if (map_.mode != MapMode::kIm2colW128) in_range("pixels", -1, map_.pixels, 1, kMostPixels);
    if (map_.wide()) require_swizzle("a wide im2col map", {Swizzle::k64B, Swizzle::k128B, Swizzle::k128BAtom32B});
    return in_range("channels", -1, map_.channels, 1, kLargestBox);
  }

  void check_inner_extent() {
    const std::string_view field = map_.mode == MapMode::kTiled ? "box[0]" : "channels";
    const std::int64_t elements = map_.inner_elements();
    const int bits = bits_of(map_.type);
    if (is_padded(map_.type)) {
      in_range(field, -1, elements, kPaddedRowValues, kPaddedRowValues);
    } else if (elements * bits % 128 != 0) {
      reject(fmt::format("a row ({} = {} of {}) is {} bytes, which is not a multiple of 16", field, elements,
                         name_of(map_.type), elements * bits / 8.0),
             fmt::format("the next legal {} is {}", field, round_up(elements, 128 / bits)));
    }
    const Bytes span = swizzle_span(map_.swizzle);
    if (span != 0 && map_.interleave == Interleave::kNone && map_.inner_bytes() > span) {
      reject(fmt::format("a row ({} = {} of {}) is {} bytes, wider than the swizzle span of {}", field, elements,
                         name_of(map_.type), map_.inner_bytes(), span),
             fmt::format("make {} at most {} and copy the tile in several pieces, or change the swizzle", field,
                         span * 8 / bits));
    }
  }

  void require_swizzle(std::string_view subject, std::initializer_list<Swizzle> legal) {
    if (std::ranges::find(legal, map_.swizzle) != legal.end()) return;
    std::string choices;
    for (const Swizzle swizzle : legal) choices += fmt::format("{}{}", choices.empty() ? "" : ", ", name_of(swizzle));
    reject(fmt::format("{} cannot have swizzle {}", subject, name_of(map_.swizzle)), "use one of: " + choices);
  }

  void check_type() {
    if (map_.oob_fill == OobFill::kNan && !is_float(map_.type)) {
      reject(fmt::format("NaN fill needs a float type, but the dtype is {}", name_of(map_.type)), "use oob_fill=zero");
    }
    if (is_packed(map_.type)) multiple_of("dims", 0, map_.dims[0], is_padded(map_.type) ? kPaddedRowValues : 2);
    if (map_.type == ElementType::kB4x16P64) {
      require_swizzle("dtype b4x16_p64", {Swizzle::kNone, Swizzle::k128B, Swizzle::k128BAtom32B});
    } else if (map_.type == ElementType::kB6x16P32) {
      require_swizzle("dtype b6x16_p32",
                      {Swizzle::kNone, Swizzle::k128B, Swizzle::k128BAtom32B, Swizzle::k128BAtom64B});
      if (map_.interleave != Interleave::kNone) reject("dtype b6x16_p32 cannot be interleaved", "use interleave=none");
    }
  }

  const TensorMap& map_;
  std::vector<Finding> findings_;
};

}  // namespace

std::vector<Finding> check_map(const TensorMap& map, const Features& features) {
  return MapChecker(map).check(features);
}

Finding merge_findings(const std::vector<Finding>& findings) {
  Finding merged = findings.front();
  for (const Finding& more : std::span(findings).subspan(1)) {
    merged.message += "; " + more.message;
    if (!more.help.empty()) merged.help += (merged.help.empty() ? "" : "; ") + more.help;
  }
  return merged;
}

}  // namespace tmasim::nvidia
