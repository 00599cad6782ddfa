#include "sim/ptx/code.h"

#include <algorithm>
#include <unordered_map>

namespace tmasim::ptx {
namespace {

bool ends_run(const Instruction& instruction) { return !instruction.is_lane_local() && instruction.needed; }

template <class Visit>
void for_each_dependency(const Instruction& instruction, Visit&& visit) {
  instruction.for_each_input(visit);
  for (const RegisterId reg : instruction.timed_sources) visit(reg);
}

// Each register that a load writes has an entry, which holds the time when the value arrives.
std::uint32_t assign_scoreboard(Listing& listing) {
  std::unordered_map<RegisterId, std::uint32_t> entries;
  for (Instruction& instruction : listing.instructions) {
    if (!instruction.loads()) continue;
    instruction.for_each_result(
        [&](RegisterId reg) { instruction.signals.push_back(entries.emplace(reg, entries.size()).first->second); });
  }
  for (Instruction& instruction : listing.instructions) {
    for_each_dependency(instruction, [&](RegisterId reg) {
      if (const auto entry = entries.find(reg); entry != entries.end()) instruction.awaits.push_back(entry->second);
    });
  }
  return entries.size();
}

// The assembler interleaves a block's independent instructions. So each one's `chain` becomes what it adds to the
// longest path through the block, and loads may pass arithmetic that they do not depend on.
void schedule(std::span<Instruction> block) {
  struct Produced {
    float depth = 0;
    bool after_load = false;
  };
  std::unordered_map<RegisterId, Produced> produced;
  float longest = 0;
  for (Instruction& instruction : block) {
    Produced result;
    for_each_dependency(instruction, [&](RegisterId reg) {
      result.depth = std::max(result.depth, produced[reg].depth);
      result.after_load |= produced[reg].after_load;
    });
    if (instruction.is_operation()) {
      const auto* access = std::get_if<op::LaneAccess>(&instruction.action);
      instruction.hoistable = instruction.loads() && access->ordering == op::Ordering::kPlain && !result.after_load;
      result = {longest, instruction.loads()};
    } else {
      float& chain = instruction.arithmetic.cost.chain;
      result.depth = (instruction.transfers_control() ? longest : result.depth) + chain;
      result.after_load |= !instruction.awaits.empty();
      chain = std::max(result.depth - longest, 0.0F);
      longest += chain;
    }
    instruction.for_each_result([&](RegisterId reg) { produced[reg] = result; });
  }
}

// Leaves `next` and the targets as indices of instructions.
void add_runs(Listing& listing, const Block& block, std::vector<Run>& runs, std::vector<std::uint32_t>& run_at) {
  Run run{};
  run.joins = block.joins;
  run_at[block.begin] = runs.size();
  for (std::uint32_t index = block.begin; index < block.end; ++index) {
    Instruction& instruction = listing.instructions[index];
    if (run.cost.instructions == 0) run.site = instruction.site;
    if (!instruction.is_operation()) {
      run.cost += instruction.arithmetic.cost;
      run.awaits.insert(run.awaits.end(), instruction.awaits.begin(), instruction.awaits.end());
    }
    run.next = index + 1;
    if (ends_run(instruction)) {
      run.last = std::move(instruction);
    } else {
      run.last = {.opcode = Opcode::kBranch, .sources = {Value{}}, .site = instruction.site, .targets = {run.next}};
      if (instruction.needed) run.arithmetic.push_back(std::move(instruction));
      if (run.next < block.end) continue;
    }
    std::ranges::sort(run.awaits);
    run.awaits.erase(std::unique(run.awaits.begin(), run.awaits.end()), run.awaits.end());
    runs.push_back(std::exchange(run, {}));
    if (index + 1 < block.end) run_at[index + 1] = runs.size();
  }
}

}  // namespace

Code compile(Listing listing, Kernel& kernel, bool track_everything) {
  const Definitions definitions = find_definitions(listing);
  find_spin_loops(listing, definitions);
  const std::vector<bool> needed = slice(listing, definitions, track_everything);
  classify_buffers(listing, kernel, track_everything);

  Code code;
  code.scoreboard_entries = assign_scoreboard(listing);
  const std::vector<Block> blocks = order_blocks(listing);
  for (const Block& block : blocks)
    schedule(std::span(listing.instructions).subspan(block.begin, block.end - block.begin));
  allocate_registers(listing, blocks, needed);

  std::vector<std::uint32_t> run_at(listing.instructions.size() + 1);
  for (const Block& block : blocks) add_runs(listing, block, code.runs, run_at);
  for (Run& run : code.runs) {
    run.next = run_at[run.next];
    for (std::uint32_t& target : run.last.targets) target = run_at[target];
  }
  code.registers = listing.registers;
  code.presets = std::move(listing.presets);
  code.local_bytes = listing.local_bytes;
  return code;
}

}  // namespace tmasim::ptx
