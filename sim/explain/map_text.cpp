#include "sim/explain/map_text.h"

#include <fmt/core.h>

namespace tmasim::explain {
namespace {

constexpr auto kDriverTypes = std::to_array<std::string_view>(
    {"UINT8", "UINT16", "UINT32", "INT32", "UINT64", "INT64", "FLOAT16", "FLOAT32", "FLOAT64", "BFLOAT16",
     "FLOAT32_FTZ", "TFLOAT32", "TFLOAT32_FTZ", "16U4_ALIGN8B", "16U4_ALIGN16B", "16U6_ALIGN16B"});
static_assert(kDriverTypes.size() == kElementTypeNames.size());

std::string joined(std::span<const std::int64_t> values, int count) {
  std::string text;
  for (const std::int64_t value : values.first(count)) text += fmt::format("{}{}", text.empty() ? "" : ", ", value);
  return text;
}

template <class Enum>
std::string capitals(Enum value) {
  std::string text(name_of(value));
  for (char& letter : text) letter = static_cast<char>(std::toupper(letter));
  return text;
}

std::string array(std::string_view type, std::string_view name, std::span<const std::int64_t> values, int count) {
  // C++ has no empty array, and the driver wants a pointer even then.
  return fmt::format("const {} {}[] = {{{}}};\n", type, name, count > 0 ? joined(values, count) : "0");
}

}  // namespace

std::vector<std::pair<std::string, std::string>> map_fields(const TensorMap& map) {
  std::vector<std::pair<std::string, std::string>> fields;
  const auto add_list = [&](const char* key, std::span<const std::int64_t> values, int count) {
    if (count > 0) fields.emplace_back(key, '[' + joined(values, count) + ']');
  };
  fields.emplace_back("base", fmt::format("{:#x}", static_cast<std::uint64_t>(map.base)));
  fields.emplace_back("mode", name_of(map.mode));
  fields.emplace_back("dtype", name_of(map.type));
  add_list("dims", map.dims, map.rank);
  add_list("strides", map.strides, map.rank - 1);
  if (map.mode == MapMode::kTiled) {
    add_list("box", map.box, map.rank);
  } else {
    add_list("lower", map.lower, map.corner_count());
    add_list("upper", map.upper, map.corner_count());
    fields.emplace_back("channels", std::to_string(map.channels));
    fields.emplace_back("pixels", std::to_string(map.pixels));
  }
  add_list("element_strides", map.element_strides, map.rank);
  fields.emplace_back("interleave", name_of(map.interleave));
  fields.emplace_back("swizzle", name_of(map.swizzle));
  fields.emplace_back("l2_promotion", name_of(map.l2_promotion));
  fields.emplace_back("oob_fill", name_of(map.oob_fill));
  return fields;
}

std::string map_operands(const TensorMap& map) {
  const auto defaults = map_fields({.rank = map.rank});
  std::string text;
  for (const auto& field : map_fields(map)) {
    const auto& [key, value] = field;
    const bool required = key == "dtype" || key == "dims" || key == "strides" || key == "box";
    if (required || std::ranges::count(defaults, field) == 0)
      text += fmt::format("{}{}={}", text.empty() ? "" : " ", key, value);
  }
  return text;
}

std::string encode_call(const TensorMap& map) {
  std::string text = "CUtensorMap map;\n" + array("cuuint64_t", "dims", map.dims, map.rank) +
                     array("cuuint64_t", "strides", map.strides, map.rank - 1);
  std::string_view function = "Tiled";
  std::string box = "box";
  std::string mode;
  if (map.mode == MapMode::kTiled) {
    text += array("cuuint32_t", "box", map.box, map.rank);
  } else if (map.wide()) {
    function = "Im2colWide";
    box = fmt::format("{}, {}, {}, {}", map.lower[0], map.upper[0], map.channels, map.pixels);
    mode = fmt::format(" CU_TENSOR_MAP_IM2COL_WIDE_MODE_{},", map.mode == MapMode::kIm2colW ? "W" : "W128");
  } else {
    function = "Im2col";
    text += array("int", "lower", map.lower, map.corner_count()) + array("int", "upper", map.upper, map.corner_count());
    box = fmt::format("lower, upper, {}, {}", map.channels, map.pixels);
  }
  return text + array("cuuint32_t", "element_strides", map.element_strides, map.rank) +
         fmt::format(
             "CUresult result = cuTensorMapEncode{}(\n"
             "    &map, CU_TENSOR_MAP_DATA_TYPE_{}, {}, tensor, dims, strides, {}, element_strides,\n"
             "    CU_TENSOR_MAP_INTERLEAVE_{},{} CU_TENSOR_MAP_SWIZZLE_{},\n"
             "    CU_TENSOR_MAP_L2_PROMOTION_{}{}, CU_TENSOR_MAP_FLOAT_OOB_FILL_{});\n",
             function, kDriverTypes[static_cast<std::size_t>(map.type)], map.rank, box, capitals(map.interleave), mode,
             capitals(map.swizzle), map.l2_promotion == L2Promotion::kNone ? "" : "L2_", capitals(map.l2_promotion),
             map.oob_fill == OobFill::kZero ? "NONE" : "NAN_REQUEST_ZERO_FMA");
}

}  // namespace tmasim::explain
