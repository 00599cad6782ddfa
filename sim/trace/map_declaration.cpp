#include "sim/trace/map_declaration.h"

#include <fmt/core.h>

namespace tmasim::trace {
namespace {

// Reads a list whose length follows from the rank. A map of too high a rank keeps only what fits, and is rejected
// later.
void read_list(Operands& operands, std::string_view key, std::int64_t length, std::span<std::int64_t> into, int rank) {
  if (length <= 0 && operands.find(key) == nullptr) return;
  const Expression& expression = operands.at(key);
  const auto values = operands.scope.constants(expression);
  if (std::ssize(values) != length && length >= 0) {
    operands.scope.fail(expression.text, fmt::format("{} has {} value{}, but this map of rank {} needs {}{}", key,
                                                     values.size(), values.size() == 1 ? "" : "s", rank, length,
                                                     key == "strides" ? ": dimension 0 has no stride" : ""));
  }
  std::copy_n(values.begin(), std::min(values.size(), into.size()), into.begin());
}

void read_window(Operands& operands, TensorMap& map) {
  if (operands.find("box") != nullptr)
    operands.fail("an im2col map has lower=, upper=, channels= and pixels= in place of box=");
  // Below rank 3 there are no corners, and the rank is the mistake to report.
  const int corners = map.rank < 3 ? -1 : map.corner_count();
  read_list(operands, "lower", corners, map.lower, map.rank);
  read_list(operands, "upper", corners, map.upper, map.rank);
  map.channels = operands.scope.constant(operands.at("channels"));
  if (map.mode != MapMode::kIm2colW128 || operands.find("pixels") != nullptr)
    map.pixels = operands.scope.constant(operands.at("pixels"));
}

}  // namespace

TensorMap read_tensor_map(Operands& operands) {
  const bool windowed = std::ranges::any_of(std::array{"lower", "upper", "channels", "pixels"},
                                            [&](const char* key) { return operands.find(key) != nullptr; });
  TensorMap map{.mode = operands.choice<MapMode>("mode", windowed ? MapMode::kIm2col : MapMode::kTiled),
                .type = operands.choice<ElementType>("dtype"),
                .rank = static_cast<int>(operands.scope.list(operands.at("dims")).size()),
                .base = operands.scope.constant(operands.at("base")),
                .interleave = operands.choice<Interleave>("interleave", Interleave::kNone),
                .swizzle = operands.choice<Swizzle>("swizzle", Swizzle::kNone),
                .l2_promotion = operands.choice<L2Promotion>("l2_promotion", L2Promotion::kNone),
                .oob_fill = operands.choice<OobFill>("oob_fill", OobFill::kZero)};
  read_list(operands, "dims", map.rank, map.dims, map.rank);
  read_list(operands, "strides", map.rank - 1, map.strides, map.rank);
  if (operands.find("element_strides") != nullptr)
    read_list(operands, "element_strides", map.rank, map.element_strides, map.rank);
  if (map.mode != MapMode::kTiled) {
    read_window(operands, map);
  } else if (windowed) {
    operands.fail("a tiled map takes box=, not lower=, upper=, channels= or pixels=");
  } else {
    read_list(operands, "box", map.rank, map.box, map.rank);
  }
  return map;
}

}  // namespace tmasim::trace
