#include "sim/ptx/code.h"

#include <algorithm>

#include "sim/ptx/assembler_model.h"

namespace tmasim::ptx {
namespace {

bool ends_run(const Instruction& instruction) { return !instruction.is_lane_local() && instruction.needed; }

// Leaves `next` and the targets as indices of instructions.
void add_runs(Listing& listing, const Block& block, std::vector<Run>& runs, std::vector<std::uint32_t>& run_at) {
  Run run{};
  run.joins = block.joins;
  run_at[block.begin] = runs.size();
  for (std::uint32_t index = block.begin; index < block.end; ++index) {
    Instruction& instruction = listing.instructions[index];
    if (run.cost.instructions == 0) run.site = instruction.site;
    run.cost += instruction.arithmetic.cost;
    if (!instruction.is_operation()) {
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
  for (const Instruction& instruction : listing.instructions) {
    if (instruction.makes_unknown_values()) code.product_sites.insert(instruction.site);
  }
  code.scoreboard_entries = assign_scoreboard(listing, serialises_products(listing, definitions));
  const std::vector<Block> blocks = order_blocks(listing);
  schedule(listing, blocks);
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
