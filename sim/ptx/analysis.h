// What is worked out about a kernel before it runs.
#pragma once

#include <functional>

#include "sim/ptx/instruction.h"

namespace tmasim::ptx {

// For each register, the instructions that write it.
using Definitions = std::vector<std::vector<std::uint32_t>>;
Definitions find_definitions(const Listing& listing);

// Spreads bits from each instruction's inputs to its results until nothing changes.
// `transfer` gives an instruction's bits from the union of its sources'.
std::vector<Word> propagate(const Listing& listing, const std::function<Word(const Instruction&, Word)>& transfer);

struct Block {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
  bool joins = false;  // it has several predecessors
};

// The reachable blocks, in the order of flow_order().
std::vector<Block> order_blocks(const Listing& listing);

// Sets Instruction::spins.
void find_spin_loops(Listing& listing, const Definitions& definitions);

// Sets Instruction::needed and moves_data, and returns which registers are needed. Unless `all_stores` is set, a stored
// value is needed only if it is cheap or is likely to steer the kernel.
std::vector<bool> slice(Listing& listing, const Definitions& definitions, bool all_stores);

// Sets each buffer's `read_only` and `tracking`, from where the kernel's pointers come from.
void classify_buffers(const Listing& listing, Kernel& kernel, bool track_everything);

template <class Action>
bool does(const Instruction& instruction) {
  return instruction.is_operation() && std::holds_alternative<Action>(instruction.action);
}

inline bool may_access(const Instruction& instruction, StateSpace space) {
  return instruction.space == space || instruction.space == StateSpace::kGeneric;
}

}  // namespace tmasim::ptx
