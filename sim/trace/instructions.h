// The trace language's instructions. Each has a form, and a function that compiles one use of it into a Builder.
#pragma once

#include <any>
#include <functional>

#include "sim/trace/data_flow.h"
#include "sim/trace/operands.h"

namespace tmasim::trace {

// One running warp's variables, and the storage that its current operation points at.
struct Frame : Evaluator {
  using Evaluator::Evaluator;

  [[nodiscard]] std::optional<std::int64_t> optional(OptionalNode node) const {
    return node ? std::optional(value(*node)) : std::nullopt;
  }
  // The lanes in which the condition, if there is one, is not zero.
  [[nodiscard]] LaneMask active_lanes(OptionalNode condition, LaneMask among = kAllLanes) const;

  const WarpRole* role = nullptr;
  std::array<LaneIntegers, 3> lane_values;
  LaneData lane_data;
  std::vector<SharedTile> tiles;
  std::any other_operands;
  std::optional<std::int64_t> result_slot;  // the variable that the current operation's result goes into
};

// Evaluates the operands into an action. May throw Fault or ArithmeticError.
using Builder = std::function<void(Frame&, Action&)>;

struct InstructionContext {
  Operands& operands;
  DataFlow& flow;
  const NodePool& nodes;
};

struct Instruction {
  std::string_view name;
  std::string_view form;  // see Form
  Builder (*compile)(const InstructionContext&);
};

std::span<const Instruction> copy_instructions();
std::span<const Instruction> sync_instructions();
std::span<const Instruction> lane_instructions();
std::span<const Instruction> xe_instructions();
std::span<const Instruction> amx_instructions();

// For an operand that may be either. Shared addresses lie below every register and global address.
constexpr Space space_of(std::int64_t address) {
  return address >= 0 && address <= INT32_MAX ? Space::kShared : Space::kGlobal;
}

// For an instruction with no operands.
template <auto kAction>
Builder fixed_action(const InstructionContext& /*context*/) {
  return [](Frame& /*frame*/, Action& action) { action = kAction; };
}

}  // namespace tmasim::trace
