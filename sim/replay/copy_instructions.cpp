// The PTX of tensor and bulk copies, and of the instructions that work on tensor maps.
#include <fmt/format.h>

#include "sim/replay/translation.h"

namespace tmasim::replay {
namespace {

using enum Direction;

constexpr std::string_view kCredit = ".mbarrier::complete_tx::bytes";

// The declared map that the argument names, or one of those that it chooses between.
const DeclaredMap* declared_map(const Operands& operands) {
  const Kernel& kernel = operands.unit.kernel;
  const Range address = operands.code("").range;
  const auto map = std::ranges::find_if(kernel.maps, [&](const DeclaredMap& declared) {
    const std::size_t index = kernel.find_buffer(Space::kGlobal, declared.address) - kernel.buffers.data();
    return address.least == address.most ? declared.address == address.least
                                         : (operands.buffers("") & trace::buffer_bit(index)) != 0;
  });
  return map == kernel.maps.end() ? nullptr : &*map;
}

std::string map_address(Operands& operands) {
  Translation& unit = operands.unit;
  const DeclaredMap* declared = declared_map(operands);
  if (unit.maps_in_parameters && declared != nullptr && unit.expressions.nodes.is_constant(operands.node("")))
    return operands.input('l', fmt::format("&launch.maps[pass][{}]", declared - unit.kernel.maps.data()));
  unit.needs_global_maps = true;
  return operands.input('l', operands.global_address(""));
}

std::string vector_of(Operands& operands, std::string_view key, std::size_t length, bool halves) {
  std::vector<trace::NodeId> nodes(length);
  if (operands.has(key)) nodes = operands.unit.scope.list(*operands.find(key));
  std::vector<std::string> inputs;
  inputs.reserve(nodes.size());
  for (const trace::NodeId node : nodes)
    inputs.push_back(
        operands.input(halves ? 'h' : 'r', operands.unit.expressions.code(node).as(halves ? "u16" : "u32")));
  return fmt::format("{{{}}}", fmt::join(inputs, ", "));
}

// Adds the options that every copy writes after its other qualifiers and operands.
std::string finish_copy(Operands& operands, std::string name, std::string list, std::string_view reduction = "") {
  for (const std::string_view key : {"cta_group", "mbar_cta", "cp_mask"}) {
    if (operands.has(key)) operands.refuse(fmt::format("{}=", key));
  }
  if (operands.has("multicast")) {
    name += ".multicast::cluster";
    list += ", " + operands.input('h', operands.code("multicast").as("u16"));
  }
  if (operands.has("evict") && operands.choice<EvictionHint>("evict") != EvictionHint::kNormal) {
    name += ".L2::cache_hint";
    list += ", " + operands.input('l', fmt::format("evict_{}()", name_of(operands.choice<EvictionHint>("evict"))));
  }
  return operands.by_one_lane(fmt::format("{}{} {}", name, reduction, list));
}

std::string tensor_copy(Operands& operands, Direction direction) {
  const DeclaredMap* declared = declared_map(operands);
  const bool im2col = declared != nullptr ? declared->map.mode == MapMode::kIm2col : operands.has("offsets");
  const std::size_t rank = operands.unit.scope.list(*operands.find("coords")).size();
  const std::string map = map_address(operands);
  const std::string box = fmt::format("[{}, {}]", map, vector_of(operands, "coords", rank, false));
  if (direction == kStore) {
    const std::string op = operands.has("op") ? fmt::format(".{}", name_of(operands.choice<ReduceOp>("op"))) : "";
    return finish_copy(operands,
                       fmt::format("cp{}.async.bulk.tensor.{}d.global.shared::cta{}{}.bulk_group",
                                   op.empty() ? "" : ".reduce", rank, op, im2col ? ".im2col_no_offs" : ""),
                       box + ", " + operands.shared("src"));
  }
  const std::string_view mode = im2col ? ".im2col" : "";
  const std::string offsets =
      im2col ? ", " + vector_of(operands, "offsets", std::max<std::size_t>(rank, 3) - 2, true) : "";
  if (direction == kPrefetch)
    return finish_copy(operands, fmt::format("cp.async.bulk.prefetch.tensor.{}d.L2.global{}", rank, mode),
                       box + offsets);
  const std::string destination = operands.shared("dst", true);
  return finish_copy(operands, fmt::format("cp.async.bulk.tensor.{}d.shared::cluster.global{}{}", rank, mode, kCredit),
                     fmt::format("{}, {}, {}{}", destination, box, operands.shared("mbar", true), offsets));
}

template <Direction kDirection>
std::string tensor_copy(Operands& operands) {
  return tensor_copy(operands, kDirection);
}

std::string bulk_reduction(const Operands& operands) {
  if (!operands.has("op")) return "";
  const auto op = operands.choice<ReduceOp>("op");
  const auto type = operands.choice<ElementType>("dtype");
  if (op >= ReduceOp::kAnd) return fmt::format(".{}.b{}", name_of(op), bits_of(type));
  return fmt::format(".{}{}.{}", name_of(op), op == ReduceOp::kAdd && bits_of(type) == 16 ? ".noftz" : "",
                     name_of(type));
}

std::string bulk_copy(Operands& operands, Direction direction) {
  const std::string reduction = bulk_reduction(operands);
  const std::string name = reduction.empty() ? "cp.async.bulk" : "cp.reduce.async.bulk";
  std::string list = direction == kStore || direction == kPeer ? operands.shared("src") : operands.global("src");
  list += ", " + operands.word("size");
  if (direction == kPrefetch) return finish_copy(operands, name + ".prefetch.L2.global", list);
  if (direction == kStore)
    return finish_copy(operands, name + ".global.shared::cta.bulk_group", operands.global("dst") + ", " + list,
                       reduction);
  list = operands.shared("dst", true) + ", " + list;
  list += ", " + operands.shared("mbar", true);
  return finish_copy(
      operands, fmt::format("{}.shared::cluster.{}{}", name, direction == kPeer ? "shared::cta" : "global", kCredit),
      list, reduction);
}

template <Direction kDirection>
std::string bulk_copy(Operands& operands) {
  return bulk_copy(operands, kDirection);
}

template <class Enum>
std::string hopper_value(const Operands& operands, Enum last) {
  const auto value = operands.choice<Enum>("value");
  if (value > last) operands.refuse(name_of(value));
  return std::to_string(static_cast<int>(value));
}

std::string new_value(Operands& operands, MapField field) {
  switch (field) {
    case MapField::kBase: return operands.input('l', operands.global_address("value"));
    case MapField::kRank: return operands.input('r', operands.code("value").as("u32") + " - 1");
    case MapField::kStride: return operands.input('l', operands.code("value").as("s64"));
    case MapField::kInterleave: return hopper_value(operands, Interleave::k32B);
    case MapField::kSwizzle: return hopper_value(operands, Swizzle::k128B);
    case MapField::kOobFill: return hopper_value(operands, OobFill::kNan);
    case MapField::kSwizzleAtom: operands.refuse("the field swizzle_atom");
    case MapField::kType: break;
    default: return operands.word("value");
  }
  // PTX numbers three types differently from the driver.
  switch (operands.choice<ElementType>("value")) {
    case ElementType::kF32Ftz: return "8";
    case ElementType::kF64: return "9";
    case ElementType::kBf16: return "10";
    default: return hopper_value(operands, ElementType::kTf32Ftz);
  }
}

void note_map_in(Operands& operands, std::string_view key) {
  operands.unit.opaque |= operands.buffers(key);
  operands.unit.steering |= operands.buffers(key);
}

std::string replace_field(Operands& operands) {
  static constexpr std::array<std::string_view, kMapFieldNames.size()> kFields{
      "global_address",    "rank",         "box_dim", "global_dim", "global_stride", "element_stride", "elemtype",
      "interleave_layout", "swizzle_mode", "",        "fill_mode"};
  note_map_in(operands, "");
  const auto field = operands.choice<MapField>("field");
  const Code address = operands.code("");
  const bool shared = std::ranges::any_of(operands.unit.kernel.buffers, [&](const Buffer& buffer) {
    const std::size_t index = &buffer - operands.unit.kernel.buffers.data();
    return buffer.space == Space::kShared && address.range.least < kGlobalBase &&
           (operands.buffers("") & trace::buffer_bit(index)) != 0;
  });
  const std::string map = shared ? operands.shared("") : operands.global("");
  const std::string index = operands.has("index") ? fmt::format("{}, ", operands.constant("index")) : "";
  const std::string value = new_value(operands, field);
  return operands.by_one_lane(fmt::format("tensormap.replace.tile.{}.{}.b1024.b{} {}, {}{}",
                                          kFields[static_cast<std::size_t>(field)], shared ? "shared::cta" : "global",
                                          field == MapField::kBase || field == MapField::kStride ? 64 : 32, map, index,
                                          value));
}

std::string publish_map(Operands& operands) {
  note_map_in(operands, "src");
  note_map_in(operands, "dst");
  const std::string destination = operands.global("dst");
  return "__syncwarp(); " +
         operands.by_every_lane(fmt::format(
             "tensormap.cp_fenceproxy.global.shared::cta.tensormap::generic.release.gpu.sync.aligned {}, {}, 128",
             destination, operands.shared("src")));
}

constexpr auto kInstructions = std::to_array<Instruction>({
    {"tma.load", tensor_copy<kLoad>},
    {"tma.store", tensor_copy<kStore>},
    {"tma.reduce", tensor_copy<kStore>},
    {"tma.prefetch", tensor_copy<kPrefetch>},
    {"bulk.load", bulk_copy<kLoad>},
    {"bulk.store", bulk_copy<kStore>},
    {"bulk.reduce", bulk_copy<kStore>},
    {"bulk.prefetch", bulk_copy<kPrefetch>},
    {"bulk.copy", bulk_copy<kPeer>},
    {"tensormap.replace", replace_field},
    {"tensormap.copy", publish_map},
    {"tensormap.prefetch",
     [](Operands& operands) { return operands.by_one_lane("prefetch.tensormap [" + map_address(operands) + "]"); }},
    {"tensormap.release",
     [](Operands& operands) { return operands.by_one_lane("fence.proxy.tensormap::generic.release.gpu"); }},
    {"tensormap.acquire",
     [](Operands& operands) {
       note_map_in(operands, "");
       return operands.by_one_lane("fence.proxy.tensormap::generic.acquire.gpu " + operands.global("") + ", 128");
     }},
});

}  // namespace

std::span<const Instruction> copy_instructions() { return kInstructions; }

}  // namespace tmasim::replay
