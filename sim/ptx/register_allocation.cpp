// Compilers leave thousands of registers in PTX, and thousands of warps may be resident: sharing keeps them in cache.
#include "sim/ptx/code.h"

namespace tmasim::ptx {
namespace {

struct Lifetime {
  const Block* block = nullptr;
  bool escapes = false;  // it holds a value when some block starts
  std::uint32_t last_use = 0;
  RegisterId number = kNoRegister;
};

std::vector<Lifetime> measure(const Listing& listing, const std::vector<Block>& blocks) {
  std::vector<Lifetime> lifetimes(listing.registers);
  for (const Block& block : blocks) {
    for (std::uint32_t index = block.begin; index < block.end; ++index) {
      const Instruction& instruction = listing.instructions[index];
      const auto touch = [&](RegisterId reg, bool overwrites) {
        Lifetime& lifetime = lifetimes[reg];
        if (lifetime.block != &block && (lifetime.block != nullptr || !overwrites)) lifetime.escapes = true;
        lifetime.block = &block;
        lifetime.last_use = index;
      };
      instruction.for_each_input([&](RegisterId reg) { touch(reg, false); });
      instruction.for_each_result([&](RegisterId reg) { touch(reg, instruction.guard == kNoRegister); });
    }
  }
  return lifetimes;
}

void drop_unneeded(Instruction& instruction, const std::vector<bool>& needed) {
  if (!instruction.needed) {
    instruction.guard = kNoRegister;
    instruction.sources.clear();
  }
  if (instruction.stores() && !instruction.moves_data) instruction.sources.resize(1);
  for (RegisterId& result : instruction.results) {
    if (result != kNoRegister && !needed[result]) result = kNoRegister;
  }
  // The order of a product's many results means nothing, since all become unknown.
  if (instruction.opcode == Opcode::kMatrixMultiply) std::erase(instruction.results, kNoRegister);
}

}  // namespace

void allocate_registers(Listing& listing, const std::vector<Block>& blocks, const std::vector<bool>& needed) {
  for (Instruction& instruction : listing.instructions) drop_unneeded(instruction, needed);
  std::vector<Lifetime> lifetimes = measure(listing, blocks);
  listing.registers = 0;
  std::vector<RegisterId> free;
  std::vector<RegisterId> ending;
  const auto renumber = [&](RegisterId& reg, std::uint32_t index) {
    if (reg == kNoRegister) return;
    Lifetime& lifetime = lifetimes[reg];
    if (lifetime.number == kNoRegister) {
      const bool reuses = !lifetime.escapes && !free.empty();
      lifetime.number = reuses ? free.back() : listing.registers++;
      if (reuses) free.pop_back();
    }
    reg = lifetime.number;
    if (!lifetime.escapes && lifetime.last_use == index) {
      lifetime.escapes = true;
      ending.push_back(reg);
    }
  };
  for (const Block& block : blocks) {
    for (std::uint32_t index = block.begin; index < block.end; ++index) {
      Instruction& instruction = listing.instructions[index];
      renumber(instruction.guard, index);
      for (Value& source : instruction.sources) renumber(source.reg, index);
      for (RegisterId& result : instruction.results) renumber(result, index);
      free.insert(free.end(), ending.begin(), ending.end());
      ending.clear();
    }
  }
  for (PresetRegister& preset : listing.presets) preset.reg = lifetimes[preset.reg].number;
  std::erase_if(listing.presets, [](const PresetRegister& preset) { return preset.reg == kNoRegister; });
}

}  // namespace tmasim::ptx
