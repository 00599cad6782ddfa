#include <numeric>

#include "sim/ptx/analysis.h"

namespace tmasim::ptx {

Definitions find_definitions(const Listing& listing) {
  Definitions definitions(listing.registers);
  for (std::uint32_t index = 0; index < listing.instructions.size(); ++index) {
    listing.instructions[index].for_each_result([&](RegisterId result) { definitions[result].push_back(index); });
  }
  return definitions;
}

std::vector<Word> propagate(const Listing& listing, const std::function<Word(const Instruction&, Word)>& transfer) {
  std::vector<std::vector<std::uint32_t>> readers(listing.registers);
  for (std::uint32_t index = 0; index < listing.instructions.size(); ++index) {
    listing.instructions[index].for_each_input([&](RegisterId input) { readers[input].push_back(index); });
  }
  std::vector<Word> bits(listing.registers);
  std::vector<std::uint32_t> pending(listing.instructions.size());
  std::iota(pending.rbegin(), pending.rend(), 0);
  while (!pending.empty()) {
    const Instruction& instruction = listing.instructions[pending.back()];
    pending.pop_back();
    Word inputs = 0;
    instruction.for_each_input([&](RegisterId input) { inputs |= bits[input]; });
    const Word outputs = transfer(instruction, inputs);
    instruction.for_each_result([&](RegisterId result) {
      if ((outputs & ~bits[result]) == 0) return;
      bits[result] |= outputs;
      pending.insert(pending.end(), readers[result].begin(), readers[result].end());
    });
  }
  return bits;
}

}  // namespace tmasim::ptx
