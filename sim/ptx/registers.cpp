#include "sim/ptx/registers.h"

namespace tmasim::ptx {

LaneWords& Registers::Register::spill(LaneMask lanes) {
  if (!vector) vector = std::make_unique<LaneWords>();
  for_each_bit(lanes & scalar_lanes, [&](int lane) { (*vector)[lane] = scalar; });
  return *vector;
}

const LaneWords& Registers::all(const Value& value, LaneWords& scratch) {
  if (!uniform(value, kAllLanes)) return registers_[value.reg].spill(kAllLanes);
  scratch.fill(value.is_constant() ? value.constant : registers_[value.reg].scalar);
  return scratch;
}

LaneMask Registers::truth(const Value& predicate, LaneMask lanes) {
  if (lanes == 0) return 0;
  if (uniform(predicate, lanes)) return (at(predicate, std::countr_zero(lanes)) & 1) != 0 ? lanes : 0;
  const LaneWords& words = registers_[predicate.reg].spill(lanes);
  LaneMask set = 0;
  for (int lane = 0; lane < kLanes; ++lane) set |= static_cast<LaneMask>(words[lane] & 1) << lane;
  return set & lanes;
}

void Registers::write(RegisterId id, LaneMask lanes, Word word, Unknown unknown) {
  if (id == kNoRegister) return;
  Register& reg = registers_[id];
  if ((reg.scalar_lanes & ~lanes) != 0 && reg.scalar != word) {
    reg.spill(~lanes);
    reg.scalar_lanes = 0;
  }
  reg.scalar = word;
  reg.scalar_lanes |= lanes;
  reg.mark(lanes, unknown);
}

void Registers::write(RegisterId id, LaneMask lanes, const LaneWords& words, Unknown unknown) {
  if (id == kNoRegister || lanes == 0) return;
  const Word first = words[std::countr_zero(lanes)];
  Word differences = 0;
  if (lanes == kAllLanes) {
    for (const Word word : words) differences |= word ^ first;
  } else {
    for_each_bit(lanes, [&](int lane) { differences |= words[lane] ^ first; });
  }
  if (differences == 0) return write(id, lanes, first, unknown);
  Register& reg = registers_[id];
  LaneWords& vector = reg.spill(0);
  if (lanes == kAllLanes) {
    vector = words;
  } else {
    for_each_bit(lanes, [&](int lane) { vector[lane] = words[lane]; });
  }
  reg.scalar_lanes &= ~lanes;
  reg.mark(lanes, unknown);
}

// Where the guard is unknown, so are the results.
LaneMask Registers::apply_guard(const Instruction& instruction, LaneMask lanes) {
  const Value guard{instruction.guard};
  const Unknown doubt = unknown(guard, lanes);
  lanes &= ~doubt.lanes;
  const LaneMask passing = truth(guard, lanes) ^ (instruction.guard_negated ? lanes : 0);
  if (doubt.lanes != 0) instruction.for_each_result([&](RegisterId result) { forget(result, doubt); });
  return passing;
}

Unknown Registers::unknown_choice(const Instruction& select, LaneMask lanes) {
  const LaneMask first = truth(select.sources[2], lanes);
  Unknown result = unknown(select.sources[2], lanes);
  result |= unknown(select.sources[0], first);
  return result |= unknown(select.sources[1], lanes & ~first);
}

void Registers::execute(const Instruction& instruction, LaneMask lanes) {
  if (instruction.guard != kNoRegister) lanes = apply_guard(instruction, lanes);
  if (lanes == 0) return;
  if (instruction.opcode == Opcode::kOpaque) {
    return instruction.for_each_result([&](RegisterId result) { forget(result, {lanes, instruction.site}); });
  }
  const int first_lane = std::countr_zero(lanes);
  std::array<Word, kMostInputs> words{};
  Unknown doubt;
  bool all_uniform = true;
  for (std::size_t index = 0; const Value& source : instruction.sources) {
    words[index++] = at(source, first_lane);
    doubt |= unknown(source, lanes);
    all_uniform &= uniform(source, lanes);
  }
  if (doubt.lanes != 0 && instruction.opcode == Opcode::kSelect) doubt = unknown_choice(instruction, lanes);
  if (!all_uniform && doubt.lanes != lanes && !std::has_single_bit(lanes))
    return execute_by_lane(instruction, lanes, doubt);
  Word result = 0;
  if (doubt.lanes != lanes) instruction.arithmetic.evaluate({&words[0], &words[1], &words[2], &words[3]}, &result, 1);
  write(instruction.results[0], lanes, result, doubt);
}

void Registers::execute_by_lane(const Instruction& instruction, LaneMask lanes, Unknown unknown) {
  static constexpr LaneWords kZeros{};
  std::array<LaneWords, kMostInputs> scratch;
  Inputs inputs{kZeros.data(), kZeros.data(), kZeros.data(), kZeros.data()};
  for (std::size_t index = 0; index < instruction.sources.size(); ++index) {
    inputs[index] = all(instruction.sources[index], scratch[index]).data();
  }
  LaneWords result;
  instruction.arithmetic.evaluate(inputs, result.data(), kLanes);
  write(instruction.results[0], lanes, result, unknown);
}

}  // namespace tmasim::ptx
