// The statements of Intel's AMX.
#include <fmt/core.h>

#include "models/amx/instruction.h"
#include "sim/trace/intel_instructions.h"

namespace tmasim::trace {
namespace {

constexpr NodeId kAnyAddress = 0;  // names no buffer: a tile may have come from any of them

template <class Make>
Builder amx_action(const Make& make) {
  return [=](Frame& frame, Action& action) {
    action = op::Intel{.amx = &(operands_of<amx::Instruction>(frame) = make(frame))};
  };
}

Builder configure(const InstructionContext& context) {
  Operands& operands = context.operands;
  const auto rows = operands.list("rows", amx::kTiles);
  const auto bytes = operands.list("bytes", amx::kTiles);
  if (rows.size() != bytes.size()) {
    operands.fail(fmt::format("rows has {} values and bytes has {}; each tile needs both", rows.size(), bytes.size()));
  }
  return amx_action(
      [=, start_row = operands.optional("start_row"), palette = operands.optional("palette")](const Frame& frame) {
        amx::TileConfig config{frame.optional(palette).value_or(1), frame.optional(start_row).value_or(0)};
        for (std::size_t tile = 0; tile < rows.size(); ++tile)
          config.shapes[tile] = {frame.value(rows[tile]), frame.value(bytes[tile])};
        return config;
      });
}

template <bool kStores>
Builder move_config(const InstructionContext& context) {
  const NodeId address = context.operands.number(kStores ? "dst" : "src");
  kStores ? context.flow.store(address) : context.flow.observe(address);
  return amx_action([=](const Frame& frame) { return amx::ConfigMove{kStores, frame.value(address)}; });
}

template <bool kStores>
Builder move(const InstructionContext& context) {
  static constexpr auto kHints = std::to_array<std::string_view>({"none", "t1"});
  Operands& operands = context.operands;
  const NodeId address = operands.number(kStores ? "dst" : "src");
  if (kStores) context.flow.copy(kAnyAddress, address);
  const bool streaming =
      operands.find("hint") != nullptr && operands.scope.choose(operands.at("hint"), kHints, "hint") == 1;
  return amx_action([=, tile = operands.number("tile"), stride = operands.number("stride")](const Frame& frame) {
    return amx::Move{kStores, frame.value(tile), frame.value(address), frame.value(stride), streaming};
  });
}

Builder zero(const InstructionContext& context) {
  return amx_action(
      [tile = context.operands.number("tile")](const Frame& frame) { return amx::Zero{frame.value(tile)}; });
}

Builder multiply(const InstructionContext& context) {
  Operands& operands = context.operands;
  return amx_action(
      [sum = operands.number("tile"), a = operands.number("a"), b = operands.number("b")](const Frame& frame) {
        return amx::Multiply{std::array{frame.value(sum), frame.value(a), frame.value(b)}};
      });
}

Builder release(const InstructionContext& /*context*/) {
  return amx_action([](const Frame&) { return amx::TileConfig{}; });
}

constexpr auto kInstructions = std::to_array<Instruction>({
    {"amx.config", "rows= bytes= [start_row=] [palette=]", configure},
    {"amx.load_config", "src=", move_config<false>},
    {"amx.store_config", "dst=", move_config<true>},
    {"amx.load", "tile= src= stride= [hint=]", move<false>},
    {"amx.store", "tile= dst= stride=", move<true>},
    {"amx.zero", "tile=", zero},
    {"amx.multiply", "tile= a= b=", multiply},
    {"amx.release", "", release},
});

}  // namespace

std::span<const Instruction> amx_instructions() { return kInstructions; }

}  // namespace tmasim::trace
